"""Golden's layers in torch. The forward pass gives the same integers, held in floats."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pulsear.golden.approach.layers import BIAS, MOST_DRIVE, UNIT, LayersDesign
from pulsear.golden.approach.model import LOGIT
from pulsear.host.approach.training.gradients import Neurons, Synapses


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
            drive = Synapses.apply(x.flatten(0, 1), weights, BIAS * bias, w.hop)
            pulses, last = Neurons.apply(
                drive.view(len(x), -1, w.units), recurrent, rate, state.flatten(0, 1)
            )
            x = pulses.view(*x.shape[:2], -1)
            after.append(last.view_as(state))
        drive = x @ self._integers("readout.weights").T + BIAS * self._integers("readout.bias")
        return drive.clamp(-MOST_DRIVE - 1, MOST_DRIVE) / LOGIT, x, after
