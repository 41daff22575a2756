"""DC removal: a one-pole high-pass filter whose coefficient is a shift."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.kernel import kernel
from pulsear.golden.params import SYNTHESIS, Frozen, param
from pulsear.golden.stage import StageDesign, Weights


class DcDesign(StageDesign):
    component: ClassVar = "pulsear.hdl.approach.dc:Dc"

    shift: int = Field(ge=1, le=14)

    def golden(self, weights: Weights) -> "Dc":
        return Dc(self)


class DcParams(Frozen):
    cutoff: float = param(
        15.0, "corner in Hz, rounded to an octave of the rate", SYNTHESIS, ge=2, le=100
    )

    def design(self, rate: float) -> DcDesign:
        return DcDesign(shift=round(math.log2(rate / (2 * math.pi * self.cutoff))))


@kernel
def _remove(x: NDArray, mean: int, shift: int) -> tuple[NDArray[np.int32], int]:
    out = np.empty(len(x), np.int32)
    for t in range(len(x)):
        out[t] = x[t] - mean
        mean += out[t] >> shift
    return out, mean


class Dc:
    """24-bit samples in, 25-bit ones out."""

    def __init__(self, design: DcDesign) -> None:
        self.shift = design.shift
        self.mean = 0

    def __call__(self, x: NDArray[np.int32]) -> NDArray[np.int32]:
        out, self.mean = _remove(x, self.mean, self.shift)
        return out
