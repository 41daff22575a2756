"""The first-order Takagi-Sugeno network in floating point, as the learning rules see it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

LN2 = float(np.log(2))


class Rules(NamedTuple):
    """Rule j: if each x[i] is near centres[j, i], then y = biases[j] + weights[j] . x.

    A membership is 2^-(sharpness (x - centre))^2, so sharpness is one over its half width.
    """

    centres: NDArray
    sharpness: NDArray
    weights: NDArray
    biases: NDArray

    def costs(self, x: NDArray) -> NDArray:
        """Minus log2 of each rule's strength, the product of its memberships."""
        k2 = self.sharpness**2
        return x**2 @ k2.T - x @ (2 * k2 * self.centres).T + (k2 * self.centres**2).sum(1)

    def shares(self, x: NDArray) -> NDArray:
        """The normalised strengths."""
        costs = self.costs(x)
        strengths = np.exp2(np.maximum(costs.min(1, keepdims=True) - costs, -40))
        return strengths / strengths.sum(1, keepdims=True)

    def consequents(self, x: NDArray) -> NDArray:
        return x @ self.weights.T + self.biases

    def __call__(self, x: NDArray) -> NDArray:
        return (self.shares(x) * self.consequents(x)).sum(1)

    def gradient(self, x: NDArray, wanted: NDArray) -> "Rules":
        """Of `error`, for every parameter."""
        shares, consequents = self.shares(x), self.consequents(x)
        y = (shares * consequents).sum(1, keepdims=True)
        blame = shares * (expit(y) - wanted[:, None]) / len(x)  # on each consequent
        pull = -LN2 * blame * (consequents - y)  # on each cost
        total, first, second = pull.sum(0)[:, None], pull.T @ x, pull.T @ x**2
        c, k = self.centres, self.sharpness
        return Rules(
            2 * k**2 * (c * total - first),
            2 * k * (second - 2 * c * first + c**2 * total),
            blame.T @ x,
            blame.sum(0),
        )


def error(y: NDArray, wanted: NDArray) -> NDArray:
    """Cross-entropy along the last axis, which makes the output a log-odds."""
    return (np.logaddexp(0, y) - wanted * y).mean(-1)
