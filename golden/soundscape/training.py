"""Making a map by the batch form of Kohonen's rule, updating one, and setting its thresholds."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from pulsear.golden.chain import in_blocks
from pulsear.golden.kernel import kernel
from pulsear.golden.params import require
from pulsear.golden.soundscape import habituation, som
from pulsear.golden.soundscape.grid import Grid
from pulsear.golden.soundscape.model import Model, Params

EPOCHS = 24
FIRST_SAMPLE = 1024  # vectors in the first epoch; the last has them all
ROWS = 2048  # at a time, to stay in the cache
FOLDS = 6
STRETCHES = 4  # of time in each fold: long enough to be news, and spread over the day
SHORTEST_STRETCH = 10  # seconds
# A sound lasts. So the seconds beside a stretch are kept from its map too, or they give it away.
GUARD = 5
FOLD_SAMPLE = 6000
LEAST_SECONDS = 2
START_QUANTILE, STOP_QUANTILE = 0.75, 0.25  # T1 and T2, among the held-out distances
# A second is rare if it is in the tail of those distances, which bounds false flags, and so many
# times their median, so that a steady place has none. The aim is 2% of new seconds; the tail is
# thinner than that, since the final map leaves it out and so is a little further from its like.
RARE_QUANTILE, OVER_MEDIAN = 0.985, 2
LEAST_RARE = 4 * som.SIZE  # two steps of every byte: anything less is rounding


@kernel
def _gather(vectors: NDArray, units: NDArray, sums: NDArray) -> None:
    for t in range(len(units)):
        row, x = sums[units[t]], vectors[t]
        for k in range(len(x)):
            row[k] += x[k]


def organise(vectors: NDArray[np.int8], grid: Grid, radius: float, rng: Generator) -> NDArray:
    """Each epoch moves a node to the mean of the vectors, weighted by their best units' spacing.

    The neighbourhood shrinks to `radius`. While it is wide the means are over many nodes' vectors,
    so a small sample is enough, and most epochs cost little.
    """
    count, spacing = len(vectors), grid.spacing()
    weights = vectors[rng.integers(count, size=grid.nodes)].astype(np.float32)
    radii = np.geomspace(max(grid.rows, grid.columns) / 3, radius, EPOCHS - 3).tolist()
    growth = np.linspace(0, 1, EPOCHS) ** 2
    sizes = np.rint(count * (min(count, FIRST_SAMPLE) / count) ** (1 - growth)).astype(int)
    for width, size in zip(radii + [radius] * 3, sizes, strict=True):
        sample = np.sort(rng.choice(count, size, replace=False))
        sums, hits = np.zeros(weights.shape, np.int32), np.zeros(grid.nodes)
        half_lengths = np.square(weights).sum(axis=1) / 2
        for at in range(0, size, ROWS):
            block = vectors[sample[at : at + ROWS]]
            units = (block.astype(np.float32) @ weights.T - half_lengths).argmax(axis=1)
            _gather(block, units, sums)
            hits += np.bincount(units, minlength=grid.nodes)
        pull = som.neighbourhood(spacing, width) + 1e-30  # no node is left with nothing
        weights = (pull @ sums / (pull @ hits)[:, None]).astype(np.float32)
    return np.rint(weights).astype(np.int8)


class Fitted(NamedTuple):
    habituation: habituation.Habituation
    weights: NDArray[np.int8]

    def vectors(self, features: NDArray[np.int16]) -> NDArray[np.int8]:
        return in_blocks(self.habituation, features, ROWS)

    def least(self, features: NDArray[np.int16]) -> NDArray[np.int32]:
        return least_squared(self.vectors(features), self.weights)


def least_squared(vectors: NDArray[np.int8], weights: NDArray[np.int8]) -> NDArray[np.int32]:
    """Each vector's squared distance from its best unit."""
    return in_blocks(lambda x: som.squared_distances(x, weights).min(axis=1), vectors, ROWS)


def _thinned(rows: NDArray, most: int) -> NDArray:
    return rows[:: -(-len(rows) // most)]


def _fit(features: NDArray, rows: NDArray, params: Params, rng: Generator) -> Fitted:
    usual = habituation.fit(features[_thinned(rows, FOLD_SAMPLE)], params.map.habituation)
    vectors = in_blocks(usual, features, ROWS)[rows]
    return Fitted(usual, organise(vectors, params.map.grid, params.map.radius, rng))


def held_out(features: NDArray[np.int16], params: Params, rng: Generator) -> NDArray[np.int32]:
    """Each second's squared distance from a map that was not trained on its stretch of time."""
    folds = min(FOLDS, len(features))
    stretches = min(FOLDS * STRETCHES, max(folds, len(features) // SHORTEST_STRETCH))
    fold = np.arange(len(features)) * stretches // len(features) % folds
    squared = np.empty(len(features), np.int32)
    guard = min(GUARD, len(features) // (2 * stretches))
    for k in range(folds):
        near = maximum_filter1d(fold == k, 2 * guard + 1)
        others = features[_thinned(np.flatnonzero(~near), FOLD_SAMPLE)]
        fitted = _fit(others, np.arange(len(others)), params, rng)
        squared[fold == k] = fitted.least(features[fold == k])
    return squared


def rare_threshold(squared: NDArray[np.int32]) -> int:
    tail, median = np.quantile(np.sqrt(squared), [RARE_QUANTILE, 0.5])
    return int(np.clip(max(tail, OVER_MEDIAN * median) ** 2, LEAST_RARE, som.BEST - 1))


def train(features: NDArray[np.int16], params: Params, bands: range, seed: int = 0) -> Model:
    """A map of what is usual in `features`, which are in order of time.

    The rare seconds are left out of it, or each would earn a node and be found usual.
    """
    require(len(features) >= LEAST_SECONDS, f"a map needs at least {LEAST_SECONDS} s of sound")
    rng = np.random.default_rng(seed)
    squared = held_out(features, params, rng)
    rare = rare_threshold(squared)
    usual, weights = _fit(features, np.flatnonzero(squared <= rare), params, rng)
    start, stop = np.quantile(squared, [START_QUANTILE, STOP_QUANTILE]).astype(int).tolist()
    thresholds = som.Thresholds(start=start, stop=stop, rare=rare)
    return Model(params, params.design(), bands, thresholds, usual, weights)


def update(model: Model, blocks: Iterable[NDArray[np.int16]], count: int) -> Model:
    """Dynamic learning over `count` seconds of features.

    The place may be livelier than the old one, so the threshold of rarity is found again, and
    raised if need be. For that the second half is scored, a stretch at a time, before it is learnt.
    """
    learner = som.Som(model.design.som, model.thresholds, model.weights)
    stretch, stride = -(-count // (2 * FOLDS)), -(-count // (2 * FOLD_SAMPLE))
    before, scores, at = model.weights, [], 0
    for block in blocks:
        vectors = model.habituation(block)
        for part in np.split(vectors, range(-at % stretch, len(vectors), stretch)):
            if at % stretch == 0:
                before = learner.weights.copy()
            if len(scored := part[max(count // 2 - at, -at % stride) :: stride]):
                scores.append(least_squared(scored, before))
            learner(part)
            at += len(part)
    rare = max(model.thresholds.rare, rare_threshold(np.concatenate(scores)))
    return replace(model, weights=learner.weights).rare_above(rare)
