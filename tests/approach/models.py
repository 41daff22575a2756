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
    return random_model((PRESETS | SMALL)[preset])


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


# Both engines at sizes where a few thousand samples go round every ring and counter many times.
SMALL = {
    "sparse": PRESETS["paper"].changed(
        {
            "bank.channels": 3,
            "bank.high": 800,
            "lso.delay": [0, 0.003],
            "lso.tau": 0.002,
            "conp.neurons": 5,
            "conp.tau": 0.002,
            "conp.gate": 20,
            "conp.refractory": 0.0004,
            "events.tick": 0.001,
            "events.start": 0.002,
            "events.stop": 0.003,
        }
    ),
    "dense": PRESETS["paper"].changed(
        {
            "decimator.factor": 3,
            "bank.channels": 5,
            "bank.low": 2500,
            "bank.high": 6000,
            "pulses.step": 10,
            "pulses.bits": 12,
            "lso.delay": [0, 0.002, 0.007],
            "lso.tau": [0, 0.002, 0.004],
            "lso.compare": [[0, 1, 0], [1, 2, 0], [0, 0, 1]],
            "lso.side": 32,
            "lso.inner": 1,
            "network.layers": [
                {"units": 3, "span": 3, "stride": 2, "recurrent": True},
                {"units": 6, "recurrent": True},
            ],
            "conp.neurons": 4,
            "conp.tau": 0.001,
            "conp.gate": 0,
            "conp.beta": 0,
            "conp.control": 30,
            "conp.refractory": 0.0003,
            "conp.rounds": 8,
            "events.tick": 0.001,
            "events.start": 0.002,
            "events.stop": 0.004,
        }
    ),
}
SMALL["learning"] = SMALL["sparse"].changed({"learning.on_device": True, "learning.alpha": 1e-4})
