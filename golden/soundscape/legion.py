"""LEGION: a relaxation oscillator for each node, reconstructed from Wang and Terman (1995).

    x' = 3x - x^3 + 2 - y + I + S + noise
    y' = eps (gamma (1 + tanh(x / beta)) - y)
    S  = W_T (active neighbours) / (stimulated neighbours) - W_z H(z - theta_xz)
    z' = phi (sigma - z), where sigma is 1 while any x exceeds theta_zx

The cubic is stiff, so it takes an implicit Euler step, solved once into a table. That allows a step
four times as long as is stable otherwise. x crosses the tanh within a step, which makes that a
switch; and z crosses its threshold within a step, so only the time it takes to fall is kept.
"""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.sparse.csgraph import connected_components

from pulsear.golden.kernel import kernel
from pulsear.golden.params import SYNTHESIS, Frozen, UInt15, param
from pulsear.golden.soundscape.grid import Grid
from pulsear.golden.stage import Frame, Golden, StageDesign, Weights

STEP = 0.25
X_ONE, X_BITS = 64, 9
X_ZERO = 1 << (X_BITS - 1)  # so x starts at -4, and its top bit is the switch
Y_ONE, Y_BITS = 1024, 15
Y_SHIFT = 6  # from y to its effect on x in one step
FLOW_BITS = 10
FLOW_FROM = -10  # the least that x plus its forcing can be, within the parameters' limits
EXCITES, INHIBITS = 1 << X_BITS, 2 << X_BITS  # flags beside x in the flow table
# The drive table's address, from its lowest bit: active neighbours in three bits, stimulated
# neighbours in three, and then these.
STIMULATED, INHIBITED, NOISE = 1 << 6, 1 << 7, 1 << 8
NOISE_BITS = 15  # x^15 + x^14 + 1
SPARE = 3  # slots after the nodes, in which the gateware's pipeline drains
# An oscillator's output byte. The six bits below these are the top of y.
OUT_ACTIVE, OUT_STIMULATED = 1 << 6, 1 << 7
Flow = Annotated[int, Field(ge=0, lt=2 * INHIBITS)]
Drive = Annotated[int, Field(ge=0, lt=1 << 16)]


class LegionDesign(StageDesign):
    """A bit of stimulus for each node in; after `steps`, a byte for each oscillator out."""

    component = "pulsear.hdl.soundscape.legion:Legion"

    grid: Grid
    steps: int = Field(ge=1, le=4095)
    flow: tuple[Flow, ...] = Field(min_length=1 << FLOW_BITS, max_length=1 << FLOW_BITS)
    drive: tuple[Drive, ...] = Field(min_length=2 * NOISE, max_length=2 * NOISE)
    keep: UInt15  # of y, each step
    rise: int = Field(ge=0, lt=1 << 30)
    hold: int = Field(ge=1, le=16)  # steps for which the inhibitor outlasts its cause

    @property
    def takes(self) -> Frame:
        return Frame(1, self.grid.nodes)

    def golden(self, weights: Weights) -> Golden:
        return Legion(self)


def _constant(default: float, meaning: str, low: float, high: float) -> Any:
    return param(default, meaning, SYNTHESIS, ge=low, le=high)


class LegionParams(Frozen):
    steps: int = _constant(384, "of 0.25 time units, for each vector", 1, 4095)
    eps: float = _constant(0.04, "how fast y moves", 0.005, 0.2)
    gamma: float = _constant(8.0, "half the level that y rises towards", 5, 12)
    stimulus: float = _constant(0.1, "I of a stimulated oscillator", 0, 0.5)
    rest: float = _constant(-0.5, "I of any other", -0.5, -0.05)
    noise: float = _constant(0.2, "added to or taken from a stimulus", 0, 0.5)
    coupling: float = _constant(6.0, "W_T, shared among the stimulated neighbours", 0, 8)
    inhibition: float = _constant(1.5, "W_z", 0, 2)
    phi: float = _constant(3.0, "how fast the inhibitor moves", 1, 20)
    theta_x: float = _constant(-0.5, "above this an oscillator excites its neighbours", -1, 1)
    theta_z: float = _constant(0.1, "theta_zx and theta_xz", 0.02, 0.2)

    def _flow(self) -> NDArray[np.int64]:
        """The next x, from the present one plus a step of its forcing."""
        forced = FLOW_FROM + (np.arange(1 << FLOW_BITS) + 0.5) / X_ONE
        curve = np.linspace(-4, 4, 1 << 14)
        x = np.interp(forced, curve - STEP * (3 * curve - curve**3), curve)
        flags = EXCITES * (x > self.theta_x) + INHIBITS * (x > self.theta_z)
        return np.rint(x * X_ONE).astype(np.int64) + X_ZERO + flags

    def _drive(self) -> NDArray[np.int64]:
        """All the forcing but y, and the offset from x to the flow table's address."""
        at = np.arange(2 * NOISE)
        active, stimulated = at & 7, at >> 3 & 7
        shared = np.minimum(active, stimulated) / np.maximum(stimulated, 1)
        noise = np.where(at & NOISE, self.noise, -self.noise)
        own = np.where(at & STIMULATED, self.stimulus + noise + self.coupling * shared, self.rest)
        forcing = STEP * (2 + own - self.inhibition * (at & INHIBITED > 0))
        return np.rint(((forcing - FLOW_FROM) * X_ONE - X_ZERO) * (1 << Y_SHIFT)).astype(np.int64)

    def design(self, grid: Grid) -> LegionDesign:
        leak = round(-math.expm1(-STEP * self.eps) * (1 << Y_BITS))
        return LegionDesign(
            grid=grid,
            steps=self.steps,
            flow=tuple(self._flow().tolist()),
            drive=tuple(self._drive().tolist()),
            keep=(1 << Y_BITS) - leak,
            rise=round(2 * self.gamma * Y_ONE * leak),
            hold=math.ceil(-math.log(self.theta_z) / (self.phi * STEP)),
        )


@kernel
def _count(flags: NDArray, neighbours: NDArray, counts: NDArray) -> None:
    for n in range(len(counts)):
        total = 0
        for k in range(6):
            total += flags[neighbours[n, k]]
        counts[n] = total


@kernel
def _oscillate(
    stimulus: NDArray,
    neighbours: NDArray,
    flow: NDArray,
    drive: NDArray,
    constants: tuple[int, int, int],
    cells: NDArray,
    shared: NDArray,
    active: NDArray,
) -> None:
    keep, rise, hold = constants
    x, y, excited = cells[0], cells[1], cells[2]
    noise, recent = shared[0], shared[1]
    nodes = len(x)
    exciting, weights = np.zeros(nodes + 1, np.int32), np.empty(nodes, np.int32)
    exciting[:nodes] = stimulus
    _count(exciting, neighbours, weights)
    for step in range(len(active)):
        inhibited, seen = INHIBITED * (recent != 0), 0
        for n in range(nodes + SPARE):
            if n < nodes:
                at = excited[n] | weights[n] << 3 | STIMULATED * stimulus[n] | inhibited
                forced = (x[n] << Y_SHIFT) + drive[at | NOISE * (noise & 1)] - y[n]
                new = flow[forced >> Y_SHIFT & (len(flow) - 1)]
                y[n] = (y[n] * keep + rise * (x[n] >= X_ZERO)) >> Y_BITS & ((1 << Y_BITS) - 1)
                x[n] = new & (EXCITES - 1)
                exciting[n] = stimulus[n] & (new & EXCITES != 0)
                active[step, n] = new & INHIBITS != 0
                seen |= active[step, n]
            bit = ~(noise >> (NOISE_BITS - 1) ^ noise >> (NOISE_BITS - 2)) & 1
            noise = (noise << 1 | bit) & ((1 << NOISE_BITS) - 1)
        _count(exciting, neighbours, excited)
        recent = (recent << 1 | seen) & ((1 << hold) - 1)
    shared[0], shared[1] = noise, recent


class Legion:
    """(vectors, nodes) of stimuli in, and each oscillator's byte after each vector out."""

    def __init__(self, design: LegionDesign) -> None:
        self.design, nodes = design, design.grid.nodes
        self.neighbours = np.full((nodes, 6), nodes, np.uint16)  # one past the end is never active
        for row, near in zip(self.neighbours, design.grid.neighbours(), strict=True):
            row[: near.sum()] = np.flatnonzero(near)
        self.tables = np.array(design.flow, np.int32), np.array(design.drive, np.int32)
        self.cells = np.zeros((3, nodes), np.int32)  # x, y, active neighbours
        self.shared = np.zeros(2, np.int64)  # the noise register, the inhibitor's last steps

    def run(self, stimulus: NDArray, steps: int) -> NDArray[np.bool_]:
        """Hold a stimulus, and return (steps, nodes): which oscillators are active."""
        design, active = self.design, np.empty((steps, len(stimulus)), np.bool_)
        flow, drive = self.tables
        constants = design.keep, design.rise, design.hold
        state = self.cells, self.shared
        on = stimulus.astype(np.int32)
        _oscillate(on, self.neighbours, flow, drive, constants, *state, active)
        return active

    def __call__(self, stimuli: NDArray[np.uint8]) -> NDArray[np.uint8]:
        out = np.empty_like(stimuli)
        for row, stimulus in zip(out, stimuli, strict=True):
            active = self.run(stimulus, self.design.steps)[-1]
            row[:] = self.cells[1] >> (Y_BITS - 6) | OUT_ACTIVE * active | OUT_STIMULATED * stimulus
        return out


def groups(design: LegionDesign, stimulus: NDArray) -> NDArray[np.int64]:
    """Number each node by the group that it oscillates with, from 1; 0 if it stays silent.

    The array settles from rest. Two nodes are linked if they are active together for over half the
    time that either is. Groups follow the links, as a burst takes time to cross a large region.
    """
    period = round(6 * (1 << Y_BITS) / ((1 << Y_BITS) - design.keep))  # a little over one
    active = Legion(design).run(stimulus, 24 * period)[-12 * period :].astype(np.float32)
    both = active.T @ active
    together = 3 * both > both.diagonal() + both.diagonal()[:, None]
    labels = np.zeros(len(stimulus), np.int64)
    if (firing := both.diagonal() > 0).any():
        labels[firing] = 1 + connected_components(together[firing][:, firing])[1]
    return labels
