"""Pulsed neurons, equations (1) to (3): a leaky potential, a threshold and a refractory period."""

from typing import Annotated, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.leaky import LeakyDesign
from pulsear.golden.params import Frozen, require

ABOVE, FIRED = 1, 2  # the bits of a neuron's output
Threshold = Annotated[int, Field(ge=-(1 << 14), lt=1 << 14)]


class NeuronsDesign(Frozen):
    potential: LeakyDesign
    thresholds: tuple[Threshold, ...]  # one for each neuron
    rest: int = Field(ge=0, lt=1 << 16)  # steps after a firing on which it cannot fire

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require(len(self.thresholds) == self.potential.slots, "each neuron needs a threshold")
        require(self.potential.signed and len(self.potential.rates) == 1, "wrong kind of potential")
        return self


@njit(cache=True, inline="always")
def step(
    drive: NDArray,
    bias: int,
    allowed: bool,
    rate: int,
    shift: int,
    thresholds: NDArray,
    rest: int,
    state: NDArray,
    out: NDArray,
) -> int:
    """Advance every neuron by a step, and return how many are at or above threshold.

    `state` is (2, neurons): the potentials, and the steps of rest that are left.
    """
    count = 0
    for j in range(len(out)):
        y = state[0, j]
        y += np.int64(np.int32(rate)) * np.int32(drive[j] + bias - (y >> shift))
        above = (y >> shift) >= thresholds[j]
        fired = above & allowed & (state[1, j] == 0)
        state[0, j] = y
        state[1, j] = rest if fired else max(state[1, j] - 1, 0)
        out[j] = ABOVE * above + FIRED * fired
        count += above
    return count


@njit(cache=True)
def _run(
    x: NDArray, rate: int, shift: int, thresholds: NDArray, rest: int, state: NDArray
) -> NDArray:
    out = np.empty(x.shape, np.uint8)
    for t in range(len(x)):
        step(x[t], 0, True, rate, shift, thresholds, rest, state, out[t])
    return out


class Neurons:
    """(steps, neurons) of 15-bit drive in, the same shape of ABOVE and FIRED bits out."""

    def __init__(self, design: NeuronsDesign) -> None:
        thresholds = np.array(design.thresholds, np.int64)
        self.constants = design.potential.rates[0], design.potential.shift, thresholds, design.rest
        self.state = np.zeros((2, len(thresholds)), np.int64)

    def __call__(self, drive: NDArray[np.int16]) -> NDArray[np.uint8]:
        return _run(drive, *self.constants, self.state)
