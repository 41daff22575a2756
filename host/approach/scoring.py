"""How well a detector's events agree with the labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from pulsear.host.approach.alerts import Event
from pulsear.host.approach.labels import OTHER, SIREN, Clip

NOTICE_SECONDS = 0.5  # before the closest point, for a warning to count
WRONG_WAY_SECONDS = 1.0, 3.0  # after it
WINDOW_SECONDS = 5.0
SAME_ALERT_SECONDS = 1.0  # alerts that are closer than this are one disturbance
NO_EVENT = "no event"
SCORES = ("warned", "wrong_way", "sirens_found", "false_alerts")


def is_alert(event: Event) -> bool:
    return event.source == SIREN or event.motion == "approaching"


def during(events: Iterable[Event], start: float, end: float) -> list[Event]:
    return [event for event in events if event.start_s < end and event.end_s > start]


def disturbances(events: Iterable[Event]) -> list[Event]:
    """The first alert of each run of them."""
    firsts, last = [], -np.inf
    for event in filter(is_alert, events):
        if event.start_s - last > SAME_ALERT_SECONDS:
            firsts.append(event)
        last = event.end_s
    return firsts


class Outcome(NamedTuple):
    """A clip, with its true end, and the events that belong to it."""

    clip: Clip
    events: list[Event]

    @classmethod
    def of(cls, clip: Clip, seconds: float, events: Sequence[Event]) -> "Outcome":
        """From all the events of a file that lasts for `seconds`."""
        clip = clip._replace(end_s=max(clip.start_s, min(clip.end_s, seconds)))
        events = during(events, clip.start_s, clip.end_s)
        if clip.source == OTHER:  # an event may outlast the labelled sound before this clip
            events = [event for event in events if event.start_s >= clip.start_s]
        return cls(clip, events)

    @property
    def seconds(self) -> float:
        return self.clip.end_s - self.clip.start_s

    @property
    def found(self) -> bool:
        return any(event.source == self.clip.source for event in self.events)

    def _approaches(self) -> tuple[float, list[Event]]:
        assert self.clip.closest_s is not None
        return self.clip.closest_s, [e for e in self.events if e.motion == "approaching"]

    @property
    def warning(self) -> float | None:
        """Seconds from the first warning to the closest point, if it came in time."""
        closest, events = self._approaches()
        notice = max((closest - event.start_s for event in events), default=0.0)
        return notice if round(notice, 6) >= NOTICE_SECONDS else None

    @property
    def wrong_way(self) -> bool:
        closest, events = self._approaches()
        return bool(during(events, *(closest + s for s in WRONG_WAY_SECONDS)))

    def windows(self) -> list[list[Event]]:
        """The events of each 5 s. What is left over joins the last window, or from 2.5 s is one."""
        count = max(1, round(self.seconds / WINDOW_SECONDS)) if self.seconds else 0
        edges = [*(self.clip.start_s + WINDOW_SECONDS * np.arange(count)), self.clip.end_s]
        return [during(self.events, edges[n], edges[n + 1]) for n in range(count)]

    def spans(self, events: Iterable[Event]) -> dict[str, float]:
        """Seconds of these events within the clip, by source."""
        spans: dict[str, float] = {}
        for event in events:
            length = min(event.end_s, self.clip.end_s) - max(event.start_s, self.clip.start_s)
            spans[event.source] = spans.get(event.source, 0) + length
        return spans

    def fault(self) -> tuple[str, float] | None:
        """What went wrong, and how much it weighs. A miss is worse than any false alert."""
        if self.clip.source == OTHER:
            seconds = sum(self.spans(filter(is_alert, self.events)).values())
            return (
                (f"false alert for {seconds:.1f} s", seconds / (seconds + 1)) if seconds else None
            )
        if self.clip.closest_s is not None:
            if self.warning is None:
                return "no warning", 2
            return ("wrong way", 1) if self.wrong_way else None
        return None if self.found else ("not found", 2 if self.clip.source == SIREN else 0)


def share(hits: Iterable[bool]) -> dict[str, Any]:
    """A proportion, with Wilson's 95% interval. With nothing to count, these are None."""
    flags = list(hits)
    count, total = int(sum(flags)), len(flags)
    low, high = (
        stats.binomtest(count, total).proportion_ci(method="wilson") if flags else [None] * 2
    )
    return {
        "share": count / total if flags else None,
        "low": low and float(low),
        "high": high and float(high),
        "count": count,
        "of": total,
    }


def scores(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """The four scores, the median warning, and the rate of false alerts."""
    passes = [o for o in outcomes if o.clip.closest_s is not None]
    others = [o for o in outcomes if o.clip.source == OTHER]
    windows = [window for o in others for window in o.windows()]
    warnings = [o.warning for o in passes if o.warning is not None]
    hours = sum(o.seconds for o in others) / 3600
    alerts = sum(len(disturbances(o.events)) for o in others)
    return {
        "warned": share(o.warning is not None for o in passes),
        "wrong_way": share(o.wrong_way for o in passes),
        "sirens_found": share(o.found for o in outcomes if o.clip.source == SIREN),
        "false_alerts": share(any(map(is_alert, window)) for window in windows),
        "any_false_event": share(map(bool, windows)),
        "median_warning_s": round(float(np.median(warnings)), 3) if warnings else None,
        "false_alerts_per_hour": alerts / hours if hours else None,
    }


def report(outcomes: Sequence[Outcome], worst: int = 10) -> dict[str, Any]:
    """The scores, each source's share found, the confusion matrix and the worst clips."""
    labelled = sorted({o.clip.source for o in outcomes})
    heard = sorted({event.source for o in outcomes for event in o.events} | {*labelled} - {OTHER})
    longest: Counter[tuple[str, str]] = Counter()
    for o in outcomes:
        spans = o.spans(o.events)
        longest[o.clip.source, max(spans, key=spans.__getitem__, default=NO_EVENT)] += 1
    faults = [(o.clip, *fault) for o in outcomes if (fault := o.fault())]
    return {
        "clips": len(outcomes),
        **scores(outcomes),
        "found": {
            source: share(o.found for o in outcomes if o.clip.source == source)
            for source in labelled
            if source != OTHER
        },
        "confusion": {a: {b: longest[a, b] for b in [*heard, NO_EVENT]} for a in labelled},
        "worst": [
            {"file": str(clip.path), "start_s": clip.start_s, "source": clip.source, "fault": fault}
            for clip, fault, _ in sorted(faults, key=lambda row: -row[2])[:worst]
        ],
    }
