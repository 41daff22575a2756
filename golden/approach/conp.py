"""CONP, equation (12): competing pulsed neurons, held to one winner by two control neurons.

Neuron 0 is the input potential. While it is under its threshold the gate is shut: the others cannot
fire, and the control neurons leave them alone.

Reconstructed: NFD fires on a step when no competitive neuron is at its threshold, MFD when two or
more are, resting ones included. Their pulses reach every competitive neuron on the next step, with
weights of +control and -control, and decay as any other synapse's do.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.approach import neurons
from pulsear.golden.approach.neurons import ABOVE, Neurons, NeuronsDesign
from pulsear.golden.leaky import LeakyDesign, leak
from pulsear.golden.params import REFLASHING, SYNTHESIS, Frozen, param, require

MOST_CONTROL = 1 << 13


class ConpDesign(Frozen):
    neurons: NeuronsDesign
    control: int = Field(ge=0, le=MOST_CONTROL)


class ConpParams(Frozen):
    neurons: int = param(30, "competitive neurons", ge=2, le=63)
    tau: float = param(0.1, "time constant of the potentials in s", SYNTHESIS, gt=0, le=60)
    threshold: float = param(1e-4, "firing threshold", SYNTHESIS)
    gate: float = param(150.0, "input potential below which nothing fires", SYNTHESIS, ge=0)
    beta: float = param(0.0629, "share of the input potential taken off", REFLASHING, ge=0, le=0.5)
    control: float = param(2.0, "weight of the NFD and MFD neurons", SYNTHESIS, ge=0)
    refractory: float = param(0.01, "least time between firings in s", SYNTHESIS, ge=0, le=1)
    rounds: int = param(1, "rounds of competition per network step", SYNTHESIS, ge=1, le=256)

    def design(self, step_rate: float, unit: float, gate_unit: float) -> ConpDesign:
        """`unit` is the drive of one pulse per step through a weight of 1."""
        rate = step_rate * self.rounds
        loss = leak(self.tau, rate)
        threshold, gate = self.threshold * loss * unit, self.gate * loss * gate_unit
        require(abs(threshold) < 1 << 13, "conp.threshold is out of the potentials' range")
        require(gate < 1 << 13, "conp.gate is out of the input potential's range")
        control = round(self.control * unit)
        require(control <= MOST_CONTROL, f"conp.control must be at most {MOST_CONTROL / unit:.3g}")
        return ConpDesign(
            neurons=NeuronsDesign(
                potential=LeakyDesign.of("conp.tau", [loss], self.neurons + 1, signed=True),
                thresholds=(math.ceil(gate),) + (round(threshold),) * self.neurons,
                rest=max(0, round(self.refractory * rate) - 1),
            ),
            control=control,
        )


@njit(cache=True)
def _compete(
    drive: NDArray,
    control: int,
    push: int,
    rate: int,
    shift: int,
    thresholds: NDArray,
    rest: int,
    gate_state: NDArray,
    state: NDArray,
) -> tuple[NDArray[np.uint8], int]:
    out = np.empty(drive.shape, np.uint8)
    gate_threshold, others = thresholds[:1], thresholds[1:]
    for t in range(len(drive)):
        neurons.step(
            drive[t, :1], 0, False, rate, shift, gate_threshold, rest, gate_state, out[t, :1]
        )
        is_open = out[t, 0] == ABOVE
        above = neurons.step(
            drive[t, 1:], push, is_open, rate, shift, others, rest, state, out[t, 1:]
        )
        push = control * is_open * (int(above == 0) - int(above > 1))
    return out, push


class Conp:
    """(rounds, 1 + neurons) of 14-bit drive in, the same shape of ABOVE and FIRED bits out."""

    def __init__(self, design: ConpDesign) -> None:
        bank = Neurons(design.neurons)
        self.constants = (*bank.constants, bank.state[:, :1].copy(), bank.state[:, 1:].copy())
        self.control = design.control
        self.push = 0

    def __call__(self, drive: NDArray[np.int16]) -> NDArray[np.uint8]:
        out, self.push = _compete(drive, self.control, self.push, *self.constants)
        return out
