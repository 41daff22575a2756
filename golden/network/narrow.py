"""The host's 16-bit words as the engine's inputs."""

import numpy as np
from pydantic import Field

from pulsear.golden.stage import Frame, Golden, StageDesign, Weights


class NarrowDesign(StageDesign):
    """Rows of so many words in. The same out, each clipped to `bits`."""

    component = "pulsear.hdl.network.narrow:Narrow"

    words: int = Field(ge=1, le=1 << 14)
    bits: int = Field(ge=1, le=15)
    signed: bool

    @property
    def limits(self) -> tuple[int, int]:
        least = -(1 << self.bits - 1) if self.signed else 0
        return least, least + (1 << self.bits) - 1

    @property
    def takes(self) -> Frame:
        return Frame(1, self.words)

    def golden(self, weights: Weights) -> Golden:
        return lambda rows: np.clip(rows.astype(np.int16), *self.limits)
