"""The gaps and overlaps of one file."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pulsear.host.soundscape import clock

SAME_DB = 0.11  # two exports of one measurement differ by their rounding


def _alike(a: NDArray, b: NDArray) -> NDArray[np.bool_]:
    return np.abs(a["levels"] - b["levels"]).max(axis=1) <= SAME_DB


class Tally:
    """A second is a repeat if one with the same clock time and the same levels came before.

    The levels matter because a clock time can truly come twice, when daylight saving ends.
    """

    first: NDArray
    last: NDArray

    def __init__(self) -> None:
        self.started = False
        self.gaps = self.missing = self.first_gap = self.repeats = self.clashes = 0

    def add(self, block: NDArray, earlier: Iterable[NDArray]) -> NDArray:
        """The file's next seconds, in order, without repeats of themselves or of `earlier`."""
        if not self.started:
            self.started, self.first, self.last = True, block[0], block[0]
        steps = np.diff(block["time"], prepend=self.last["time"])
        self.last, after_gap = block[-1], steps > 1
        if after_gap.any() and not self.gaps:
            self.first_gap = int(block["wall"][after_gap][0])
        self.gaps += int(after_gap.sum())
        self.missing += int((steps[after_gap] - 1).sum())

        shared = np.append(False, steps[1:] == 0)
        repeat = shared & _alike(block, np.roll(block, 1))
        for other in earlier:
            other = other[np.searchsorted(other["wall"][:-1], block["wall"])]
            same = other["wall"] == block["wall"]
            shared, repeat = shared | same, repeat | same & _alike(block, other)
        self.repeats += int(repeat.sum())
        self.clashes += int((shared & ~repeat).sum())
        return block[~repeat]

    def notes(self, dated: bool) -> list[str]:
        at = clock.shown(self.first_gap) if dated else f"{self.first_gap - self.first['wall']} s"
        notes = {
            f"gaps: {self.gaps:,}, of {self.missing:,} s in all; the first ends at {at}": self.gaps,
            f"{self.repeats:,} s overlap what was already read, and were dropped": self.repeats,
            f"{self.clashes:,} s overlap others but differ from them, as in an hour that daylight"
            " saving repeats or with a second meter; both were kept": self.clashes,
        }
        return [note for note, count in notes.items() if count]
