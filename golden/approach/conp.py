"""CONP, equation (12): competing pulsed neurons, held to one winner by two control neurons.

Neuron 0 is the input potential. While it is under its threshold the gate is shut: the others cannot
fire, and the control neurons leave them alone.

Reconstructed: NFD fires on a step when no competitive neuron is at its threshold, MFD when two or
more are, resting ones included. Their pulses reach every competitive neuron on the next step, with
weights of +control and -control, and decay as any other synapse's do.
"""

import math
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.approach.neurons import (
    ABOVE,
    FIRED,
    Constants,
    Neurons,
    NeuronsDesign,
    State,
    step,
)
from pulsear.golden.kernel import kernel
from pulsear.golden.leaky import LeakyDesign, leak
from pulsear.golden.params import REFLASHING, SYNTHESIS, Frozen, param, require
from pulsear.golden.stage import Frame, StageDesign, Weights

RANGE = (1 << 14) - 1  # of a drive and a control pulse together
MOST_DRIVE = (1 << 13) - 1  # the rest of a potential's range is for the control neurons
DRIVE_BITS = 14
MOST_GROUPS = 8


class ConpDesign(StageDesign):
    """`groups` competitions of equal size, side by side. Each has its own gate, NFD and MFD."""

    component: ClassVar = "pulsear.hdl.approach.conp:Conp"

    neurons: NeuronsDesign  # of all groups, one group after another
    control: int = Field(ge=0, le=RANGE)
    groups: int = Field(default=1, ge=1, le=MOST_GROUPS)

    @model_validator(mode="after")
    def _divides(self) -> Self:
        whole = self.size * self.groups == len(self.neurons.thresholds)
        require(whole and 3 <= self.size <= 64, "CONP's neurons do not make whole groups")
        return self

    @property
    def size(self) -> int:
        """A group's neurons, with its gate."""
        return len(self.neurons.thresholds) // self.groups

    @property
    def takes(self) -> Frame:
        return self.neurons.takes

    def golden(self, weights: Weights) -> "Conp":
        return Conp(self)


class ConpParams(Frozen):
    neurons: int = param(30, "competitive neurons in each group", ge=2, le=63)
    tau: float = param(0.1, "time constant of the potentials in s", SYNTHESIS, gt=0, le=60)
    threshold: float = param(1e-4, "firing threshold", SYNTHESIS)
    gate: float = param(150.0, "input potential below which nothing fires", SYNTHESIS, ge=0)
    beta: float = param(0.0629, "share of the input potential taken off", REFLASHING, ge=0, le=0.24)
    control: float = param(2.0, "weight of the NFD and MFD neurons", SYNTHESIS, ge=0)
    refractory: float = param(0.01, "least time between firings in s", SYNTHESIS, ge=0, le=1)
    rounds: int = param(1, "rounds of competition per network step", SYNTHESIS, ge=1, le=256)

    def design(
        self, step_rate: float, unit: float, gate_unit: float, most_drive: int, groups: int = 1
    ) -> ConpDesign:
        """`unit` is the drive of one pulse per step through a weight of 1."""
        rate = step_rate * self.rounds
        loss = leak(self.tau, rate)
        threshold, gate = self.threshold * loss * unit, self.gate * loss * gate_unit
        require(abs(threshold) < 1 << 13, "conp.threshold is out of the potentials' range")
        require(gate < 1 << 13, "conp.gate is out of the input potential's range")
        control = round(self.control * unit)
        room = RANGE - most_drive
        require(control <= room, f"conp.control must be under {room / unit:.3g}")
        return ConpDesign(
            neurons=NeuronsDesign(
                potential=LeakyDesign.of(
                    "conp.tau", [loss], groups * (self.neurons + 1), signed=True
                ),
                thresholds=((math.ceil(gate),) + (round(threshold),) * self.neurons) * groups,
                rest=max(0, round(self.refractory * rate) - 1),
            ),
            control=control,
            groups=groups,
        )


@kernel
def compete(
    drive: NDArray,
    push: int,
    control: int,
    constants: Constants,
    state: State,
    out: NDArray,
    wait: int,
) -> tuple[int, int, int]:
    """Run rounds into `out`, stopping early if, after `wait` of them, a neuron fires alone.

    `push` is what the control neurons add. Returns the rounds run, the next push, and that neuron
    or 0.
    """
    thresholds, y, resting = state[0].copy(), state[1].copy(), state[2].copy()
    count = drive.shape[1]
    # Fresh arrays, padded with neurons that never fire: that compiles to vector code.
    x, firing = np.zeros(len(y), np.int16), np.empty(len(y), np.uint8)
    t = winner = 0
    while t < len(drive) and not winner:
        is_open = step(y[0], 0, drive[t, 0], thresholds[0], False, constants)[2] == ABOVE
        for j in range(count):
            x[j] = drive[t, j]
        above = fired = np.uint8(0)
        for j in range(len(y)):
            competes = j > 0
            y[j], resting[j], firing[j] = step(
                y[j],
                resting[j],
                x[j] + push * competes,
                thresholds[j],
                is_open & competes,
                constants,
            )
            above = np.uint8(above + (firing[j] & ABOVE))
            fired = np.uint8(fired + (firing[j] & FIRED))
        for j in range(count):
            out[t, j] = firing[j]
        push = control * is_open * (int(above == 1) - int(above > 2))  # the gate is one of them
        if fired == FIRED and t >= wait:
            winner = int(firing.argmax())
        t += 1
    state[1][:], state[2][:] = y, resting
    return t, push, winner


class Competition:
    """One group: (rounds, 1 + neurons) of 14-bit drive in, the same shape of firing bits out."""

    def __init__(self, design: ConpDesign, group: int = 0) -> None:
        bank = Neurons(design.neurons)
        mine, spare = slice(group * design.size, (group + 1) * design.size), (0, -design.size % 32)
        self.constants, self.control, self.push = bank.constants, design.control, 0
        self.state = tuple(
            np.pad(part[mine], spare, constant_values=1 << 15) for part in bank.state
        )

    def __call__(self, drive: NDArray[np.int16]) -> NDArray[np.uint8]:
        out = np.empty(drive.shape, np.uint8)
        _, self.push, _ = compete(
            drive, self.push, self.control, self.constants, self.state, out, len(drive)
        )
        return out


class Conp:
    """(rounds, groups * (1 + neurons)) of drive in, the same shape of ABOVE and FIRED bits out."""

    def __init__(self, design: ConpDesign) -> None:
        self.groups = [Competition(design, group) for group in range(design.groups)]

    def __call__(self, drive: NDArray[np.int16]) -> NDArray[np.uint8]:
        parts = zip(self.groups, np.hsplit(drive, len(self.groups)), strict=True)
        firing = [group(np.ascontiguousarray(part)) for group, part in parts]
        return np.hstack(firing) if len(firing) > 1 else firing[0]
