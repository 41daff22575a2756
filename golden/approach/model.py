"""A trained detector: parameters, the integers derived from them, weights and class names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach import synapses
from pulsear.golden.approach.events import CLASS_BITS
from pulsear.golden.approach.layers import BIAS, LayersDesign
from pulsear.golden.approach.params import Design, Params
from pulsear.golden.approach.program import assemble
from pulsear.golden.device.image import fingerprint_of
from pulsear.golden.params import require

Motion = Literal["approaching", "receding", "steady"]
Weights = Mapping[str, NDArray[np.int8]]
LOGIT = 256  # read-out drive for a log-odds of 1


class Class(NamedTuple):
    source: str
    motion: Motion


def weight_shapes(design: Design) -> dict[str, tuple[int, ...]]:
    """The int8 arrays of a model. `labels` is each competitive neuron's class; 0 is no event."""
    network, neurons = design.network, design.events.neurons
    if isinstance(network, LayersDesign):
        return {"labels": (neurons,), **dict(network.shapes())}
    return {"labels": (neurons,), "conp.weights": (neurons, network.rows, network.inputs)}


@dataclass(frozen=True, eq=False)
class Model:
    params: Params
    design: Design
    classes: tuple[Class, ...]  # class n of the output is classes[n - 1]
    weights: Weights

    core = "approach"

    def __post_init__(self) -> None:
        shapes = {name: array.shape for name, array in self.weights.items()}
        require(shapes == weight_shapes(self.design), "the weights do not suit the design")
        require(all(a.dtype == np.int8 for a in self.weights.values()), "weights must be int8")
        require(len(self.classes) < 1 << CLASS_BITS, "a model has at most 31 classes")
        labels = self.weights["labels"]
        require(0 <= labels.min() <= labels.max() <= len(self.classes), "a label has no class")
        rates = [array for name, array in self.weights.items() if name.endswith(".rate")]
        require(all(rate.min() > 0 for rate in rates), "a neuron's rate must be 1 to 127")

    @property
    def sample_rate(self) -> int:
        return self.design.sample_rate

    @property
    def shape(self) -> bytes:
        return fingerprint_of(self.design.model_dump_json())

    @property
    def beta(self) -> int:
        """In units of a weight's last bit."""
        return round(self.params.conp.beta * synapses.UNIT)

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """The same weights under other parameters. Those that need retraining are refused."""
        params = self.params.changed(settings)
        changes = self.params.differences(params)
        for name, needs in changes.items():
            require(
                "retraining" not in needs,
                f"{name} needs retraining: give it to `pulsear train` or `pulsear reproduce`",
            )
        if not any("synthesis" in needs for needs in changes.values()):
            return replace(self, params=params)
        # Blocks that the change does not touch keep the integers that the weights were trained on.
        before, after = self.params.design(), params.design()
        touched = {name: block for name, block in after if block != getattr(before, name)}
        return replace(self, params=params, design=Design.parse(dict(self.design) | touched))

    def loaded_weights(self) -> Weights:
        """The weights as the network runs them, with beta or the sensitivity worked in."""
        weights, network = dict(self.weights), self.design.network
        step = 1 << 8 - self.params.network.weight_bits
        for name in weights:
            if name.endswith((".weights", ".recurrent")):
                rounded = np.rint(weights[name] / step) * step
                weights[name] = np.minimum(rounded, 128 - step).astype(np.int8)
        if isinstance(network, LayersDesign):
            # Output 0 is the input potential, which has no label.
            quiet = np.concatenate([[False], weights["labels"] == 0])
            offset = round(self.params.network.sensitivity * LOGIT / BIAS)
            bias = weights["readout.bias"] - offset * quiet.astype(np.int16)
            weights["readout.bias"] = np.clip(bias, -128, 127).astype(np.int8)
        else:
            weights["conp.weights"] = network.table(weights["conp.weights"], self.beta)
        return weights

    def image(self) -> bytes:
        """What the gateware takes on its `load` stream: the labels, then the synapses' memory."""
        weights, network = self.loaded_weights(), self.design.network
        if isinstance(network, LayersDesign):
            return weights["labels"].tobytes() + assemble(network, weights)
        if self.design.learning:  # it needs the weights themselves, and takes beta off as it runs
            table = bytes([self.beta]) + network.table(self.weights["conp.weights"], 0).tobytes()
            return weights["labels"].tobytes() + table
        return weights["labels"].tobytes() + weights["conp.weights"].tobytes()
