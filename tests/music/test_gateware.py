"""Every block of the Takagi-Sugeno core, and the whole of it, against golden under cocotb."""

from functools import cache

import numpy as np
import pytest

from pulsear.golden.music import network
from pulsear.hdl.music.inference import Inference
from pulsear.sim.bench import check
from tests.music.networks import random_network


@cache
def case():
    """Gentle and extreme networks; good records, then ones of any length with any bits."""
    rng = np.random.default_rng(0)
    sizes = (16, 23, 12, 300), (32, 31, 127, 32767), (1, 1, 127, 32767), (32, 2, 4, 9000)
    networks = [random_network(rng, *size) for size in sizes]
    table = network.table(networks)
    records = [
        networks[n].records(rng.normal(0, 2, (1, sizes[n][1])), n)[0]
        for n in rng.integers(4, size=80)
    ]
    noise = rng.integers(-32768, 32768, 1500).astype(np.int16)
    noise[rng.random(len(noise)) < np.linspace(0, 1.1, len(noise)) ** 0.2] &= ~network.RUN
    words = np.concatenate([*records, noise, [network.RUN + 1]]).astype(np.int16)
    return table.tobytes(), {"input": words, **network.Inference(table).trace(words)}


def test_the_stimulus_reaches_every_limit():
    cost, y, _ = network.SOFTMIN.unpack(case()[1]["rules"])
    strength = network.SOFTMIN.unpack(case()[1]["strengths"])[0]
    assert (cost.min(), cost.max(), y.min(), y.max()) == (0, 32767, 0, 32767)
    assert len(set(strength)) > 100


@pytest.mark.parametrize("name", ["rules", "strengths", "mean", "packets"])
def test_block(name):
    (image, traced), blocks = case(), Inference().blocks
    words = traced[["input", *blocks][list(blocks).index(name)]]
    check(blocks[name], words, traced[name], image if name == "rules" else b"")


def test_whole_core():
    image, traced = case()
    stages = dict(traced)
    check(Inference(), stages.pop("input"), stages, image)
