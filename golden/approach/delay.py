"""The delay line: each channel's pulse count, as it was at each of several earlier steps."""

from typing import Annotated, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.leaky import BITS
from pulsear.golden.params import Frozen, require

WORDS = 1 << 14  # of 16 bits: one SPRAM


class DelayDesign(Frozen):
    channels: int = Field(ge=1, le=64)
    bits: int = Field(ge=1, le=BITS)
    taps: tuple[Annotated[int, Field(ge=0)], ...] = Field(min_length=1, max_length=16)  # in steps

    @property
    def per_word(self) -> int:
        """Counts packed into a word of RAM: a power of two."""
        return 16 >> (self.bits - 1).bit_length()

    @model_validator(mode="after")
    def _fits(self) -> Self:
        most = (WORDS - 1) * self.per_word // self.channels
        require(max(self.taps) <= most, f"lso.delay: the delay line holds {most} steps at most")
        shortest = -(-self.per_word // (4 * self.channels))  # the RAM is written by the nibble
        require(not any(0 < tap < shortest for tap in self.taps), "lso.delay is too short")
        return self


@njit(cache=True)
def _tap(x: NDArray, ring: NDArray, at: int, taps: NDArray) -> NDArray[np.int16]:
    out = np.empty((len(x), x.shape[1] * len(taps)), np.int16)
    mask = len(ring) - 1
    for t in range(len(x)):
        for c in range(x.shape[1]):
            ring[(at + t) & mask, c] = x[t, c]
        for k in range(len(taps)):
            row = np.uint64((at + t - taps[k]) & mask)
            for c in range(x.shape[1]):
                out[t, np.uint64(c * len(taps) + k)] = ring[row, c]
    return out


class Delay:
    """(steps, channels) in, (steps, channels * taps) out. Before the start there was silence."""

    def __init__(self, design: DelayDesign) -> None:
        self.taps = np.array(design.taps)
        self.ring = np.zeros((1 << max(design.taps).bit_length(), design.channels), np.int16)
        self.steps = 0

    def __call__(self, counts: NDArray[np.int16]) -> NDArray[np.int16]:
        out = _tap(counts, self.ring, self.steps, self.taps)
        self.steps += len(counts)
        return out
