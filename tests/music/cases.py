"""Four networks, and records that reach every stream and branch of the music core."""

from dataclasses import dataclass

import numpy as np

from pulsear.golden.model import GraphModel
from pulsear.golden.music import network
from tests.music.networks import random_network


@dataclass
class AnyNetworks(GraphModel):
    """The core runs networks of any size, and a real model has only those of its features."""

    networks: list
    core = "music"
    graph = network.GRAPH

    def loaded_weights(self):
        return network.table(self.networks)


def case():
    """Gentle and extreme networks; good records, then ones of any length with any bits."""
    rng = np.random.default_rng(0)
    sizes = (16, 23, 12, 300), (32, 31, 127, 32767), (1, 1, 127, 32767), (32, 2, 4, 9000)
    networks = [random_network(rng, *size) for size in sizes]
    records = [
        networks[n].records(rng.normal(0, 2, (1, sizes[n][1])), n)[0]
        for n in rng.integers(4, size=80)
    ]
    noise = rng.integers(-32768, 32768, 1500).astype(np.int16)
    noise[rng.random(len(noise)) < np.linspace(0, 1.1, len(noise)) ** 0.2] &= ~network.RUN
    words = np.concatenate([*records, noise, [network.RUN + 1]]).astype(np.int16)
    return AnyNetworks(networks), words
