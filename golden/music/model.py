"""A music model: the networks that one core holds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.graph import Graph
from pulsear.golden.model import GraphModel
from pulsear.golden.music import kind, network, onsets, pitch
from pulsear.golden.music.network import RUN, Network
from pulsear.golden.params import require
from pulsear.golden.stage import Weights

# The inputs of each network, in the order of their numbers. "entropy" is the paper's `kind`.
INPUTS = {"kind": kind.FEATURES, "pitch": pitch.FEATURES, "onset": onsets.FEATURES, "entropy": 2}
# A model may have a fifth network, which shares the number and the features of `kind`.
OTHER = "other"


@dataclass(frozen=True, eq=False)
class Model(GraphModel):
    networks: Mapping[str, Network]

    core = "music"

    def __post_init__(self) -> None:
        found = {name: each.mean.size for name, each in self.networks.items()}
        known = INPUTS, INPUTS | {OTHER: kind.FEATURES}, INPUTS | {"kind": kind.FIRST_FEATURES}
        require(found in known, "its networks do not take this version's features")
        self.loaded_weights()  # which checks that `kind` and `other` fit in one network

    @property
    def graph(self) -> Graph:
        return network.GRAPH

    def loaded_weights(self) -> Weights:
        held = {name: self.networks[name] for name in INPUTS}
        if OTHER in self.networks:
            held["kind"] = network.either(held["kind"], self.networks[OTHER])
        return network.table(list(held.values()))

    def records(self, name: str, features: NDArray) -> NDArray:
        """The core's input that asks a network about each row of features."""
        asked, shared = self.networks[name], name in ("kind", OTHER)
        number = list(INPUTS).index("kind" if shared else name)
        records = asked.records(features.reshape(-1, asked.mean.size), number)
        if shared and OTHER in self.networks:
            return np.insert(records, -1, network.CHOICES[name == OTHER] % RUN, axis=1)
        return records

    def kind_features(self, rows: NDArray) -> dict[str, NDArray]:
        """What `kind`, and `other` if the model has it, each take from rows of `kind.features`."""
        names = (name for name in ("kind", OTHER) if name in self.networks)
        return {name: rows[:, : self.networks[name].mean.size] for name in names}
