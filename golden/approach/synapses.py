"""The sparse synapse engine: LM2 pulses straight to CONP, as in the paper.

One LSO array is refreshed on each step, and its LM2 pulses stand for a whole turn of the arrays.
A turn is a few hundredths of a percent of a time constant, so the potentials hardly notice.
"""

import math
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.kernel import kernel
from pulsear.golden.params import require
from pulsear.golden.stage import Array, Frame, StageDesign, Weights

UNIT = 512  # a weight of 1
GATE_WEIGHT = 127  # the input potential's weight of 1, on a scale of its own
DRIVE_SHIFT = 4
MOST_DRIVE = 256 << DRIVE_SHIFT
IMAGE_BYTES = 1 << 16


class SynapsesDesign(StageDesign):
    component: ClassVar = "pulsear.hdl.approach.synapses:Synapses"

    rows: int = Field(ge=1)
    inputs: int = Field(ge=3, le=63)  # per row
    outputs: int = Field(ge=2, le=64)  # the input potential, then the competitive neurons

    @model_validator(mode="after")
    def _fits(self) -> Self:
        require(math.prod(self.padded) <= IMAGE_BYTES, "conp.neurons: the weights pass 64 KB")
        return self

    @property
    def padded(self) -> tuple[int, int, int]:
        """The weights' shape in RAM: powers of two, so that an address needs no arithmetic."""
        return self.rows, 1 << (self.inputs - 1).bit_length(), 1 << (self.outputs - 1).bit_length()

    def table(self, weights: NDArray[np.integer], beta: int) -> NDArray[np.int8]:
        """(rows, inputs, outputs) from the neurons' weights, which are (neurons, rows, inputs).

        The term -beta * p_in of equation (12) has the synapses' time constant, so it is the same
        as taking beta off every weight.
        """
        table = np.empty((self.rows, self.inputs, self.outputs), np.int8)
        table[:, :, 0] = GATE_WEIGHT
        table[:, :, 1:] = np.clip(weights.transpose(1, 2, 0) - np.int16(beta), -128, 127)
        table[:, self.inputs // 2] = 0
        return table

    @property
    def takes(self) -> Frame:
        return Frame(1, 2)

    @property
    def gives(self) -> Frame:
        return Frame(1, self.outputs)

    def golden(self, weights: Weights) -> "Synapses":
        return Synapses(self.loaded_table(weights))

    def loaded_table(self, weights: Weights) -> NDArray[np.int8]:
        return self.table(weights["conp.weights"], int(weights["beta"]))

    def arrays(self) -> dict[str, Array]:
        return {"conp.weights": Array((self.outputs - 1, self.rows, self.inputs))}

    def image(self, weights: Weights) -> bytes:
        return self.loaded_table(weights).tobytes()


@kernel
def drive(firing: NDArray, table: NDArray, row: int) -> NDArray[np.int16]:
    out = np.empty((len(firing), table.shape[2]), np.int16)
    for t in range(len(firing)):
        a, b = firing[t, 0], firing[t, 1]
        for j in range(table.shape[2]):
            out[t, j] = (table[row, a, j] + table[row, b, j]) << DRIVE_SHIFT
        row = row + 1 if row + 1 < len(table) else 0
    return out


class Synapses:
    """(steps, 2) of firing LM2 neurons in, (steps, outputs) of drive out."""

    def __init__(self, table: NDArray[np.int8]) -> None:
        self.table = table
        self.row = 0

    def __call__(self, firing: NDArray[np.uint8]) -> NDArray[np.int16]:
        out = drive(firing, self.table, self.row)
        self.row = (self.row + len(firing)) % len(self.table)
        return out
