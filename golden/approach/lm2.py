"""The LM2 arrays, equations (9) to (11), reconstructed: they mark the edges of the LSO's firing.

Each neuron is excited by one LSO neuron and inhibited by that neuron's outer neighbour. The paper's
35 us leak is under two samples, so they have no memory here. The LSO's position then decides which
of them fire, and at most two do.
"""

from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.approach.lso import LsoParams
from pulsear.golden.params import require
from pulsear.golden.stage import Frame, StageDesign, Weights

Neuron = Annotated[int, Field(ge=0)]


class Lm2Design(StageDesign):
    component: ClassVar = "pulsear.hdl.approach.lm2:Lm2"

    neurons: int = Field(ge=3, le=63)  # with the silent centre, which stands for "none"
    table: tuple[tuple[Neuron, Neuron], ...] = Field(min_length=2, max_length=64)  # by position

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require(np.max(self.table) < self.neurons, "the LM2 table names a missing neuron")
        return self

    @property
    def centre(self) -> int:
        return self.neurons // 2

    @classmethod
    def of(cls, params: LsoParams) -> Self:
        lso, k = params.firing(), params.side
        outer = np.concatenate([lso[:, :k], lso[:, k + 2 :]], axis=1)
        firing = lso[:, 1:-1] & ~outer
        table = [[*map(int, np.flatnonzero(row)), k - 1, k - 1] for row in firing]
        require(firing.sum(axis=1).max() <= 2, "lso.inner: more than two LM2 neurons would fire")
        return cls(neurons=2 * k - 1, table=tuple((row[0], row[1]) for row in table))

    @property
    def gives(self) -> Frame:
        return Frame(1, 2)

    def golden(self, weights: Weights) -> "Lm2":
        return Lm2(self)


class Lm2:
    """(steps, 1) of positions in, (steps, 2) of firing neurons out."""

    def __init__(self, design: Lm2Design) -> None:
        self.table = np.array(design.table, np.uint8)

    def __call__(self, positions: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return self.table.take(positions[:, 0], axis=0)
