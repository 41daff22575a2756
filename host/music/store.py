"""Saving and opening music models."""

from dataclasses import fields
from pathlib import Path

from pulsear.golden.errors import InputError
from pulsear.golden.music.model import INPUTS, Model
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
    _, arrays = model_file.read(SHIPPED if source in (None, "music") else source or "", Model.core)
    parts = [field.name for field in fields(Network)]
    try:
        return Model({name: Network(*(arrays[f"{name}.{p}"] for p in parts)) for name in INPUTS})
    except (InputError, KeyError) as error:
        raise InputError(f"{source}: a damaged model ({error})") from None
