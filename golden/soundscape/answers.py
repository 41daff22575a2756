"""The core's answer to each vector: a packet of its match, and then each oscillator's byte."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.packets import packets
from pulsear.golden.soundscape.som import MATCH_BYTES
from pulsear.golden.stage import Frame, Golden, StageDesign, Weights


class AnswersDesign(StageDesign):
    """Joins LEGION's bytes, on port `i`, to the match of the same vector."""

    component = "pulsear.hdl.soundscape.answers:Answers"
    input_ports = ("i", "match")

    nodes: int = Field(ge=1, le=256)

    @property
    def takes(self) -> Frame:
        return Frame(1, self.nodes)

    @property
    def gives(self) -> Frame:
        return Frame(1, MATCH_BYTES + self.nodes)

    def golden(self, weights: Weights) -> Golden:
        return Answers(self.nodes)


class Answers:
    """A match comes before its oscillators, and waits here for them."""

    def __init__(self, nodes: int) -> None:
        self.nodes, self.waiting = nodes, np.empty((0, MATCH_BYTES), np.uint8)

    def __call__(self, oscillators: NDArray, matches: NDArray) -> NDArray[np.uint16]:
        known = np.concatenate([self.waiting, matches.reshape(-1, MATCH_BYTES)])
        due, self.waiting = known[: len(oscillators)], known[len(oscillators) :]
        return packets(np.hstack([due, oscillators.reshape(-1, self.nodes)])).ravel()
