"""The model that training starts from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import default_rng

from pulsear.golden.approach.layers import UNIT, LayersDesign
from pulsear.golden.approach.model import Class, Model, weight_shapes
from pulsear.golden.approach.params import Params
from pulsear.golden.params import require

SPARE = -128  # the bias of a neuron that has no class yet


def untrained(params: Params, seed: int) -> Model:
    """Random layers, and a read-out that knows only of no event."""
    rng, design = default_rng(seed), params.design()
    assert isinstance(design.network, LayersDesign)
    weights = {}
    for name, shape in weight_shapes(design).items():
        if name.endswith(".rate"):
            slowest = 24 if name.startswith("layer0") else 8
            value = np.exp(rng.uniform(np.log(slowest), np.log(127), shape))
        elif name.startswith("layer") and len(shape) == 2:
            spread = 0.4 if name.endswith(".recurrent") else 0.7 if "layer0" in name else 1.0
            value = rng.normal(0, spread * UNIT / np.sqrt(shape[1]), shape)
        else:
            value = np.full(shape, 8 if name.startswith("layer") else 0)
        weights[name] = np.clip(np.rint(value), -128, 127).astype(np.int8)
    weights["readout.bias"][2:] = SPARE  # after the gate and the neuron for no event
    return Model(params, design, (), weights)


def extended(model: Model, classes: Sequence[Class]) -> Model:
    """`model` with a spare neuron given to each class that it lacks. Class n has neuron n."""
    merged = tuple(dict.fromkeys([*model.classes, *classes]))
    weights = {name: array.copy() for name, array in model.weights.items()}
    require(
        len(merged) < min(len(weights["labels"]), 32),
        f"{len(merged)} classes need conp.neurons={len(merged) + 1}, and at most 31 fit; "
        f"this design has {len(weights['labels'])}",
    )
    new = np.arange(len(model.classes), len(merged)) + 1
    weights["labels"][new] = new
    # A new class begins as a less likely kind of no event, which is neuron 1 after the gate.
    weights["readout.weights"][new + 1] = weights["readout.weights"][1]
    weights["readout.bias"][new + 1] = max(int(weights["readout.bias"][1]) - 16, SPARE)
    return replace(model, classes=merged, weights=weights)
