"""What a person wants to know from a stream of frames."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.device import frames
from pulsear.golden.device.frames import LAST, Frame, Status
from pulsear.golden.device.table import CLASS_BITS
from pulsear.host.audio import FULL_SCALE
from pulsear.host.device.connection import faults

log = logging.getLogger(__name__)

FRAME_S = frames.SAMPLES / frames.SAMPLE_RATE
READING = 128  # frames between readings
NEURONS = 128  # a packet's bytes below this are firings, and the rest are kept for bearings
FLOOR_DBFS = -120.0
Record = dict[str, Any]
Heard = Iterable[tuple[int, Frame]]  # each with the number of frames lost before it


def level_dbfs(samples: NDArray[np.int16]) -> float:
    """RMS without DC, against a full-scale sine, as microphone data sheets give it."""
    rms = samples.std() * math.sqrt(2) / FULL_SCALE
    return round(20 * math.log10(max(rms, 10 ** (FLOOR_DBFS / 20))), 1)


def timed(heard: Heard, seconds: float | None) -> Iterator[tuple[float, int, Frame]]:
    """Each frame with the time of its start, by the device's clock, until `seconds` have passed."""
    count = 0
    for lost, frame in heard:
        count += lost
        yield round(count * FRAME_S, 4), lost, frame
        count += 1
        if seconds is not None and count * FRAME_S >= seconds:
            return


class Health:
    """Turns the status of each frame into a record for each change."""

    def __init__(self) -> None:
        self.faults: list[str] = []

    def __call__(self, time_s: float, lost: int, frame: Frame) -> Iterator[Record]:
        if lost:
            gap = round(lost * FRAME_S, 4)
            yield {"kind": "dropout", "time_s": round(time_s - gap, 4), "seconds": gap}
        now = faults(frame)
        if Status.AUDIO not in frame.status:
            now.append("the device stopped sending sound while the host was away")
        for kind, these, those in ("fault", now, self.faults), ("cleared", self.faults, now):
            yield from (
                {"kind": kind, "time_s": time_s, "fault": f} for f in these if f not in those
            )
        self.faults = now


class Events:
    """Turns the decisions that end a core's packets into the starts and ends of events.

    Each group has one event at most, and those of different groups overlap.
    """

    def __init__(self) -> None:
        self.numbers: dict[int, int] = {}  # each group's class
        self.present: dict[int, Record] = {}  # by group

    def __call__(
        self, time_s: float, frame: Frame, classes: Sequence[tuple[str, str]]
    ) -> Iterator[Record]:
        if Status.READY not in frame.status:  # the core has restarted, and its events are over
            decisions = [(group << CLASS_BITS, False) for group in self.present]
        else:
            last = frame.output >= LAST
            values, marks = frame.output[last] - LAST, frame.alerts[last]
            decisions = list(zip(values.tolist(), marks.tolist(), strict=True))
        for decision, alerts in decisions:
            group, number = divmod(decision, 1 << CLASS_BITS)
            if number == self.numbers.get(group, 0):
                continue
            self.numbers[group] = number
            if group in self.present:
                yield {"kind": "end", "time_s": time_s, **self.present.pop(group)}
            if number:
                known = number <= len(classes)
                source, motion = classes[number - 1] if known else (f"class {number}", "unknown")
                event = {"source": source, "motion": motion, "alert": _if_reported(frame, alerts)}
                self.present[group] = event
                yield {"kind": "start", "time_s": time_s, **event}

    def listed(self) -> list[Record]:
        """The present events: first those that alert, and then by group."""
        events = [event for _, event in sorted(self.present.items())]
        return sorted(events, key=lambda event: not event["alert"])


def _if_reported(frame: Frame, alert: bool) -> bool | None:
    """A device that does not report alerts may have been built with any, so we cannot know."""
    return alert if Status.REPORTS_ALERTS in frame.status else None


def watch(
    heard: Heard, classes: Mapping[bytes, Sequence[tuple[str, str]]], seconds: float | None
) -> Iterator[Record]:
    """Readings, the starts and ends of events, faults and dropouts.

    `classes` names the classes of each known model, by its checksum. A reading lists the present
    `events`, and has the `source` and `motion` of the first.
    """
    health, events, firings, sound, model = Health(), Events(), Counter[int](), [], None
    for time_s, lost, frame in timed(heard, seconds):
        yield from health(time_s, lost, frame)
        if Status.READY in frame.status and frame.checksum != model:
            model = frame.checksum
            if model not in classes:
                log.warning("The device holds another model: give it with --model for class names")
        yield from events(time_s, frame, classes.get(frame.checksum, ()))
        firings.update(frame.output[frame.output < NEURONS].tolist())
        sound.append(frame.samples)
        if len(sound) == READING:
            present = events.listed()
            yield {
                "kind": "reading",
                "time_s": time_s,
                "level_dbfs": level_dbfs(np.concatenate(sound)),
                "firings": {str(neuron): firings[neuron] for neuron in sorted(firings)},
                "faults": health.faults,
                "events": present,
                **(present[0] if present else {}),
                "alert": _if_reported(frame, Status.ALERT in frame.status),
            }
            firings, sound = Counter(), []
