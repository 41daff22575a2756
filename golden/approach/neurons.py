"""Pulsed neurons, equations (1) to (3): a leaky potential, a threshold and a refractory period."""

from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.kernel import Int, inline, kernel
from pulsear.golden.leaky import LeakyDesign, follow, top
from pulsear.golden.params import require
from pulsear.golden.stage import Frame, StageDesign, Weights

ABOVE, FIRED = 1, 2  # the bits of a neuron's output
Threshold = Annotated[int, Field(ge=-(1 << 14), lt=1 << 14)]
Constants = tuple[int, int, int]  # rate, shift, rest
State = tuple[NDArray, ...]  # thresholds, potentials, steps of rest left


class NeuronsDesign(StageDesign):
    component: ClassVar = "pulsear.hdl.approach.neurons:Neurons"

    potential: LeakyDesign
    thresholds: tuple[Threshold, ...]  # one for each neuron
    rest: int = Field(ge=0, lt=1 << 16)  # steps after a firing on which it cannot fire

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require(len(self.thresholds) == self.potential.slots, "each neuron needs a threshold")
        require(self.potential.signed and len(self.potential.rates) == 1, "wrong kind of potential")
        return self

    @property
    def takes(self) -> Frame:
        return Frame(1, len(self.thresholds))

    def golden(self, weights: Weights) -> "Neurons":
        return Neurons(self)


@inline
def step(
    y: int, resting: Int, drive: int, threshold: int, allowed: bool, constants: Constants
) -> tuple[Int, Int, Int]:
    """A neuron's next potential and steps of rest, and its ABOVE and FIRED bits."""
    rate, shift, rest = constants
    y = follow(y, drive, rate, shift)
    above = top(y, shift) >= threshold
    fired = above & allowed & (resting == 0)
    resting = np.int32(rest) if fired else max(np.int32(resting - 1), np.int32(0))
    return y, resting, np.uint8(ABOVE * above + FIRED * fired)


@kernel
def _run(drive: NDArray, constants: Constants, state: State) -> NDArray[np.uint8]:
    thresholds, y, resting = state
    out = np.empty(drive.shape, np.uint8)
    for t in range(len(drive)):
        for j in range(len(y)):
            y[j], resting[j], out[t, j] = step(
                y[j], resting[j], drive[t, j], thresholds[j], True, constants
            )
    return out


class Neurons:
    """(steps, neurons) of 15-bit drive in, the same shape of ABOVE and FIRED bits out."""

    def __init__(self, design: NeuronsDesign) -> None:
        count = len(design.thresholds)
        self.constants = design.potential.rates[0], design.potential.shift, design.rest
        self.state = (
            np.array(design.thresholds, np.int32),
            np.zeros(count, np.int64),
            np.zeros(count, np.int32),
        )

    def __call__(self, drive: NDArray[np.int16]) -> NDArray[np.uint8]:
        return _run(drive, self.constants, self.state)
