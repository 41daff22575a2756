"""Strengths of 2^-cost, scaled so that the strongest of a round is the peak.

Fuzzy rules and stored patterns both compete this way. A product of memberships, or a high power of
an overlap, would need a hundred bits; its logarithm needs fifteen.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.kernel import kernel
from pulsear.golden.stage import Frame, Golden, StageDesign, Weights

OCTAVE = 16  # the cost that halves a strength
STEPS = 256  # costs further than this from the least have no strength


@cache
def strength_table(peak: int) -> NDArray[np.int32]:
    """The strength, by how far a cost lies above the least."""
    return np.rint(peak * 2.0 ** (-np.arange(STEPS) / OCTAVE)).astype(np.int32)


@kernel
def _soften(words: NDArray, table: NDArray, cost_shift: int) -> NDArray:
    out, start = np.empty(len(words), np.int32), 0
    for end in range(len(words)):
        if words[end] & 1:
            least = words[start : end + 1].min() >> cost_shift
            for n in range(start, end + 1):
                strength = table[min((words[n] >> cost_shift) - least, STEPS - 1)]
                out[n] = strength << cost_shift | words[n] & ((1 << cost_shift) - 1)
            start = end + 1
    return out


class SoftminDesign(StageDesign):
    """Whole rounds of costs in, their strengths out. Tags pass through.

    A word holds, from its lowest bit: whether it ends a round, a tag, and a cost or strength.
    """

    component = "pulsear.hdl.softmin:Softmin"

    entries: int = Field(ge=1, le=1024)  # in a round, at most
    tag_bits: int = Field(ge=1, le=15)
    cost_bits: int = Field(ge=1, le=28)
    peak: int = Field(ge=1, le=1023)

    @property
    def takes(self) -> Frame:
        return Frame(1, self.entries)

    def golden(self, weights: Weights) -> Golden:
        table, cost_shift = strength_table(self.peak), self.tag_bits + 1
        return lambda words: _soften(words.ravel(), table, cost_shift).reshape(words.shape)

    def pack(self, value: NDArray, tag: NDArray, last: NDArray) -> NDArray[np.int32]:
        return ((value << self.tag_bits | tag) << 1 | last).astype(np.int32)

    def unpack(self, words: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        return words >> self.tag_bits + 1, words >> 1 & (1 << self.tag_bits) - 1, words & 1
