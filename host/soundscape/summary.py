"""The acoustic summary: what is typical of a place, and the rare events, gathered in one pass."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy

from pulsear.golden.soundscape import bands, binarise, legion, som
from pulsear.golden.soundscape.model import Model
from pulsear.golden.soundscape.som import mark_best
from pulsear.host.soundscape import clock
from pulsear.host.soundscape.matching import Matched
from pulsear.host.soundscape.source import Source

MOST_EVENTS = 1000  # the rest are only counted
MOST_TYPICAL = 6
PAUSE = 2  # usual seconds that may lie within one event


class Second(NamedTuple):
    source: Source
    time_s: int
    wall: int
    squared: NDArray[np.int32]  # from each node

    @classmethod
    def of(cls, found: Matched, at: int) -> "Second":
        block = found.block
        return cls(
            block.source, int(block.time_s[at]), int(block.wall[at]), found.squared[at].copy()
        )

    def place(self) -> dict[str, Any]:
        when = clock.shown(self.wall) if self.source.dated else None
        return {"clock": when, "file": self.source.name, "time_s": self.time_s}


@dataclass(order=True)
class Event:
    """Ordered by rarity, and then the earlier before the later."""

    least: int  # of its rarest second
    minus_start: int  # in seconds counted over all the input
    first: Second = field(compare=False)
    peak: Second = field(compare=False)
    end: int = field(compare=False)  # its last rare second
    count: int = field(compare=False, default=0)  # of rare seconds
    power: Any = field(compare=False, default=0.0)  # summed over them


def _spectrum(power: NDArray, count: float) -> dict[str, Any]:
    levels = bands.decibels(power / count)
    heard = [round(level, 1) if level > bands.SILENT + 0.01 else None for level in levels.tolist()]
    return {
        "laeq": round(float(bands.laeq(levels)), 1),
        "peak_hz": bands.NOMINAL[int((levels + bands.weighting("A")).argmax())],
        "spectrum": heard,
    }


def groups(model: Model, squared: NDArray[np.int32]) -> NDArray[np.int64]:
    """LEGION's groups while one sound is held."""
    similar = binarise.similarity(mark_best(squared[None]))
    return legion.groups(model.design.legion, binarise.Binarise(model.design.binarise)(similar)[0])


class Summary:
    def __init__(self, model: Model) -> None:
        self.model, nodes = model, model.grid.nodes
        self.seconds = self.rare = self.event_count = 0
        self.last_gap = -1
        self.hits, self.power = np.zeros(nodes, np.int64), np.zeros((nodes, bands.COUNT))
        self.closest: dict[int, Second] = {}  # each unit's best example
        self.hours: dict[int, NDArray] = defaultdict(lambda: np.zeros(3))  # seconds, rare, power
        self.events: list[Event] = []  # a heap
        self.open: Event | None = None

    def add(self, found: Matched) -> None:
        block, usual = found.block, ~found.rare
        power = bands.energy(block.levels)
        belongs = (found.unit == np.arange(len(self.hits))[:, None]) & usual
        self.hits += belongs.sum(axis=1)
        self.power += belongs @ power
        for unit in np.unique(found.unit[usual]).tolist():
            at = int(np.where(belongs[unit], found.least, som.BEST).argmin())
            if unit not in self.closest or found.least[at] < self.closest[unit].squared[unit]:
                self.closest[unit] = Second.of(found, at)
        if block.source.dated:
            weighted = bands.energy(bands.laeq(block.levels)).sum()
            self.hours[int(block.wall[0]) // clock.HOUR] += len(usual), found.rare.sum(), weighted

        numbers = self.seconds + np.arange(len(usual))
        last_gap = np.maximum.accumulate(np.where(block.follows, self.last_gap, numbers))
        for at in np.flatnonzero(found.rare).tolist():
            number, least, event = self.seconds + at, int(found.least[at]), self.open
            if not event or number - event.end > PAUSE + 1 or last_gap[at] > event.end:
                self._close()
                second = Second.of(found, at)
                event = self.open = Event(least, -number, second, second, number)
            elif least > event.least:
                event.least, event.peak = least, Second.of(found, at)
            event.end, event.count, event.power = number, event.count + 1, event.power + power[at]
        self.seconds, self.last_gap = self.seconds + len(usual), int(last_gap[-1])
        self.rare += int(found.rare.sum())

    def _close(self) -> None:
        if self.open:
            keep = heapq.heappush if len(self.events) < MOST_EVENTS else heapq.heappushpop
            keep(self.events, self.open)
            self.open, self.event_count = None, self.event_count + 1

    def ranked(self) -> list[tuple[dict[str, Any], Second]]:
        """Each event, the rarest first, and its rarest second."""
        self._close()
        return [
            (
                {
                    "rank": rank,
                    **event.first.place(),
                    "duration_s": event.end + event.minus_start + 1,
                    "distance": round(float(som.distance(event.least)), 2),
                    "unit": int(event.peak.squared.argmin()),
                    **_spectrum(event.power, event.count),
                },
                event.peak,
            )
            for rank, event in enumerate(sorted(self.events, reverse=True), 1)
        ]

    def typical(self) -> list[tuple[dict[str, Any], Second]]:
        """Units with like spectra as one sound, the commonest first, and an example of each."""
        used = np.flatnonzero(self.hits)
        kinds = np.ones(len(used), np.int64)
        if len(used) > 1:
            spectra = bands.decibels(self.power[used] / self.hits[used, None])[:, self.model.bands]
            kinds = hierarchy.fcluster(hierarchy.ward(spectra), MOST_TYPICAL, "maxclust")
        members = sorted((used[kinds == k] for k in set(kinds)), key=lambda u: -self.hits[u].sum())
        sounds = []
        for rank, units in enumerate(members, 1):
            count, busiest = int(self.hits[units].sum()), int(units[self.hits[units].argmax()])
            row = {
                "rank": rank,
                **self.closest[busiest].place(),
                "duration_s": count,
                "share": round(count / self.seconds, 4),
                "unit": busiest,
                "units": units.tolist(),
                **_spectrum(self.power[units].sum(axis=0), count),
            }
            sounds.append((row, self.closest[busiest]))
        return sounds

    def by_hour(self) -> list[dict[str, Any]]:
        return [
            {
                "clock": clock.shown(hour * clock.HOUR),
                "seconds": int(seconds),
                "rare": int(rare),
                "laeq": round(float(bands.decibels(power / seconds)), 1),
            }
            for hour, (seconds, rare, power) in sorted(self.hours.items())
        ]
