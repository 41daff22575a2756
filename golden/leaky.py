"""A bank of leaky integrators: the envelope, the LSO's traces and the neurons' potentials.

Each follows its input with unit gain, y += rate * (x - (y >> shift)), and puts out y >> shift.
That is equation (3) of Iwasa et al. times (1 - decay). The new output lies between the old one
and the input, so nothing can overflow, and it settles on a steady input exactly.
"""

import math
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.errors import InputError
from pulsear.golden.kernel import Int, inline, kernel
from pulsear.golden.params import UInt15, require
from pulsear.golden.stage import Frame, StageDesign, Weights

BITS = 15  # of input and output, so that their difference fits a 16-bit multiplier
TOLERANCE = 0.005  # on 1 - decay
LONGEST_SHIFT = 28


def leak(tau: float, step_rate: float) -> float:
    """1 - decay: the share of a potential that is lost on each step."""
    return -math.expm1(-1 / (tau * step_rate)) if tau else 1.0


class LeakyDesign(StageDesign):
    component: ClassVar = "pulsear.hdl.leaky:integrators"

    groups: int = Field(ge=1, le=512)
    rates: tuple[UInt15, ...] = Field(min_length=1, max_length=16)  # repeated for each group
    shift: int = Field(ge=0, le=LONGEST_SHIFT)
    signed: bool
    input_bits: int = Field(default=BITS, ge=1, le=BITS)  # a narrower input is scaled up to BITS

    @model_validator(mode="after")
    def _stable(self) -> Self:
        require(max(self.rates) <= 1 << self.shift, "a leak is more than the whole potential")
        return self

    @classmethod
    def of(
        cls, name: str, leaks: Sequence[float], groups: int, signed: bool, input_bits: int = BITS
    ) -> Self:
        """The narrowest state that gives every leak within TOLERANCE."""
        for shift in range(LONGEST_SHIFT + 1):
            exact = np.array(leaks) * (1 << shift)
            rates = np.rint(exact)
            if (abs(rates - exact) <= TOLERANCE * exact).all() and rates.max() < 1 << BITS:
                return cls(
                    groups=groups,
                    rates=tuple(map(int, rates)),
                    shift=shift,
                    signed=signed,
                    input_bits=input_bits,
                )
        raise InputError(f"{name}: the time constants are too long, or too far apart")

    @property
    def slots(self) -> int:
        return self.groups * len(self.rates)

    @property
    def takes(self) -> Frame:
        return Frame(1, self.slots)

    def golden(self, weights: Weights) -> "Leaky":
        return Leaky(self)


@inline
def top(y: int, shift: int) -> Int:
    """y >> shift. It fits 32 bits, so a logical shift will do, and that one is vectorised."""
    return np.int32(np.uint64(y) >> np.uint64(shift))


@inline
def follow(y: int, x: int, rate: int, shift: int) -> Int:
    return y + np.int64(np.int32(rate)) * np.int32(x - top(y, shift))


@kernel
def _follow(x: NDArray, state: NDArray, rates: NDArray, shift: int) -> NDArray[np.int16]:
    out = np.empty(x.shape, np.int16)
    for t in range(len(x)):
        for slot in range(len(state)):
            state[slot] = y = follow(state[slot], x[t, slot], rates[slot], shift)
            out[t, slot] = top(y, shift)
    return out


class Leaky:
    """(steps, slots) of 15-bit values in, the same out."""

    def __init__(self, design: LeakyDesign) -> None:
        self.design = design
        self.rates = np.tile(np.array(design.rates, np.int32), design.groups)
        self.state = np.zeros(design.slots, np.int64)

    def __call__(self, x: NDArray[np.int16]) -> NDArray[np.int16]:
        if self.design.input_bits < BITS:
            x = x << BITS - self.design.input_bits
        return _follow(x, self.state, self.rates, self.design.shift)
