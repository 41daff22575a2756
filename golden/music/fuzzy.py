"""The first-order Takagi-Sugeno network in floating point, as the learning rules see it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

LN2 = float(np.log(2))
TARGET = 4.0  # a squared error aims at plus or minus this, so that outputs read as log-odds


class Form(NamedTuple):
    """Two choices in which the core differs from what the paper prints."""

    minimum: bool = False  # "and" is the least of a rule's memberships, and not their product
    squared: bool = False  # the error is half the squared difference, and not cross-entropy


CORE, PRINTED = Form(), Form(minimum=True, squared=True)


class Rules(NamedTuple):
    """Rule j: if each x[i] is near centres[j, i], then y = biases[j] + weights[j] . x.

    A membership is 2^-(sharpness (x - centre))^2, so sharpness is one over its half width.
    """

    centres: NDArray
    sharpness: NDArray
    weights: NDArray
    biases: NDArray

    def _distances(self, x: NDArray) -> NDArray:
        """Minus log2 of every membership, as rows x rules x inputs."""
        return (self.sharpness * (x[:, None] - self.centres)) ** 2

    def costs(self, x: NDArray, form: Form = CORE) -> NDArray:
        """Minus log2 of each rule's strength, the "and" of its memberships."""
        if form.minimum:
            return self._distances(x).max(2)
        k2 = self.sharpness**2
        return x**2 @ k2.T - x @ (2 * k2 * self.centres).T + (k2 * self.centres**2).sum(1)

    def shares(self, x: NDArray, form: Form = CORE) -> NDArray:
        """The normalised strengths."""
        costs = self.costs(x, form)
        strengths = np.exp2(np.maximum(costs.min(1, keepdims=True) - costs, -40))
        return strengths / strengths.sum(1, keepdims=True)

    def consequents(self, x: NDArray) -> NDArray:
        return x @ self.weights.T + self.biases

    def __call__(self, x: NDArray, form: Form = CORE) -> NDArray:
        return (self.shares(x, form) * self.consequents(x)).sum(1)

    def gradient(self, x: NDArray, wanted: NDArray, form: Form = CORE) -> "Rules":
        """Of `error`, for every parameter."""
        shares, consequents = self.shares(x, form), self.consequents(x)
        y = (shares * consequents).sum(1, keepdims=True)
        slope = y - _target(wanted)[:, None] if form.squared else expit(y) - wanted[:, None]
        blame = shares * slope / len(x)  # on each consequent
        pull = -LN2 * blame * (consequents - y)  # on each cost
        if form.minimum:  # only a rule's weakest membership has any say
            weakest = self._distances(x).argmax(2)[..., None] == np.arange(x.shape[1])
            total, first, second = (
                np.einsum("nj,nji,ni->ji", pull, weakest, x**p) for p in range(3)
            )
        else:
            total, first, second = pull.sum(0)[:, None], pull.T @ x, pull.T @ x**2
        c, k = self.centres, self.sharpness
        return Rules(
            2 * k**2 * (c * total - first),
            2 * k * (second - 2 * c * first + c**2 * total),
            blame.T @ x,
            blame.sum(0),
        )


def _target(wanted: NDArray) -> NDArray:
    return TARGET * (2 * wanted - 1)


def error(y: NDArray, wanted: NDArray, form: Form = CORE) -> NDArray:
    """The mean along the last axis. `wanted` is 0 or 1; cross-entropy makes `y` its log-odds."""
    if form.squared:
        return ((y - _target(wanted)) ** 2).mean(-1) / 2
    return (np.logaddexp(0, y) - wanted * y).mean(-1)
