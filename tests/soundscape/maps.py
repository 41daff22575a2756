"""Untrained maps, and vectors that work them hard."""

import numpy as np

from pulsear.golden.soundscape import habituation
from pulsear.golden.soundscape.features import SIZE
from pulsear.golden.soundscape.model import Model, Params
from pulsear.golden.soundscape.som import Thresholds

SMALL = {"map.rows": 4, "map.columns": 4, "legion.steps": 45, "legion.eps": 0.1}
THRESHOLDS = Thresholds(start=SIZE * 30**2, stop=SIZE * 12**2, rare=SIZE * 30**2)


def untrained(settings=SMALL, seed=0):
    """Weights that change slowly over the map, so that a vector stimulates a region of it."""
    params, rng = Params().changed(settings), np.random.default_rng(seed)
    places = params.map.grid.places()
    weights = rng.integers(-100, 100, SIZE) + places @ rng.normal(0, 3, (2, SIZE))
    weights = weights.clip(-128, 127).astype(np.int8)
    weights[-1] = -128
    plain = habituation.Habituation(
        np.zeros(SIZE, np.int16),
        np.zeros((0, SIZE), np.int16),
        np.zeros(0, np.int16),
        np.array(1024, np.int32),
    )
    return Model(params, params.design(), range(28), THRESHOLDS, plain, weights)


def rough_vectors(model, seed=0):
    """Below, between and above the thresholds in turn; then a node itself, and the extremes."""
    rng = np.random.default_rng(seed)
    spreads = np.array([20, 18, 20, 45, 20, 20, 6, 20, 40, 38, 16, 15])
    near = model.weights[rng.integers(model.grid.nodes - 1, size=len(spreads))]
    noisy = near + rng.normal(0, 1, near.shape) * spreads[:, None]
    ends = np.full((3, SIZE), [[-128], [127], [127]])
    return np.concatenate([noisy.clip(-128, 127), ends, noisy[:2].clip(-128, 127)]).astype(np.int8)
