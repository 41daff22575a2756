"""Saving and opening music models."""

from dataclasses import fields
from pathlib import Path

from pulsear.golden.music.model import Model
from pulsear.golden.music.network import Network
from pulsear.host import model_file
from pulsear.host.files import PathLike

SHIPPED = Path(__file__).with_name("music.npz")
Source = Model | PathLike | None  # None and "music" are the shipped model


def save(model: Model, path: PathLike) -> None:
    arrays = {
        f"{name}.{part}": array
        for name, network in model.networks.items()
        for part, array in vars(network).items()
    }
    model_file.write(path, model.core, {}, arrays)


def load(source: Source = None) -> Model:
    if isinstance(source, Model):
        return source
    path = SHIPPED if source is None or source == "music" else source
    parts = [field.name for field in fields(Network)]
    with model_file.opened(path, Model.core) as (_, arrays):
        names = dict.fromkeys(key.partition(".")[0] for key in arrays)
        return Model({name: Network(*(arrays[f"{name}.{p}"] for p in parts)) for name in names})
