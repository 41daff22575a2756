"""Golden's layers as training holds them: in floats, which are rounded for every pass.

Pulses and their gradients are (steps * lanes, neurons).
"""

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach.conp import MOST_DRIVE
from pulsear.golden.approach.layers import READOUT, UNIT
from pulsear.golden.approach.model import LOGIT, MOST_BIAS
from pulsear.golden.engine import layers as engine
from pulsear.golden.engine.design import EngineDesign
from pulsear.golden.engine.layers import INPUT, ONE
from pulsear.golden.stage import Weights
from pulsear.host.approach.training import gradients
from pulsear.host.approach.training.gradients import F

Array = NDArray[np.float32]
BIAS = 6 * UNIT  # the integer for a bias of 1, which makes it learn about as fast as the weights
LEAK = 0.25  # a leak's value is this times its logarithm, for the same reason
SLOWEST = 1 / 128  # the least share that a current or a potential loses on a step


def _leak(decay: NDArray) -> Array:
    return (LEAK * np.log(np.maximum(1 - decay / ONE, 1 / ONE))).astype(F)


def _decay(leak: Array) -> Array:
    return ONE - np.rint(ONE * np.exp(leak / LEAK))


class Hidden:
    """One layer. Its `values` learn, and `backward` leaves their gradients in `grads`."""

    def __init__(self, design: EngineDesign, layer: engine.Layer, weights: Weights) -> None:
        self.layer, self.places, self.finer = layer, layer.places[0], 1 << layer.drive_shift
        self.synapses = [each for each in layer.synapses if each.source != layer.name]
        self.sources = design.sources
        self.units = {each.name: UNIT * self.finer for each in layer.synapses}
        self.units["bias"] = BIAS * self.finer
        own = {
            name.partition(".")[2]: a
            for name, a in weights.items()
            if name.startswith(f"{layer.name}.")
        }
        self.values = {name: (own[name] / unit).astype(F) for name, unit in self.units.items()}
        self.values |= {name: _leak(own[name]) for name in ("current_decay", "potential_decay")}
        # The gain follows the decay, so that a steady drive keeps giving the same current.
        self.steady_gain = own["gain"] / np.maximum(ONE - own["current_decay"], 1)
        self.grads: dict[str, Array] = {}
        self.state = np.zeros((3, 0, layer.units), F)

    def integers(self) -> dict[str, Array]:
        whole = {name: np.rint(self.values[name] * unit) for name, unit in self.units.items()}
        whole |= {name: _decay(self.values[name]) for name in ("current_decay", "potential_decay")}
        return whole | {"gain": np.rint(self.steady_gain * (ONE - whole["current_decay"]))}

    def constrain(self) -> None:
        """Keep every value within what its integer can hold."""
        for name, value in self.values.items():
            if name in self.units:
                most = np.iinfo(np.int16 if name == "bias" else np.int8).max / self.units[name]
                np.clip(value, -most, most, out=value)
            else:
                np.clip(value, LEAK * np.log(SLOWEST), 0, out=value)

    def _hop(self, synapses: engine.Synapses) -> int:
        return synapses.stride[0] * self.sources[synapses.source].units

    def _heard(self, synapses: engine.Synapses, pulses: dict[str, NDArray]) -> Array:
        source, x = self.sources[synapses.source], pulses[synapses.source]
        if not isinstance(source, engine.Input):
            return x
        first, count = synapses.rows or (0, source.places[0])
        part = x[:, first * source.units : (first + count) * source.units]
        return np.subtract(part, source.silent, dtype=F)

    def forward(self, pulses: dict[str, NDArray], fresh: NDArray[np.bool_]) -> Array:
        """From the input and the earlier layers' pulses to its own. `fresh` lanes are reset."""
        layer, rows = self.layer, len(fresh) * self.places
        self.whole, self.seen = self.integers(), {}
        for each in self.synapses:
            x, width = self._heard(each, pulses), self.whole[each.name].shape[1]
            dense = width == x.shape[1]
            self.seen[each.name] = (
                x if dense else gradients.windows(x, self._hop(each), width, self.places)
            )
        drive, *more = (x @ self.whole[name].T for name, x in self.seen.items())
        for part in more:
            drive += part
        self.recurrent = self.whole.get("recurrent", np.empty((0, 0), F))
        constants = np.array([self.whole[name] for name in engine.CONSTANTS[:4]], np.int32)
        self.constants = np.tile(constants, rows)
        if fresh.all():
            self.state = np.zeros((3, rows, layer.units), F)
        self.state[:, fresh.repeat(self.places)] = 0
        self.history = gradients.forward(
            drive.reshape(-1, rows, layer.units),
            self.recurrent.T.copy(),
            self.constants,
            layer.drive_shift,
            self.state,
        )
        self.state = np.array([part[-1].reshape(rows, -1) for part in self.history], F)
        return self.history[2][1:].reshape(-1, layer.size)

    def firing_by_unit(self) -> Array:
        """The share of the last pass's steps on which each fired, from a sample."""
        return np.mean(self.history[2][::7] > 0, (0, 1))

    def backward(self, grads: dict[str, Array], thrift: float) -> None:
        """From the gradient of its own pulses, add to those of the earlier layers'."""
        (currents, potentials, pulses), units = self.history, self.layer.units
        grad = grads[self.layer.name].reshape(pulses[1:].shape)
        recurrent = self.recurrent / self.finer
        sums = gradients.backward(grad, currents, potentials, recurrent, self.constants, thrift)
        bias, *decays = sums.reshape(3, -1, units).sum(1)
        of_drive = grad.reshape(-1, units)
        seen = self.seen | ({"recurrent": pulses[:-1].reshape(-1, units)} if len(recurrent) else {})
        self.grads = {name: UNIT * (of_drive.T @ x) for name, x in seen.items()}
        self.grads["bias"] = BIAS * bias
        for name, of_decay in zip(("current_decay", "potential_decay"), decays, strict=True):
            self.grads[name] = -of_decay * np.exp(self.values[name] / LEAK) / LEAK
        for each in self.synapses:
            if each.source in grads:
                parts = of_drive @ (self.whole[each.name] / self.finer)
                gradients.add_windows(parts, self._hop(each), grads[each.source])


class ReadOut:
    """Log-odds, as a weighted sum of pulses. Only the `free` weights learn."""

    def __init__(self, weights: NDArray, bias: NDArray, free: NDArray | bool = True) -> None:
        self.free = free
        self.values = {"weights": (weights / UNIT).astype(F), "bias": (bias / BIAS).astype(F)}
        self.grads: dict[str, Array] = {}

    def integers(self) -> dict[str, Array]:
        units = {"weights": UNIT, "bias": BIAS}
        return {name: np.rint(self.values[name] * unit) for name, unit in units.items()}

    def constrain(self) -> None:
        for name, most in (("weights", 127 / UNIT), ("bias", MOST_BIAS / BIAS)):
            np.clip(self.values[name], -most, most, out=self.values[name])

    def forward(self, pulses: Array) -> Array:
        """(outputs, steps * lanes)."""
        self.seen, self.whole = pulses, self.integers()
        drive = self.whole["weights"] @ pulses.T + self.whole["bias"][:, None]
        return np.clip(drive, -MOST_DRIVE - 1, MOST_DRIVE) / LOGIT

    def backward(self, grad: Array) -> Array:
        """From the gradient of the log-odds to that of the pulses."""
        grad = grad / F(LOGIT)
        self.grads = {"weights": UNIT * (grad @ self.seen) * self.free, "bias": BIAS * grad.sum(1)}
        return grad.T @ self.whole["weights"]


class Network:
    """The hidden layers, and those `rows` of the read-out that are to learn.

    The first `fixed` layers do not learn. With two microphones the read-out also hears the pair's
    last layer, but its first `deaf` rows, which one microphone uses as well, must not.
    """

    def __init__(
        self,
        design: EngineDesign,
        weights: Weights,
        rows: NDArray[np.int64],
        fixed: int = 0,
        deaf: int = 0,
    ) -> None:
        self.design, self.start, self.rows = design, weights, rows
        self.hidden = [Hidden(design, layer, weights) for layer in design.layers[:-1]]
        self.learning = self.hidden[fixed:]
        synapses = design.layers[-1].synapses
        self.tops = {f"{READOUT}.{each.name}": each.source for each in synapses}
        parts = [weights[name][rows] for name in self.tops]
        self.edges = np.cumsum([part.shape[1] for part in parts])
        free = (rows[:, None] >= deaf) | (np.arange(self.edges[-1]) < self.edges[0])
        self.readout = ReadOut(np.hstack(parts), weights[f"{READOUT}.bias"][rows], free)

    def forward(self, positions: NDArray[np.uint8], fresh: NDArray[np.bool_]) -> Array:
        """(steps, lanes, inputs) in, (rows, steps, lanes) of log-odds out."""
        self.pulses: dict[str, NDArray] = {INPUT: positions.reshape(-1, positions.shape[2])}
        for each in self.hidden:
            self.pulses[each.layer.name] = each.forward(self.pulses, fresh)
        self.features = np.hstack([self.pulses[source] for source in self.tops.values()])
        return self.readout.forward(self.features).reshape(-1, *positions.shape[:2])

    def reset(self) -> None:
        for each in self.hidden:
            each.state[:] = 0

    def firing(self) -> float:
        """The share of the neurons that fired on a step of the last pass, from a sample."""
        samples = [self.pulses[each.layer.name][::13] for each in self.learning or self.hidden]
        return sum(np.count_nonzero(s > 0) for s in samples) / sum(s.size for s in samples)

    def backward(self, of_features: Array, thrift: float) -> None:
        """`thrift` is the cost of all neurons firing on every step."""
        names = [each.layer.name for each in self.learning]
        grads = {name: np.zeros_like(self.pulses[name]) for name in names}
        parts = np.split(of_features, self.edges[:-1], 1)
        for source, part in zip(self.tops.values(), parts, strict=True):
            if source in grads:
                grads[source] += part
        chances = sum(grad.size for grad in grads.values())
        for each in reversed(self.learning):
            each.backward(grads, thrift / chances)

    def weights(self) -> Weights:
        weights = {name: array.copy() for name, array in self.start.items()}
        for each in self.learning:
            for name, whole in each.integers().items():
                weights[f"{each.layer.name}.{name}"][:] = whole
        whole_readout = self.readout.integers()
        parts = np.split(whole_readout["weights"], self.edges[:-1], 1)
        for name, part in zip(self.tops, parts, strict=True):
            weights[name][self.rows] = part
        weights[f"{READOUT}.bias"][self.rows] = whole_readout["bias"]
        return weights
