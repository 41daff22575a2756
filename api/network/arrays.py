"""A model from arrays, for a network that was trained with no framework that writes NIR."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pulsear.api.network.importing import import_nir
from pulsear.golden.network.model import Model
from pulsear.golden.params import require


class Layer(NamedTuple):
    """Neurons that each hear all of the layer before. On each step:

        current   = current_decay * current + weights @ heard + recurrent @ own pulses + bias
        potential = decay * potential + current

    A neuron fires when its potential passes `threshold`. With None it gives its potential instead.
    `weights` is (neurons, inputs). The other numbers are scalars, or have one for each neuron.
    """

    weights: ArrayLike
    bias: ArrayLike = 0.0
    recurrent: ArrayLike | None = None
    decay: ArrayLike = 0.9
    current_decay: ArrayLike = 0.0
    threshold: ArrayLike | None = 1.0


def _neurons(name: str, layer: Layer) -> dict[str, Any]:
    """As a NIR node whose step is 1."""
    decays = np.asarray(layer.decay, float), np.asarray(layer.current_decay, float)
    require(all(((d >= 0) & (d <= 1)).all() for d in decays), f"{name}: a decay is from 0 to 1")
    with np.errstate(divide="ignore"):
        tau, current_tau = (1 / (1 - decay) for decay in decays)
    node = {"tau_mem": tau, "r": tau, "tau_syn": current_tau, "w_in": current_tau}
    if layer.threshold is None:
        return node | {"type": "CubaLI"}
    return node | {"type": "CubaLIF", "v_threshold": layer.threshold}


def from_arrays(layers: Sequence[Layer], **options: Any) -> tuple[Model, dict[str, Any]]:
    """The model for a chain of layers, and a report.

    The options are those of `import_nir`, such as `out`, `reset`, `samples`, `ear` and `labels`.
    """
    require(layers and np.ndim(layers[0].weights) == 2, "a layer's weights are neurons by inputs")
    nodes: dict[str, Any] = {"input": {"type": "Input", "shape": np.shape(layers[0].weights)[1:]}}
    edges, before = [], "input"
    for n, layer in enumerate(layers):
        name = f"layer{n}"
        nodes[f"{name}.weights"] = {"type": "Affine", "weight": layer.weights, "bias": layer.bias}
        nodes[name] = _neurons(name, layer)
        edges += [(before, f"{name}.weights"), (f"{name}.weights", name)]
        if layer.recurrent is not None:
            nodes[f"{name}.recurrent"] = {"type": "Linear", "weight": layer.recurrent}
            edges += [(name, f"{name}.recurrent"), (f"{name}.recurrent", name)]
        before = name
    graph = {"nodes": nodes | {"output": {"type": "Output"}}, "edges": [*edges, (before, "output")]}
    return import_nir(graph, 1.0, **options)
