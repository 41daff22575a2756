"""From gradients to changes of the weights."""

from collections.abc import Sequence

import numpy as np

from pulsear.host.approach.training.gradients import F
from pulsear.host.approach.training.network import Array, Hidden, ReadOut

DECAY = 0.08  # of the hidden weights, for a learning rate of 1
DORMANT = 0.02  # the share of steps on which a unit must fire, or its bias is raised
WAKING = 0.5  # by how much, for a learning rate of 1


class Adam:
    """Each value moves by its recent gradient over that gradient's usual size (Kingma and Ba)."""

    def __init__(self, like: Array) -> None:
        self.mean, self.square, self.count = np.zeros_like(like), np.zeros_like(like), 0

    def __call__(self, grad: Array) -> Array:
        self.count += 1
        self.mean += max(0.1, 1 / self.count) * (grad - self.mean)
        self.square += max(0.01, 1 / self.count) * (grad * grad - self.square)
        return np.divide(self.mean, np.sqrt(self.square) + F(1e-12), dtype=F)


class Soap:
    """Adam for a matrix, along the axes in which its gradients are unrelated (Vyas et al., 2024).

    Pulses are never negative, and neighbours fire together. Plain Adam spends its steps
    on what they all have in common, and is slow to learn from their differences.
    """

    REFRESH = 20  # updates between two searches for the axes

    def __init__(self, like: Array) -> None:
        self.mean, self.square, self.count = np.zeros_like(like), np.zeros_like(like), 0
        self.row_products, self.column_products = (np.zeros((n, n), F) for n in like.shape)
        self.row_axes, self.column_axes = (np.eye(n, dtype=F) for n in like.shape)

    def _find_axes(self) -> None:
        rows, columns = (np.linalg.eigh(p)[1] for p in (self.row_products, self.column_products))
        # Each new axis takes its usual size from the old ones that it is made of.
        self.square = np.square(rows.T @ self.row_axes) @ self.square
        self.square = self.square @ np.square(self.column_axes.T @ columns)
        self.row_axes, self.column_axes = rows, columns

    def _turned(self, matrix: Array) -> Array:
        return self.row_axes.T @ matrix @ self.column_axes

    def __call__(self, grad: Array) -> Array:
        self.count += 1
        quick, slow = max(0.07, 1 / self.count), max(0.01, 1 / self.count)
        grad = grad * F(1e3)  # the step does not depend on this, but tiny squares would be denormal
        self.mean += quick * (grad - self.mean)
        self.row_products += slow * (grad @ grad.T - self.row_products)
        self.column_products += slow * (grad.T @ grad - self.column_products)
        if self.count < self.REFRESH or self.count % self.REFRESH == 0:
            self._find_axes()
        self.square += slow * (np.square(self._turned(grad)) - self.square)
        # Along an axis that has no gradient there is only rounding, and that must stay small.
        size = np.sqrt(self.square) + 1e-4 * np.sqrt(self.square.mean()) + F(1e-12)
        return self.row_axes @ (self._turned(self.mean) / size) @ self.column_axes.T


class LayerSteps:
    """A layer's weights and biases move as one matrix, with a row for each unit."""

    def __init__(self, layer: Hidden | ReadOut) -> None:
        self.layer = layer
        self.joined = [*(name for name, value in layer.values.items() if value.ndim == 2), "bias"]
        self.soap = Soap(self._matrix(layer.values))
        self.others = {name: Adam(v) for name, v in layer.values.items() if name not in self.joined}

    def _matrix(self, arrays: dict[str, Array]) -> Array:
        return np.column_stack([arrays[name] for name in self.joined]).astype(F)

    def move(self, scale: float, rate: float) -> None:
        """`scale` is for the gradients."""
        layer, values = self.layer, self.layer.values
        change = rate * self.soap(self._matrix(layer.grads) * F(scale))
        edges = np.cumsum([values[name].shape[1] for name in self.joined[:-1]])
        *of_weights, of_bias = np.split(change, edges, 1)
        for name, part in zip(self.joined[:-1], of_weights, strict=True):
            if isinstance(layer, Hidden):
                values[name] -= part + rate * DECAY * values[name]
            else:
                values[name] -= part * layer.free
        values["bias"] -= of_bias[:, 0]
        for name, rule in self.others.items():
            values[name] -= rate * rule(scale * layer.grads[name])
        if isinstance(layer, Hidden):  # a unit that never fires learns nothing, and is lost
            values["bias"] += F(rate * WAKING) * (layer.firing_by_unit() < DORMANT)
        layer.constrain()


class Optimiser:
    def __init__(self, hidden: Sequence[Hidden], others: Sequence[ReadOut], rate: float) -> None:
        self.layers: list[Hidden | ReadOut] = [*hidden, *others]
        self.rate = rate
        self._forget()

    def _forget(self) -> None:
        self.usual, self.steps = 0.0, [LayerSteps(layer) for layer in self.layers]

    def return_to(self, values: Sequence[dict[str, Array]]) -> None:
        """Give each of the `layers` these values, and forget the way that they were going."""
        for layer, its_values in zip(self.layers, values, strict=True):
            layer.values = its_values
        self._forget()

    def step(self, share: float) -> None:
        """Move by this `share` of the learning rate. A gradient far above the usual is cut down."""
        grads = [grad for layer in self.layers for grad in layer.grads.values() if grad.ndim == 2]
        size = sum(float(np.vdot(grad, grad)) for grad in grads) ** 0.5 + 1e-12
        if not np.isfinite(size):  # it would spoil every weight, and `Soap` could find no axes
            return
        self.usual = 0.98 * self.usual + 0.02 * min(size, 2 * self.usual) or size
        for steps in self.steps:
            steps.move(min(1, 1.5 * self.usual / size), share * self.rate)
