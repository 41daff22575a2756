"""Saving and opening imported networks."""

from pulsear.golden.graph import Graph
from pulsear.golden.network.model import About, Model
from pulsear.golden.params import Frozen
from pulsear.host import model_file
from pulsear.host.files import PathLike


class Header(Frozen):
    graph: Graph
    about: About


def save(model: Model, path: PathLike) -> None:
    header = Header(graph=model.graph, about=model.about)
    model_file.write(path, model.core, header.model_dump(mode="json"), model.weights)


def load(path: PathLike) -> Model:
    with model_file.opened(path, Model.core) as (data, weights):
        header = Header.parse(data)
        return Model(header.graph, weights, header.about)
