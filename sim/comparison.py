"""Comparing the gateware's stages with golden's, value by value, as both stream."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Stages = Mapping[str, NDArray]


class Mismatch(NamedTuple):
    """None for a value means that side never produced one."""

    stage: str
    index: int  # type: ignore[assignment]  # among all the stage's values
    golden: int | None
    gateware: int | None


class Comparison:
    def __init__(self, stages: Iterable[str]) -> None:
        self._waiting = {name: (np.empty(0, np.int32),) * 2 for name in stages}
        self._firsts: dict[str, Mismatch] = {}
        self.compared = dict.fromkeys(self._waiting, 0)
        self.mismatches = dict.fromkeys(self._waiting, 0)

    def add(self, golden: Stages, gateware: Stages) -> None:
        """Take more of either side. What one is ahead by waits for the other."""
        for name, waiting in self._waiting.items():
            want, got = (
                np.concatenate([held, side[name].ravel()]) if name in side else held
                for held, side in zip(waiting, (golden, gateware), strict=True)
            )
            count = min(len(want), len(got))
            wrong = np.flatnonzero(want[:count] != got[:count])
            if len(wrong):
                self._note(name, wrong[0], len(wrong), int(want[wrong[0]]), int(got[wrong[0]]))
            self.compared[name] += count
            self._waiting[name] = want[count:], got[count:]

    def finish(self) -> Mismatch | None:
        """Count what only one side produced, and return the first fault of the earliest stage."""
        for name, (want, got) in self._waiting.items():
            if extra := len(want) + len(got):
                self._note(name, 0, extra, *(int(x[0]) if len(x) else None for x in (want, got)))
                self.compared[name] += extra
        return next((self._firsts[name] for name in self._waiting if name in self._firsts), None)

    def _note(self, name: str, at: int, count: int, want: int | None, got: int | None) -> None:
        self.mismatches[name] += count
        self._firsts.setdefault(name, Mismatch(name, self.compared[name] + int(at), want, got))
