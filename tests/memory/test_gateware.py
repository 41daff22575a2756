"""Every block of the memory's core, and the whole of it, against golden under cocotb."""

from functools import cache

import numpy as np
import pytest

from pulsear.golden.memory import recall
from pulsear.golden.memory.rules import STEPS
from pulsear.hdl.memory.recall import Recall
from pulsear.sim.bench import check


@cache
def case(neurons=100, count=100, power=recall.POWER):
    """Damaged patterns, a negative, noise, and a pattern stored twice, which never settles."""
    rng = np.random.default_rng(0)
    patterns = rng.choice(np.int8([-1, 1]), (count, neurons))
    patterns[-1] = patterns[0]
    cues = patterns[np.arange(6) % count] * rng.choice([-1, 1], (6, neurons), p=[0.3, 0.7])
    model = recall.Model(patterns, power)
    noise = rng.integers(1 << 16, size=(3, model.design.words))
    words = np.vstack([recall.to_words(np.vstack([cues, -patterns[:1]])), noise]).astype(np.int16)
    return model, words, recall.Recall(model).trace(words)


@pytest.mark.parametrize("name", ["overlaps", "costs", "pulls", "states"])
def test_block(name):
    model, cues, traced = case()
    blocks, image, states = Recall(model.design).blocks, model.image(), traced["states"]
    again = states[:, 0] >= recall.AGAIN
    fed = np.roll(states, 1, 0)
    fed[~np.roll(again, 1)] = cues.view(np.uint16)
    words = {
        "overlaps": fed,
        "costs": traced["overlaps"],
        "pulls": traced["costs"],
        "states": traced["pulls"],
    }
    loads = {"overlaps": image[1:], "costs": image[:1], "states": image[1:]}
    check(blocks[name], words[name], traced[name], loads.get(name, b""))


@pytest.mark.parametrize("size", [(100, 100, recall.POWER), (16, 8, recall.MOST_POWER)])
def test_whole_core(size):
    model, cues, traced = case(*size)
    assert len(traced["states"]) > STEPS
    check(Recall(model.design), cues, traced, model.image())


def test_every_pattern_pulling_at_once():
    patterns = np.tile(np.int8([1, -1, -1, 1]), (8, 4))
    patterns[range(8), range(8)] *= -1  # each is one neuron from the cue
    model = recall.Model(patterns)
    cue = recall.to_words(np.tile([1, -1, -1, 1], (1, 4))).astype(np.int16)
    traced = recall.Recall(model).trace(cue)
    assert model.design.softmin.unpack(traced["pulls"])[0].all()
    check(Recall(model.design), cue, traced, model.image(), "flat_out")
