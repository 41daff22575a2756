"""Streaming blocks, one after another."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Stage = tuple[str, Callable[[NDArray], NDArray]]
BLOCK = 12288  # inputs at a time, so that every stage's output stays in the processor's cache


def in_blocks(function: Any, x: NDArray, rows: int = BLOCK) -> NDArray:
    """`function` on so many rows of `x` at a time, joined."""
    return np.concatenate([function(x[at : at + rows]) for at in range(0, max(len(x), 1), rows)])


class Chain:
    """Named stages that keep their state between calls. The gateware's taps have the same names."""

    def __init__(self, *parts: Iterable[Stage]) -> None:
        self.stages = dict(chain(*parts))
        # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it
        # returns every stage's output to the system, and faulting it back in can double the time.
        np.empty(1 << 24, np.uint8)

    def trace(self, x: NDArray) -> dict[str, NDArray]:
        """Advance over `x`, and return every stage's output."""
        outputs = {}
        for name, stage in self.stages.items():
            x = outputs[name] = stage(x)
        return outputs

    def __call__(self, x: NDArray) -> NDArray:
        """Advance over `x`, and return the last stage's output."""
        last = next(reversed(self.stages))
        return in_blocks(lambda block: self.trace(block)[last], x)
