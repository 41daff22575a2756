"""Events with a start and an end, from the classes that the detector reports on each tick."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach.alert import alerting
from pulsear.golden.approach.detector import Detector
from pulsear.golden.approach.events import decisions
from pulsear.golden.approach.model import Model, Motion


class Event(NamedTuple):
    """Times are when the hardware raises and drops the event."""

    start_s: float
    end_s: float
    source: str
    motion: Motion


class Pin(NamedTuple):
    """The alert pin of a model: the sources that it knows, and the classes that raise it."""

    sources: frozenset[str]
    raised_by: frozenset[tuple[str, str]]

    @classmethod
    def of(cls, classes: Sequence[tuple[str, str]], chosen: Sequence[str] = ()) -> Self:
        """`chosen` holds the names given to `--alert`."""
        sources = frozenset(source for source, _ in classes)
        return cls(sources, frozenset(compress(classes, alerting(classes, chosen))))

    def raises(self, event: Event) -> bool:
        return (event.source, event.motion) in self.raised_by


class Change(NamedTuple):
    """An event that ends, or one that `starts`, whose `end_s` then means nothing."""

    event: Event
    starts: bool


class Tracker:
    """Follows the decisions as they come: for each tick, the class of each group of neurons.

    A group has one event at a time, and the events of different groups may overlap.
    """

    def __init__(self, model: Model) -> None:
        groups = model.design.events.groups
        self.model, self.ticks = model, 0
        self.present = [0] * groups  # each group's class, where 0 is no event
        self.since = [0] * groups  # the tick on which that class began

    def _event(self, group: int, until: int) -> Event:
        tick_samples, rate = self.model.design.tick_samples, self.model.sample_rate
        start, end = (round(tick * tick_samples / rate, 4) for tick in (self.since[group], until))
        return Event(start, end, *self.model.classes[self.present[group] - 1])

    def changes(self, classes: NDArray[np.integer]) -> list[Change]:
        """Take more whole ticks, and return the starts and ends in them, in order of time."""
        ticks = np.reshape(classes, (-1, len(self.present)))
        changed = np.diff(ticks, axis=0, prepend=[self.present])
        changes = []
        for at, group in np.argwhere(changed).tolist():
            now = self.ticks + at + 1  # a decision is made at the end of its tick
            if self.present[group]:
                changes.append(Change(self._event(group, now), starts=False))
            self.present[group], self.since[group] = int(ticks[at, group]), now
            if self.present[group]:
                changes.append(Change(self._event(group, now), starts=True))
        self.ticks += len(ticks)
        return changes

    def feed(self, classes: NDArray[np.integer]) -> list[Event]:
        """Take more whole ticks, and return the events that ended in them."""
        return [event for event, starts in self.changes(classes) if not starts]

    def open(self) -> list[Event]:
        """The events in progress, up to now. One that began this instant has not lasted yet."""
        return [
            self._event(group, self.ticks)
            for group, present in enumerate(self.present)
            if present and self.since[group] < self.ticks
        ]


def events(model: Model, blocks: Iterable[NDArray[np.int16]]) -> Iterator[Event]:
    """Run the golden model over blocks of samples, and yield each event as it ends."""
    detector, tracker = Detector(model), Tracker(model)
    for block in blocks:
        yield from tracker.feed(decisions(detector(block)))
    yield from tracker.open()
