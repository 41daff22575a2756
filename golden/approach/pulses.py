"""The pulse converter: each channel's envelope is integrated, and every `threshold` is a pulse.

Pulses are counted over a network step. With a step of one sample the count is the pulse train.
"""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.kernel import kernel
from pulsear.golden.leaky import BITS
from pulsear.golden.params import SYNTHESIS, Frozen, param, require
from pulsear.golden.stage import Frame, StageDesign, Weights

ENVELOPE_BITS = BITS - 1  # without the sign


class PulsesDesign(StageDesign):
    component: ClassVar = "pulsear.hdl.approach.pulses:Pulses"

    channels: int = Field(ge=1, le=64)
    step: int = Field(ge=1, le=4096)
    bits: int = Field(ge=1, le=BITS)
    shift: int = Field(ge=0, le=26)  # log2 of the threshold

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        most = (1 << self.shift) - 1 + self.step * ((1 << ENVELOPE_BITS) - 1)
        require(most >> self.shift < 1 << self.bits, "pulses.bits cannot hold a step's pulses")
        return self

    @property
    def takes(self) -> Frame:
        return Frame(self.step, self.channels)

    @property
    def gives(self) -> Frame:
        return Frame(1, self.channels)

    def golden(self, weights: Weights) -> "Pulses":
        return Pulses(self)


class PulsesParams(Frozen):
    step: int = param(1, "samples of the filter bank per network step", ge=1, le=4096)
    bits: int = param(
        1, "width of a step's pulse count; the pulse rate fills it", SYNTHESIS, ge=1, le=BITS
    )

    def design(self, channels: int) -> PulsesDesign:
        most = self.step * ((1 << ENVELOPE_BITS) - 1)
        shift = next(s for s in range(27) if most <= ((1 << self.bits) - 1) << s)
        return PulsesDesign(channels=channels, step=self.step, bits=self.bits, shift=shift)


@kernel
def _count(x: NDArray, charge: NDArray, phase: int, step: int, shift: int) -> NDArray[np.int16]:
    out = np.empty(((phase + len(x)) // step, len(charge)), np.int16)
    done = 0
    for t in range(len(x)):
        phase += 1
        if phase < step:
            for c in range(len(charge)):
                charge[c] += max(x[t, c], np.int16(0))
        else:
            for c in range(len(charge)):
                total = np.int32(charge[c] + max(x[t, c], np.int16(0)))
                out[done, c], charge[c] = total >> shift, total & (1 << shift) - 1
            phase = 0
            done += 1
    return out


class Pulses:
    """(samples, channels) of envelope in, (steps, channels) of counts out."""

    def __init__(self, design: PulsesDesign) -> None:
        self.design = design
        self.charge = np.zeros(design.channels, np.int32)
        self.phase = 0

    def __call__(self, envelope: NDArray[np.int16]) -> NDArray[np.int16]:
        out = _count(envelope, self.charge, self.phase, self.design.step, self.design.shift)
        self.phase = (self.phase + len(envelope)) % self.design.step
        return out
