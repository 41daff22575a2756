"""The layers' two costly steps, with their gradients written out.

Gradients go straight through each rounding, and through a neuron's pulses while it is neither
silent nor saturated.
"""

from typing import Any

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor

from pulsear.golden.approach.layers import MOST_PULSES, UNIT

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


class Neurons(torch.autograd.Function):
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


class Synapses(torch.autograd.Function):
    """The same weights at each place. Torch's `unfold` would copy the inputs, and that is slow."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weights: Tensor, bias: Tensor, hop: int) -> Tensor:
        ctx.save_for_backward(x, weights)
        ctx.hop, places = hop, x.unfold(1, weights.shape[1], hop).unbind(1)
        drive = bias.repeat(len(x), len(places), 1)
        for inputs, out in zip(places, drive.unbind(1), strict=True):
            out.addmm_(inputs, weights.T)
        return drive

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        x, weights = ctx.saved_tensors
        of_x = torch.zeros_like(x) if ctx.needs_input_grad[0] else None
        of_weights = torch.zeros_like(weights)
        for place, part in enumerate(grad.unbind(1)):
            inputs = slice(place * ctx.hop, place * ctx.hop + weights.shape[1])
            of_weights.addmm_(part.T, x[:, inputs])
            if of_x is not None:
                of_x[:, inputs].addmm_(part, weights)
        return of_x, of_weights, grad.sum(0).sum(0), None
