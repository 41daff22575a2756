"""An imported network as a core."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulsear.api.cores import Entry
from pulsear.api.network.inputs import about, raster_of
from pulsear.golden.network.model import Model
from pulsear.golden.params import require
from pulsear.host import audio, kinds
from pulsear.host.files import PathLike, check_output
from pulsear.host.network import rasters, store
from pulsear.host.settings import Settings, gather


def load(model: Model | PathLike, settings: Settings = (), config: PathLike | None = None) -> Model:
    """Open the file of an imported network."""
    require(not gather(settings, config), "a network's parameters are set when it is imported")
    return model if isinstance(model, Model) else store.load(model)


def save(model: Model, path: PathLike) -> None:
    """Write a model that every command takes with `--model`."""
    check_output(path, kinds.model(Model.core))
    store.save(model, path)


def _read(path: PathLike, model: Model) -> Iterator[NDArray]:
    if model.microphones:
        require(not rasters.is_raster(path), f"{path}: this model's core takes sound, not a raster")
        yield from audio.samples(path, model.sample_rate)
        yield np.zeros(model.about.tail_samples, np.int16)
        return
    raster = raster_of(path, None)
    with about(path):
        words = model.words(raster)
    yield words


def describe(model: Model) -> dict[str, Any]:
    design = model.engine
    return {
        "input": "the microphone" if model.microphones else "the host",
        "input_shape": list(model.about.input_shape),
        "step_s": model.step_seconds,
        "labels": list(model.about.labels),
        "layers": [
            {
                "layer": layer.name,
                "neurons": layer.size,
                "places": "x".join(map(str, layer.places)),
                "hears": ", ".join(dict.fromkeys(each.source for each in layer.synapses)),
                "weights": layer.units * design.fan_in(layer),
                "weight_bits": layer.weight_bits,
                "most_pulses": layer.most_pulses,
                "reset": layer.reset if layer.most_pulses else None,
            }
            for layer in design.layers
        ],
    }


ENTRY = Entry(default=None, load=load, read=_read, describe=describe)
