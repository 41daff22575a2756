"""Saving and opening maps."""

from pulsear.golden.params import Frozen, require
from pulsear.golden.soundscape.habituation import Habituation
from pulsear.golden.soundscape.model import Design, Model, Params
from pulsear.golden.soundscape.som import Thresholds
from pulsear.host import model_file
from pulsear.host.files import PathLike


class Header(Frozen):
    params: Params
    design: Design
    bands: tuple[int, int]
    thresholds: Thresholds


def save(model: Model, path: PathLike) -> None:
    span = model.bands.start, model.bands.stop
    header = Header(
        params=model.params, design=model.design, bands=span, thresholds=model.thresholds
    )
    arrays = {"weights": model.weights, **model.habituation._asdict()}
    model_file.write(path, model.core, header.model_dump(mode="json"), arrays)


def load(path: PathLike) -> Model:
    with model_file.opened(path, Model.core) as (data, arrays):
        header = Header.parse(data)
        require(set(arrays) == {"weights", *Habituation._fields}, "it has the wrong arrays")
        weights = arrays.pop("weights")
        usual, span = Habituation(**arrays), range(*header.bands)
        return Model(header.params, header.design, span, header.thresholds, usual, weights)
