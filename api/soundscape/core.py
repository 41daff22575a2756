"""The map and LEGION as a core."""

from collections.abc import Iterator

from numpy.typing import NDArray

from pulsear.api.cores import Entry
from pulsear.api.soundscape.maps import load_map
from pulsear.golden.soundscape import som
from pulsear.golden.soundscape.model import Model
from pulsear.host.files import PathLike
from pulsear.host.soundscape.timeline import Reading, Timeline

VECTORS = 32  # at a time: golden keeps a copy of the map for each


def read(path: PathLike, model: Model) -> Iterator[NDArray]:
    with Timeline(path, Reading(model.params.calibration), quiet=True) as timeline:
        timeline.require_bands(model.bands)
        for block in timeline.blocks(model.params.features, model.bands):
            words = som.words(model.habituation(block.features))
            yield from (words[at : at + VECTORS] for at in range(0, len(words), VECTORS))


ENTRY = Entry(default=None, load=load_map, read=read)
