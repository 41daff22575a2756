"""Saving and opening detector models."""

from pathlib import Path

from pulsear.golden.approach.design import Design
from pulsear.golden.approach.model import Class, Model
from pulsear.golden.approach.params import Params
from pulsear.golden.params import Frozen
from pulsear.host import model_file
from pulsear.host.approach import format1
from pulsear.host.files import PathLike

NAMES = "street", "busy", "paper"
SHIPPED = {name: Path(__file__).with_name(f"{name}.npz") for name in NAMES}


class Header(Frozen):
    params: Params
    design: Design
    classes: tuple[Class, ...]


def save(model: Model, path: PathLike) -> None:
    header = Header(params=model.params, design=model.design, classes=model.classes)
    model_file.write(path, model.core, header.model_dump(mode="json"), model.weights)


def load(source: PathLike) -> Model:
    """Open a shipped model by its name, or a file."""
    path = SHIPPED.get(source, source) if isinstance(source, str) else source
    with model_file.opened(path, Model.core, [format1.migrate]) as (data, weights):
        header = Header.parse(data)
        return Model(header.params, header.design, header.classes, weights)
