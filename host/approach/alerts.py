"""Events with a start and an end, from the class that the detector reports on each tick."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach.detector import Detector
from pulsear.golden.approach.events import decisions
from pulsear.golden.approach.model import Model, Motion


class Event(NamedTuple):
    """Times are when the hardware raises and drops the event."""

    start_s: float
    end_s: float
    source: str
    motion: Motion


class Tracker:
    """Follows the class of each tick, as it comes."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.ticks = self.present = self.since = 0

    def _seconds(self, ticks: int) -> float:
        return round(ticks * self.model.design.tick_samples / self.model.sample_rate, 4)

    def open(self) -> list[Event]:
        """The event in progress, up to now, if there is one."""
        if not self.present:
            return []
        times = self._seconds(self.since), self._seconds(self.ticks)
        return [Event(*times, *self.model.classes[self.present - 1])]

    def feed(self, classes: NDArray[np.integer]) -> list[Event]:
        """Take more ticks, and return the events that ended in them."""
        before, ended = self.ticks, []
        for at in np.flatnonzero(np.diff(classes, prepend=self.present)).tolist():
            self.ticks = before + at + 1
            ended += self.open()
            self.present, self.since = int(classes[at]), self.ticks
        self.ticks = before + len(classes)
        return ended


def events(model: Model, blocks: Iterable[NDArray[np.int16]]) -> Iterator[Event]:
    """Run the golden model over blocks of samples, and yield each event as it ends."""
    detector, tracker = Detector(model), Tracker(model)
    for block in blocks:
        yield from tracker.feed(decisions(detector(block)))
    yield from tracker.open()
