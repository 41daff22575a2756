"""The associative memory as a graph, and the patterns that it runs on."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.graph import INPUT, Graph
from pulsear.golden.memory import stages
from pulsear.golden.memory.rules import POWER
from pulsear.golden.memory.stages import MOST, MOST_POWER
from pulsear.golden.model import GraphModel
from pulsear.golden.packets import PacketsDesign
from pulsear.golden.params import require
from pulsear.golden.stage import Stage, Weights


@cache
def recall_graph(neurons: int, patterns: int) -> Graph:
    """Cues in, and a packet with each one's recalled state out."""
    size = {"neurons": neurons, "patterns": patterns}
    loop = stages.LoopDesign(**size)
    return Graph(
        stages=(
            Stage.of("loop", loop, INPUT, "states", outputs={"recalled": "recalled"}),
            Stage.of("overlaps", stages.OverlapsDesign(**size)),
            Stage.of("costs", stages.CostsDesign(**size)),
            Stage.of("pulls", loop.softmin),
            Stage.of("states", stages.NeuronsDesign(**size)),
            Stage.of("packets", PacketsDesign(words=loop.words), "recalled"),
        )
    )


def to_words(states: NDArray) -> NDArray[np.uint16]:
    """Rows of +1 and -1 as rows of words: 16 neurons each, the first in the lowest bit."""
    bits = np.zeros((len(states), -(-states.shape[1] // 16) * 16), np.bool_)
    bits[:, : states.shape[1]] = states > 0
    return np.packbits(bits, 1, "little").view("<u2")


def from_words(words: NDArray, neurons: int) -> NDArray[np.int8]:
    bits = np.unpackbits(words.astype("<u2").view(np.uint8), -1, neurons, "little")
    return 2 * bits.view(np.int8) - 1


@dataclass(frozen=True, eq=False)
class Model(GraphModel):
    patterns: NDArray[np.int8]  # rows of +1 and -1
    power: int = POWER

    core = "memory"

    def __post_init__(self) -> None:
        shape = self.patterns.shape
        require(
            len(shape) == 2 and 0 < min(shape) <= max(shape) <= MOST,
            f"at most {MOST} patterns, of at most {MOST} values",
        )
        require((np.abs(self.patterns) == 1).all(), "binary patterns are +1 and -1")
        require(1 <= self.power <= MOST_POWER, f"the power is 1 to {MOST_POWER}")

    @property
    def neurons(self) -> int:
        return self.patterns.shape[1]

    @property
    def graph(self) -> Graph:
        return recall_graph(self.neurons, len(self.patterns))

    def loaded_weights(self) -> Weights:
        return {"patterns": to_words(self.patterns), "power": np.array(self.power, np.uint8)}
