"""Strengths of 2^-cost, scaled so that the strongest of a round is the peak.

Fuzzy rules and stored patterns both compete this way. A product of memberships, or a high power of
an overlap, would need a hundred bits; its logarithm needs fifteen.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

OCTAVE = 16  # the cost that halves a strength
STEPS = 256  # costs further than this from the least have no strength


class SoftminDesign(NamedTuple):
    """A word holds, from its lowest bit: whether it ends a round, a tag, and a cost or strength."""

    entries: int  # in a round, at most
    tag_bits: int
    cost_bits: int
    peak: int

    def table(self) -> NDArray[np.int32]:
        return np.rint(self.peak * 2.0 ** (-np.arange(STEPS) / OCTAVE)).astype(np.int32)

    def pack(self, value: NDArray, tag: NDArray, last: NDArray) -> NDArray[np.int32]:
        return ((value << self.tag_bits | tag) << 1 | last).astype(np.int32)

    def unpack(self, words: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        return words >> self.tag_bits + 1, words >> 1 & (1 << self.tag_bits) - 1, words & 1


def round_starts(last: NDArray) -> NDArray[np.intp]:
    return np.flatnonzero(np.roll(last, 1))


class Softmin:
    """Whole rounds of costs in, their strengths out. Tags pass through."""

    def __init__(self, design: SoftminDesign) -> None:
        self.design, self.table = design, design.table()

    def __call__(self, words: NDArray) -> NDArray[np.int32]:
        cost, tag, last = self.design.unpack(words)
        least = np.minimum.reduceat(cost, round_starts(last))[np.cumsum(last) - last]
        return self.design.pack(self.table[np.minimum(cost - least, STEPS - 1)], tag, last)
