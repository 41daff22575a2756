"""The experiments of Oldoni et al.: two places, dynamic learning from one to the other, LEGION."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.golden.soundscape import legion, som, training
from pulsear.golden.soundscape.features import Features
from pulsear.golden.soundscape.grid import Grid
from pulsear.golden.soundscape.model import Model, Params
from pulsear.host.soundscape import scenes

UNSEEN_S = 3600
STRETCH_S = 30  # of a recording; every fourth is kept unseen
SETTLING_STEPS, WATCHED_STEPS = 6000, 3000


class Place(NamedTuple):
    """Features."""

    seen: NDArray[np.int16]
    unseen: NDArray[np.int16]


def _hours(rows: NDArray) -> list[NDArray]:
    return np.split(rows, range(3600, len(rows), 3600))


def synthetic(params: Params, seconds: int, rng: Generator) -> tuple[Place, Place]:
    """The park and the street. The unseen hour is generated apart from the rest."""

    def features(levels: NDArray) -> NDArray[np.int16]:
        return np.concatenate(list(map(Features(params.features), _hours(levels))))

    park, street = (
        Place(features(scene(rng, seconds)), features(scene(rng, UNSEEN_S)))
        for scene in (scenes.park, scenes.traffic)
    )
    return park, street


def split(features: NDArray[np.int16], name: str) -> Place:
    unseen = np.arange(len(features)) // STRETCH_S % 4 == 2
    require(len(features) >= 4 * STRETCH_S, f"{name}: at least {4 * STRETCH_S} s are needed")
    return Place(features[~unseen], features[unseen][:UNSEEN_S])


class Maps(NamedTuple):
    park: Model
    traffic: Model
    adapted: Model  # the park's, after dynamic learning in traffic


def adapted(model: Model, place: Place) -> Model:
    return training.update(model, _hours(place.seen), len(place.seen))


def maps(park: Place, traffic: Place, params: Params, span: range, seed: int) -> Maps:
    first, second = (training.train(place.seen, params, span, seed) for place in (park, traffic))
    return Maps(first, second, adapted(first, traffic))


def distances(model: Model, features: NDArray[np.int16]) -> NDArray[np.float64]:
    """(seconds, nodes)."""
    return som.distance(som.squared_distances(model.habituation(features), model.weights))


def mean_distance(model: Model, place: Place) -> float:
    """Of the unseen seconds from their best units."""
    return float(distances(model, place.unseen).min(axis=1).mean())


def regions(grid: Grid, count: int, rng: Generator) -> NDArray[np.bool_]:
    """(count, nodes): random patches of 1 to 31 nodes, none touching another."""
    spacing = grid.spacing()
    for _ in range(10_000):
        sizes = rng.choice([0, 1, 1, 3, 4, 7], (count, 1))
        patches = spacing[rng.choice(grid.nodes, count)] <= sizes
        if ((patches @ (spacing <= 1) @ patches.T) == np.eye(count)).all():
            return patches
    raise InputError(f"the map is too small for {count} separate regions")


class Segregation(NamedTuple):
    synchrony: float  # of the steps when a region has a node active, the share when all are
    alone: float  # of the steps when any region is active, the share when only one is
    found: bool  # whether `legion.groups` gives exactly the regions


def segregation(design: legion.LegionDesign, patches: NDArray[np.bool_]) -> Segregation:
    """From rest, so all the regions start in step and have to be driven apart."""
    stimulus = patches.max(axis=0)
    active = legion.Legion(design).run(stimulus, SETTLING_STEPS + WATCHED_STEPS)[SETTLING_STEPS:]
    counts = active.astype(np.float32) @ patches.T
    some, every = counts > 0, counts == patches.sum(axis=1)
    labels = legion.groups(design, stimulus)
    exact = all(np.array_equal(labels == labels[patch][0], patch) for patch in patches)
    return Segregation(
        float(np.min(every.sum(axis=0) / np.maximum(some.sum(axis=0), 1))),
        float((some.sum(axis=1) == 1).sum() / max(some.any(axis=1).sum(), 1)),
        exact,
    )
