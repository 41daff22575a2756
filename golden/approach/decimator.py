"""A low-pass FIR filter that keeps one sample in `factor`."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.kernel import kernel
from pulsear.golden.params import Frozen, Int16, param, require
from pulsear.golden.stage import Frame, StageDesign, Weights

FRACTION = 8  # output bits below the input's last
TAP_SHIFT = 15


class DecimatorDesign(StageDesign):
    component: ClassVar = "pulsear.hdl.approach.decimator:Decimator"

    factor: int = Field(ge=1, le=8)
    taps: tuple[Int16, ...] = Field(max_length=128)  # none: samples pass straight through

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        require(sum(map(abs, self.taps)) < 1 << TAP_SHIFT, "the decimator could overflow")
        require(len(self.taps) >= self.factor or self.factor == 1, "the decimator has too few taps")
        return self

    @property
    def worst_gain(self) -> float:
        return sum(map(abs, self.taps)) / (1 << TAP_SHIFT) if self.taps else 1.0

    @property
    def takes(self) -> Frame:
        return Frame(self.factor, 1)

    @property
    def gives(self) -> Frame:
        return Frame(1, 1)

    def golden(self, weights: Weights) -> "Decimator":
        return Decimator(self)


class DecimatorParams(Frozen):
    factor: int = param(1, "input samples per sample of the filter bank", ge=1, le=8)

    def design(self) -> DecimatorDesign:
        if self.factor == 1:
            return DecimatorDesign(factor=1, taps=())
        # Flat to 0.38 of the output rate, and what would alias there is at least 50 dB down.
        length = 14 * self.factor
        time = np.arange(length) - (length - 1) / 2
        taps = np.sinc(time / self.factor) * np.kaiser(length, 5.0)
        taps *= 0.5 / taps.sum()  # half gain leaves room for ringing
        return DecimatorDesign(
            factor=self.factor, taps=tuple(round(tap * (1 << TAP_SHIFT)) for tap in taps)
        )


@kernel
def _filter(x: NDArray, reversed_taps: NDArray, factor: int) -> NDArray[np.int32]:
    length = len(reversed_taps)
    out = np.empty(max(0, (len(x) - length) // factor + 1), np.int32)
    for t in range(len(out)):
        window = x[t * factor : t * factor + length]
        total = np.int32(0)
        for k in range(length):
            total = np.int32(total + window[k] * reversed_taps[k])
        out[t] = total >> (TAP_SHIFT - FRACTION)
    return out


class Decimator:
    """16-bit samples in; 24-bit ones out, the first after `factor` inputs."""

    def __init__(self, design: DecimatorDesign) -> None:
        self.factor = design.factor
        self.taps = np.array(design.taps[::-1], np.int16)
        self.history = np.zeros(max(0, len(design.taps) - design.factor), np.int16)

    def __call__(self, samples: NDArray[np.int16]) -> NDArray[np.int32]:
        if not len(self.taps):
            return samples.astype(np.int32) << FRACTION
        x = np.concatenate([self.history, samples])
        out = _filter(x, self.taps, self.factor)
        self.history = x[len(out) * self.factor :]
        return out
