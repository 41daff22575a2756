"""Fitting rules to standardised inputs: the paper's way, and a quicker one for large networks."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.golden.music.fuzzy import CORE, Form, Rules, error
from pulsear.golden.music.network import REACH

POPULATION, ELITE = 60, 2
PAPER_ROWS = 3000  # the genetic algorithm scores its whole population on each of them
BATCH = 512


def k_means(x: NDArray, count: int, rng: Generator, rounds: int = 15) -> NDArray:
    """Lloyd's algorithm. A centre that wins nothing stays where it is."""
    centres = x[rng.choice(len(x), count, replace=len(x) < count)]
    for _ in range(rounds):
        owner = nearest(centres, x)
        for n in np.unique(owner):
            centres[n] = x[owner == n].mean(0)
    return centres


def nearest(centres: NDArray, x: NDArray) -> NDArray[np.intp]:
    return ((centres**2).sum(1) - 2 * x @ centres.T).argmin(1)


def _first_rules(x: NDArray, count: int, rng: Generator) -> Rules:
    centres = k_means(x[rng.permutation(len(x))[:PAPER_ROWS]], count, rng)
    sharpness = np.full_like(centres, 1.5 / np.sqrt(x.shape[1]))
    return Rules(centres, sharpness, np.zeros_like(centres), np.zeros(count, x.dtype))


def _in_reach(rules: Rules) -> Rules:
    """Within what the fixed-point network can hold."""
    return rules._replace(
        centres=rules.centres.clip(-REACH, REACH), sharpness=rules.sharpness.clip(0, REACH)
    )


def evolve(
    cost: Callable[[NDArray], NDArray], start: NDArray, generations: int, rng: Generator
) -> NDArray:
    """The real-coded genetic algorithm: tournaments, blend crossover, Gaussian mutation, elitism.

    `cost` scores rows of genes. The result is never worse than `start`.
    """
    genes = start + rng.normal(0, 0.5, (POPULATION, len(start)))
    genes[0] = start
    for generation in range(generations):
        genes = genes[np.argsort(cost(genes), kind="stable")]
        mothers, fathers = genes[rng.integers(POPULATION, size=(3, 2, POPULATION)).min(0)]
        children = mothers + rng.uniform(-0.4, 1.4, genes.shape) * (fathers - mothers)
        mutated = rng.random(genes.shape) < max(0.05, 1 / len(start))
        children += mutated * rng.normal(0, 0.5 * (1 - generation / generations), genes.shape)
        genes[ELITE:] = children[ELITE:]
    return genes[cost(genes).argmin()]


def evolve_consequents(
    rules: Rules, x: NDArray, wanted: NDArray, generations: int, rng: Generator, form: Form = CORE
) -> Rules:
    inputs = np.column_stack([x, np.ones(len(x), x.dtype)])
    terms = (rules.shares(x, form)[:, :, None] * inputs[:, None]).reshape(len(x), -1)

    def cost(genes: NDArray) -> NDArray:  # the small penalty keeps separable data from diverging
        return error(genes.astype(x.dtype) @ terms.T, wanted, form) + 1e-4 * (genes**2).sum(1)

    start = np.column_stack([rules.weights, rules.biases])
    best = evolve(cost, start.ravel(), generations, rng).reshape(start.shape).astype(x.dtype)
    return rules._replace(weights=best[:, :-1], biases=best[:, -1])


def tune_memberships(
    rules: Rules, x: NDArray, wanted: NDArray, steps: int, form: Form = CORE
) -> Rules:
    """Descent with momentum. The rate grows while the error falls; a bad step is undone."""
    rate, least = 0.1, error(rules(x, form), wanted, form)
    velocity = np.zeros((2, *rules.centres.shape), x.dtype)
    for _ in range(steps):
        velocity = 0.9 * velocity - rate * np.stack(rules.gradient(x, wanted, form)[:2])
        centres, sharpness = np.stack(rules[:2]) + velocity
        moved = _in_reach(rules._replace(centres=centres, sharpness=sharpness))
        if (found := error(moved(x, form), wanted, form)) < least:
            rules, least, rate = moved, found, rate * 1.05
        else:
            velocity, rate = 0 * velocity, rate * 0.7
    return rules


def fit_genetic(
    x: NDArray, wanted: NDArray, count: int, rng: Generator, form: Form = CORE
) -> Rules:
    """The paper's rules, in turn: evolve the consequents, then tune the memberships."""
    rows = rng.permutation(len(x))[:PAPER_ROWS]
    x, wanted, rules = x[rows], wanted[rows], _first_rules(x, count, rng)
    for _ in range(2):
        rules = evolve_consequents(rules, x, wanted, 200, rng, form)
        rules = tune_memberships(rules, x, wanted, 40, form)
    return rules


def fit_gradient(
    x: NDArray, wanted: NDArray, count: int, rng: Generator, steps: int, decay: float
) -> Rules:
    """Adam on every parameter at once. `decay` pulls the consequents' weights towards zero."""
    rules = _first_rules(x, count, rng)
    means, squares = ([np.zeros_like(part) for part in rules] for _ in range(2))
    for step in range(1, steps + 1):
        rows = rng.integers(len(x), size=BATCH)
        slopes = rules.gradient(x[rows], wanted[rows])
        slopes = slopes._replace(weights=slopes.weights + decay * rules.weights)
        rate = 0.02 * (1 - step / steps) * (1 - 0.99**step) ** 0.5
        for part, slope, mean, square in zip(rules, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            part -= rate * mean / (np.sqrt(square) + 1e-8)
        rules = _in_reach(rules)
    return rules
