"""NIR's neurons, whose equations are in continuous time, as the engine's, which goes in steps."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from pulsear.golden.network.floating import MANY_PULSES, Firing, Floats, Population, Shape
from pulsear.golden.network.nodes import Node
from pulsear.golden.params import require

FIRING = "IF", "LIF", "CubaLIF"
NEURONS = *FIRING, "I", "LI", "CubaLI"
LIKES, RESETS = ("nir", "snntorch", "sinabs"), ("zero", "subtract")
SLACK = 1e-4  # for a time constant that was meant to be dt, and was stored in 32 bits


class Convention(NamedTuple):
    """What a NIR file leaves unsaid. docs/networks.md has a table of the frameworks' habits."""

    dt: float
    like: Literal["nir", "snntorch", "sinabs"] = "nir"
    reset: Literal["zero", "subtract"] = "zero"
    floor: bool = True

    @classmethod
    def of(
        cls, dt: float, like: str | None, reset: str | None, floor: bool, kinds: set[str]
    ) -> "Convention":
        """Fill in what was not chosen. `kinds` are the types of the graph's nodes."""
        require(0 < dt < float("inf"), "--dt must be a time above zero")
        require(like in (None, *LIKES), f"--like is one of {', '.join(LIKES)}")
        require(reset in (None, *RESETS), f"--reset is {' or '.join(RESETS)}")
        if like is None:  # snnTorch never writes IF, and Norse never subtracts
            only_if = kinds.intersection(FIRING) == {"IF"}
            like = "sinabs" if only_if and reset == "subtract" else "nir"
        reset = reset or ("zero" if like == "nir" else "subtract")
        return cls(dt, like, reset, floor)  # type: ignore[arg-type]

    def firing(self, kind: str) -> Firing:
        if self.like == "sinabs":
            reset: Literal["subtract", "value"] = "value" if self.reset == "zero" else "subtract"
            return Firing(reset, MANY_PULSES, strict=False, floored=self.floor and kind == "IF")
        if self.reset == "zero":
            return Firing("value")
        return Firing("lower" if self.like == "snntorch" else "subtract")


def _firing(node: Node, convention: Convention) -> Firing:
    """As pulsear itself noted it in the node, or else by the convention."""
    metadata = node.fields.get("metadata")
    if isinstance(metadata, dict) and isinstance(noted := metadata.get("pulsear"), dict):
        note, reset = node._replace(fields=noted), str(noted.get("reset"))
        most, strict, floored = (note.whole(key, 1, 0)[0] for key in Firing._fields[1:])
        sound = reset in ("subtract", "value", "lower") and 1 <= most <= 255
        node.need(sound and (most == 1 or not (strict or reset == "lower")), "bad metadata")
        return Firing(reset, most, bool(strict), bool(floored))  # type: ignore[arg-type]
    if (convention.like, convention.reset) == ("snntorch", "zero"):
        node.need(
            node.kind != "CubaLIF" and not node.name.endswith(".lif"),
            "snnTorch's late reset to zero drops a step of input, and the engine's does not:"
            " train with reset_mechanism='subtract'",
        )
    return convention.firing(node.kind)


def _leak(node: Node, tau_key: str, gain_key: str, shape: Shape, how: Convention) -> list[Floats]:
    """The decay and the gain of one step of tau dy/dt = -y + gain x."""
    tau = node.each(tau_key, shape, infinite=True)
    gain = node.each(gain_key, shape, 1, infinite=True)
    node.need(tau.min() > 0, f"its {tau_key} is not above zero")
    loss = -np.expm1(-how.dt / tau) if how.like == "sinabs" else how.dt / tau
    node.need(
        loss.max() <= 1 + SLACK,
        f"its {tau_key} of {tau.min():.3g} s is shorter than the step of {how.dt:g} s: check --dt",
    )
    # snnTorch writes a neuron that does not leak with both as infinity.
    endless = np.isinf(gain)
    node.need(np.isinf(tau[endless]).all(), f"its {gain_key} is not finite")
    decay = np.where(loss > 1 - 1e-6, 0, 1 - loss)
    return [decay, np.where(endless, 1, loss * np.where(endless, 0, gain))]


def resting(node: Node, shape: Shape) -> Floats:
    """Neurons start at this potential, and the engine counts from it."""
    return node.each("v_leak", shape, 0)


def population(node: Node, heard: Population, convention: Convention) -> Population:
    """The node's neurons, given a relay that holds their weights."""
    shape, current_decay = heard.shape, heard.current_decay
    if node.kind in ("I", "IF"):
        decay, gain = np.ones(heard.size), convention.dt * node.each("r", shape)
    elif node.kind in ("LI", "LIF"):
        decay, gain = _leak(node, "tau", "r", shape, convention)
    else:
        decay, gain = _leak(node, "tau_mem", "r", shape, convention)
        current_decay, current_gain = _leak(node, "tau_syn", "w_in", shape, convention)
        gain = gain * current_gain
    neurons = replace(heard.times(gain), current_decay=current_decay, potential_decay=decay)
    if node.kind not in FIRING:
        return neurons
    rest = resting(node, shape)
    threshold, reset = node.each("v_threshold", shape), node.each("v_reset", shape, 0)
    return neurons.fires(_firing(node, convention), threshold - rest, reset - rest)
