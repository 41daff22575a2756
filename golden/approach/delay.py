"""The delay line: each channel's pulse count, as it was at each of several earlier steps."""

from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.kernel import kernel
from pulsear.golden.leaky import BITS
from pulsear.golden.params import require
from pulsear.golden.stage import Frame, StageDesign, Weights

WORDS = 1 << 14  # of 16 bits: one SPRAM


class DelayDesign(StageDesign):
    component: ClassVar = "pulsear.hdl.approach.delay:Delay"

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

    @property
    def takes(self) -> Frame:
        return Frame(1, self.channels)

    @property
    def gives(self) -> Frame:
        return Frame(1, self.channels * len(self.taps))

    def golden(self, weights: Weights) -> "Delay":
        return Delay(self)


@kernel
def _tap(x: NDArray, ring: NDArray, head: int, offsets: NDArray) -> NDArray[np.int16]:
    out = np.empty((len(x), len(offsets)), np.int16)
    for k in range(len(offsets)):
        offset = offsets[k]
        for n in range(min(offset, len(x))):
            out[n, k] = ring[np.uint64(head + n - offset & len(ring) - 1)]
        for n in range(len(x) - offset):
            out[np.uint64(n + offset), k] = x[n]
    for n in range(len(x)):
        ring[np.uint64(head + n & len(ring) - 1)] = x[n]
    return out


class Delay:
    """(steps, channels) in, (steps, channels * taps) out. Before the start there was silence."""

    def __init__(self, design: DelayDesign) -> None:
        self.offsets = np.array(design.taps) * design.channels
        self.ring = np.zeros(1 << int(self.offsets.max()).bit_length(), np.int16)
        self.head = 0

    def __call__(self, counts: NDArray[np.int16]) -> NDArray[np.int16]:
        out = _tap(counts.ravel(), self.ring, self.head, self.offsets)
        self.head += counts.size
        return out.reshape(len(counts), counts.shape[1] * len(self.offsets))
