"""Golden's layers in torch. The forward pass gives the same integers, held in floats.

Gradients go straight through each rounding, and through a neuron's pulses while it is neither
silent nor saturated.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor, nn

from pulsear.golden.approach.layers import BIAS, MOST_DRIVE, MOST_PULSES, UNIT, LayersDesign
from pulsear.golden.approach.model import LOGIT

F = np.float32  # holds every sum and product here exactly
LOWEST, HIGHEST = F(-(1 << 15)), F((1 << 15) - 1)
SCALE, MOST, SATURATED = F(1 / UNIT), F(MOST_PULSES), F((MOST_PULSES + 1) * UNIT)


@njit(cache=True)
def _forward(drive: NDArray, recurrent: NDArray, rate: NDArray, state: NDArray) -> tuple:
    """`drive` is (steps, rows, units). Both results begin with the step before the first."""
    steps, rows, units = drive.shape
    potentials = np.empty((steps + 1, rows * units), F)
    pulses = np.empty((steps + 1, rows, units), F)
    potentials[0] = state.ravel()
    pulses[0] = np.minimum(np.maximum(np.floor(state * SCALE), F(0)), MOST)
    for t in range(steps):
        x = (drive[t] + pulses[t] @ recurrent).ravel() if len(recurrent) else drive[t].ravel()
        old, new, out = potentials[t], potentials[t + 1], pulses[t + 1].ravel()
        for j in range(len(x)):
            pushed = rate[j] * min(max(x[j], LOWEST), HIGHEST)
            new[j] = np.floor((pushed + (F(UNIT) - rate[j]) * old[j]) * SCALE)
            out[j] = min(max(np.floor(new[j] * SCALE), F(0)), MOST)
    return potentials, pulses


@njit(cache=True, fastmath=True)
def _backward(grad: NDArray, potentials: NDArray, recurrent: NDArray, rate: NDArray) -> tuple:
    """The gradients of the drive and of the rates."""
    steps, rows, units = grad.shape
    of_drive, of_rate = np.empty_like(grad), np.zeros(rows * units, F)
    later = np.zeros(rows * units, F)
    for t in range(steps - 1, -1, -1):
        fed_back = len(recurrent) and t + 1 < steps
        g = (grad[t] + of_drive[t + 1] @ recurrent).ravel() if fed_back else grad[t].ravel()
        old, new, out = potentials[t], potentials[t + 1], of_drive[t].ravel()
        for j in range(len(g)):
            total = later[j] + g[j] * (SCALE if (new[j] > 0) & (new[j] < SATURATED) else F(0))
            out[j] = total * rate[j] * SCALE
            later[j] = total - out[j] if abs(total) > F(1e-20) else F(0)  # denormals are slow
            of_rate[j] += total * (new[j] - old[j])
    return of_drive, of_rate / rate


class _Neurons(torch.autograd.Function):
    """Steps through time in compiled code; a Python loop would take most of the training."""

    @staticmethod
    def forward(ctx: Any, drive: Tensor, recurrent: Tensor, rate: Tensor, state: Tensor) -> Any:
        ctx.recurrent, ctx.rate = recurrent.numpy(), np.tile(rate.numpy(), len(state))
        ctx.potentials, pulses = _forward(
            drive.contiguous().numpy(), ctx.recurrent.T.copy(), ctx.rate, state.numpy()
        )
        ctx.pulses = torch.from_numpy(pulses)
        last = torch.from_numpy(ctx.potentials[-1].copy()).view_as(state)
        ctx.mark_non_differentiable(last)
        return torch.from_numpy(pulses[1:]), last

    @staticmethod
    def backward(ctx: Any, grad: Tensor, _: Tensor) -> Any:
        arrays = _backward(grad.contiguous().numpy(), ctx.potentials, ctx.recurrent, ctx.rate)
        of_drive, of_rate = map(torch.from_numpy, arrays)
        of_recurrent = None
        if len(ctx.recurrent):
            of_recurrent = of_drive.flatten(0, 1).T @ ctx.pulses[:-1].flatten(0, 1)
        return of_drive, of_recurrent, of_rate.view(-1, grad.shape[2]).sum(0), None


class Network(nn.Module):
    """Its parameters are the int8 weights over 128, and the logarithms of the rates."""

    def __init__(self, design: LayersDesign, weights: Mapping[str, NDArray[np.int8]]) -> None:
        super().__init__()
        self.design = design
        self.width = design.wiring()[-1].fan_in
        self.arrays = nn.ParameterDict()
        for name, _ in design.shapes():
            value = torch.tensor(weights[name] / UNIT, dtype=torch.float32)
            self.arrays[name.replace(".", "_")] = value.log() if "rate" in name else value

    def _integers(self, name: str) -> Tensor:
        value = self.arrays[name.replace(".", "_")]
        value = UNIT * (value.exp() if "rate" in name else value)
        return value.detach().round() + (value - value.detach())

    @torch.no_grad()
    def constrain(self) -> None:
        """Keep every parameter within what its byte can hold."""
        for name, value in self.arrays.items():
            if "rate" in name:
                value.clamp_(np.log(2 / UNIT), np.log(127 / UNIT))
            else:
                value.clamp_(-1, 127 / UNIT)

    @torch.no_grad()
    def weights(self) -> dict[str, NDArray[np.int8]]:
        names = (name for name, _ in self.design.shapes())
        return {name: self._integers(name).numpy().astype(np.int8) for name in names}

    def rest(self, lanes: int) -> list[Tensor]:
        """Each layer's potentials after a reset."""
        return [torch.zeros(lanes, w.places, w.units) for w in self.design.wiring()[:-1]]

    def forward(
        self, positions: Tensor, states: list[Tensor]
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """(steps, lanes, inputs) in; each output's log-odds, the last pulses and the states out."""
        x, after = positions.float().sub_(self.design.middle), []
        for w, state in zip(self.design.wiring(), states, strict=False):
            weights, bias, rate = (
                self._integers(f"{w.name}.{part}") for part in ("weights", "bias", "rate")
            )
            recurrent = self._integers(f"{w.name}.recurrent") if w.recurrent else torch.empty(0, 0)
            inputs = x.unfold(2, w.fan_in, w.hop) if w.fan_in < x.shape[2] else x
            drive = torch.addmm(BIAS * bias, inputs.reshape(-1, w.fan_in), weights.T)
            pulses, last = _Neurons.apply(
                drive.view(len(x), -1, w.units), recurrent, rate, state.flatten(0, 1)
            )
            x = pulses.view(*x.shape[:2], -1)
            after.append(last.view_as(state))
        drive = x @ self._integers("readout.weights").T + BIAS * self._integers("readout.bias")
        return drive.clamp(-MOST_DRIVE - 1, MOST_DRIVE) / LOGIT, x, after
