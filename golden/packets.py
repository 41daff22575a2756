"""Rows of 16-bit words as a core's packets: bytes, low one first, with the last one marked."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.stage import Frame, Golden, StageDesign, Weights

LAST = 1 << 8  # beside the last byte of a packet


def packets(rows: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """A packet for each row of bytes."""
    marked = rows.astype(np.uint16)
    marked[:, -1] |= LAST
    return marked


class PacketsDesign(StageDesign):
    """Rows of so many words in, and a packet for each out."""

    component = "pulsear.hdl.packets:Packets"

    words: int = Field(ge=1, le=1024)

    @property
    def takes(self) -> Frame:
        return Frame(1, self.words)

    @property
    def gives(self) -> Frame:
        return Frame(1, 2 * self.words)

    def golden(self, weights: Weights) -> Golden:
        return lambda rows: packets(rows.astype("<u2").reshape(-1, self.words).view(np.uint8))
