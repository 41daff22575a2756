"""A music model: the networks that one core holds."""

from collections.abc import Mapping
from dataclasses import dataclass

from numpy.typing import NDArray

from pulsear.golden.graph import Graph
from pulsear.golden.model import GraphModel
from pulsear.golden.music import kind, network, onsets, pitch
from pulsear.golden.music.network import Network
from pulsear.golden.params import require
from pulsear.golden.stage import Weights

# The inputs of each network, in the order of their numbers. "entropy" is the paper's `kind`.
INPUTS = {"kind": kind.FEATURES, "pitch": pitch.FEATURES, "onset": onsets.FEATURES, "entropy": 2}


@dataclass(frozen=True, eq=False)
class Model(GraphModel):
    networks: Mapping[str, Network]

    core = "music"

    def __post_init__(self) -> None:
        found = {name: each.mean.size for name, each in self.networks.items()}
        require(found == INPUTS, "its networks do not take this version's features")

    @property
    def graph(self) -> Graph:
        return network.GRAPH

    def loaded_weights(self) -> Weights:
        return network.table([self.networks[name] for name in INPUTS])

    def records(self, name: str, features: NDArray) -> NDArray:
        """The core's input that asks a network about each row of features."""
        rows = features.reshape(-1, INPUTS[name])
        return self.networks[name].records(rows, list(INPUTS).index(name))
