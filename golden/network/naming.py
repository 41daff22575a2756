"""Naming what a listening network has heard.

A burst starts with any output's pulse. It ends when all outputs have been quiet for a while, or
when it has gone on for too long. The output that fired most in it is then named, for as many steps
as the quiet lasts. The packets are the detector's, so the same lamps, pin and host serve both.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.device.table import CLASS_BITS
from pulsear.golden.packets import LAST
from pulsear.golden.params import SYNTHESIS, Frozen, param, require
from pulsear.golden.stage import Frame, StageDesign, Weights

MOST_OUTPUTS = (1 << CLASS_BITS) - 1  # class 0 is no name


class NamingDesign(StageDesign):
    """Each output's pulses in. A packet out: the outputs that fired, then the named one plus 1."""

    component = "pulsear.hdl.network.naming:Naming"

    outputs: int = Field(ge=1, le=MOST_OUTPUTS)
    most_pulses: int = Field(ge=1, le=255)  # of an output on one step
    quiet: int = Field(ge=1, lt=1 << 20)  # steps
    longest: int = Field(ge=2, lt=1 << 20)  # steps
    least: int = Field(ge=1, le=255)  # pulses

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        require(self.longest > self.quiet, "naming.longest must be longer than naming.quiet")
        return self

    @property
    def takes(self) -> Frame:
        return Frame(1, self.outputs)

    @property
    def gives(self) -> Frame:
        return Frame(1, self.outputs + 1)

    def golden(self, weights: Weights) -> "Naming":
        return Naming(self)


class NamingParams(Frozen):
    quiet: float = param(0.2, "s without a pulse that end a burst", SYNTHESIS, gt=0, le=10)
    longest: float = param(3.0, "s after which a burst ends anyway", SYNTHESIS, gt=0, le=60)
    least: int = param(3, "pulses that an output needs to be named", SYNTHESIS, ge=1, le=255)

    def quiet_steps(self, step_rate: float) -> int:
        return max(1, round(self.quiet * step_rate))

    def design(self, outputs: int, most_pulses: int, step_rate: float) -> NamingDesign:
        return NamingDesign.parse(
            {
                "outputs": outputs,
                "most_pulses": most_pulses,
                "quiet": self.quiet_steps(step_rate),
                "longest": round(self.longest * step_rate),
                "least": self.least,
            }
        )


class Naming:
    """(steps, outputs) of pulses in, the bytes of a packet for each step out."""

    def __init__(self, design: NamingDesign) -> None:
        self.design, self.counts = design, np.zeros(design.outputs, np.int64)
        self.length = self.silence = 0  # the steps of this burst, and the quiet ones that end it
        self.named = self.shown = 0  # the class, and the steps for which it has stood

    def __call__(self, pulses: NDArray[np.integer]) -> NDArray[np.uint16]:
        out: list[int] = []
        for step in pulses.reshape(-1, self.design.outputs):
            fired = np.flatnonzero(step).tolist()
            self.counts += step
            self._advance(bool(fired))
            out += [*fired, LAST | self.named]
        return np.array(out, np.uint16)

    def _advance(self, fired: bool) -> None:
        design = self.design
        self.shown += 1
        if self.shown >= design.quiet:
            self.named = 0
        if fired or self.length:
            self.length += 1
            self.silence = 0 if fired else self.silence + 1
        if self.silence == design.quiet or self.length == design.longest:
            enough = self.counts.max() >= design.least
            self.named = int(self.counts.argmax()) + 1 if enough else 0
            self.counts[:] = self.length = self.silence = self.shown = 0


def names(packets: NDArray[np.uint16]) -> list[tuple[int, int]]:
    """The step on which each naming starts, and the output that it names."""
    classes = packets[packets >= LAST].astype(int) - LAST
    starts = np.flatnonzero((np.diff(classes, prepend=0) != 0) & (classes > 0))
    return [(int(step), int(classes[step]) - 1) for step in starts]
