"""Untrained models and awkward sounds."""

from functools import cache

import numpy as np

from pulsear.golden.approach.model import Class, Model, weight_shapes
from pulsear.golden.approach.presets import PRESETS

CLASSES = tuple(Class(s, m) for s in ("a", "b") for m in ("approaching", "receding", "steady"))


def random_model(params, seed=0, spread=40):
    rng = np.random.default_rng(seed)
    design = params.design()

    def draw(name, shape):
        if name == "labels":
            return rng.integers(0, len(CLASSES) + 1, shape)
        if name.endswith(".rate"):
            return rng.integers(1, 128, shape)
        return rng.integers(-spread, spread, shape)

    shapes = weight_shapes(design)
    weights = {name: draw(name, shape).astype(np.int8) for name, shape in shapes.items()}
    if "readout.weights" in weights:  # keeps the gate open
        weights["readout.weights"][0], weights["readout.bias"][0] = 0, 1
    return Model(params, design, CLASSES, weights)


@cache
def untrained(preset):
    return random_model(PRESETS[preset])


def rough_sound(samples, seed=0):
    """Full-scale noise, DC at both ends, square waves, silence and quiet noise, in turn."""
    rng = np.random.default_rng(seed)
    n = -(-samples // 8)
    time = np.arange(n)
    parts = [
        rng.integers(-32768, 32768, n),
        np.full(n, 32767),
        np.full(n, -32768),
        np.where(time // 23 % 2, 32767, -32768),
        np.where(time % 2, 32767, -32768),
        np.zeros(n),
        rng.integers(-3, 4, n),
        rng.normal(0, 1, n) * np.geomspace(1, 6000, n),
    ]
    return np.concatenate(parts)[:samples].astype(np.int16)
