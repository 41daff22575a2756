"""A network in floating point: what is imported, and the reference for its fixed-point form.

It has the engine's neuron, with every threshold scaled to 1. On each step, in order:

    current   = current_decay * current + weights . what it hears + bias
    potential = potential_decay * potential + current
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from pulsear.golden.params import require

INPUT = ""  # the source that is the network's input; no node can have this name
MANY_PULSES = 63  # on a step, where a framework has no limit. Four such counts still fit a byte
Floats = NDArray[np.float64]
Shape = tuple[int, ...]
Terms = dict[tuple[str, int], csr_array]  # weights, by their source and its delay in steps


class Firing(NamedTuple):
    """How neurons fire. The fields are those of `golden.engine.layers.Layer`."""

    reset: Literal["subtract", "value", "lower"] = "value"
    most_pulses: int = 1
    strict: bool = True
    floored: bool = False


@dataclass(frozen=True)
class Population:
    """Neurons in the order of a C array of `shape`. With no `firing` they give their potentials."""

    name: str
    shape: Shape
    terms: Terms
    bias: Floats
    current_decay: Floats
    potential_decay: Floats
    firing: Firing | None = None
    reset: Floats = field(default_factory=lambda: np.zeros(1))

    @classmethod
    def relay(cls, name: str, shape: Shape, terms: Terms, bias: Floats) -> Self:
        """Neurons that keep nothing and never fire, so that they only pass on a sum."""
        nothing = np.zeros(math.prod(shape))
        return cls(name, shape, terms, bias, nothing, nothing)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_relay(self) -> bool:
        return not (self.firing or self.current_decay.any() or self.potential_decay.any())

    def times(self, gain: Floats) -> Self:
        """With each neuron's weights and bias multiplied by its gain."""
        terms = {key: diags_array(gain) @ weights for key, weights in self.terms.items()}
        return replace(self, terms=terms, bias=self.bias * gain)

    def fires(self, firing: Firing, threshold: Floats, reset: Floats) -> Self:
        """The same neurons with a threshold, and scaled so that it is 1."""
        require((threshold > 0).all(), f"node {self.name}: a threshold is not above rest")
        reset = reset / threshold * (firing.reset == "value")
        if firing.reset == "lower":
            # Taking off the threshold after the next decay is taking off more than that before it.
            slow = self.potential_decay.min() >= 1 / 256
            require(slow, f"node {self.name}: a late reset needs a decay (beta) of at least 0.004")
            reset = 1 / self.potential_decay
        return replace(self.times(1 / threshold), firing=firing, reset=reset)

    def settle(self, potential: Floats) -> tuple[Floats, Floats]:
        """What they give, and the potential that is left. Both are (neurons, runs)."""
        if not (firing := self.firing):
            return potential, potential
        fits = potential > 1 if firing.strict else np.floor(potential).clip(0, firing.most_pulses)
        pulses, reset = fits.astype(float), self.reset[:, None]
        if firing.reset == "value":
            left = np.where(fits, reset, potential)
        else:
            left = potential - (pulses * reset if firing.reset == "lower" else pulses)
        return pulses, np.maximum(left, -1) if firing.floored else left


class Step(NamedTuple):
    """Of one population, as (neurons, runs). The potential is the one before any reset."""

    drive: Floats
    current: Floats
    potential: Floats
    given: Floats


@dataclass(frozen=True)
class FloatNetwork:
    """Populations in the order in which they run. The last is the output.

    One that hears itself, or a later one, does so with a delay of at least one step.
    """

    input_shape: Shape
    populations: tuple[Population, ...]

    @property
    def shapes(self) -> dict[str, Shape]:
        return {INPUT: self.input_shape} | {each.name: each.shape for each in self.populations}

    def steps(self, x: NDArray) -> Iterator[Mapping[str, Step]]:
        """Run from rest on (steps, inputs, runs)."""
        past: dict[str, dict[int, Floats]] = {name: {} for name in self.shapes}
        longest = max((delay for each in self.populations for _, delay in each.terms), default=0)
        state = {each.name: np.zeros((2, each.size, x.shape[2])) for each in self.populations}
        for t, inputs in enumerate(x):
            past[INPUT][t], step = inputs.astype(float), {}
            for each in self.populations:
                current, potential = state[each.name]
                drive = np.zeros_like(current) + each.bias[:, None]
                for (source, delay), weights in each.terms.items():
                    if t >= delay:
                        drive += weights @ past[source][t - delay]
                current = each.current_decay[:, None] * current + drive
                potential = each.potential_decay[:, None] * potential + current
                past[each.name][t], left = each.settle(potential)
                state[each.name][:] = current, left
                step[each.name] = Step(drive, current, potential, past[each.name][t])
            yield step
            for values in past.values():
                values.pop(t - longest, None)
