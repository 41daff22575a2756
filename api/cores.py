"""What `verify`, `build` and `export` need to know of each core."""

import importlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from numpy.typing import NDArray

from pulsear.golden.params import require
from pulsear.host.files import PathLike
from pulsear.host.settings import Settings


class Entry(NamedTuple):
    """How to open a core's models and inputs. All else follows from a model's graph.

    A model is a `golden.model.GraphModel`.
    """

    default: str | None  # the model used when none is named
    load: Callable[[Any, Settings, PathLike | None], Any]  # from a name, file or model
    read: Callable[[PathLike, Any], Iterator[NDArray]]  # a file, as blocks of golden's input


# The module that holds each core's ENTRY.
CORES = {
    "approach": "pulsear.api.approach",
    "soundscape": "pulsear.api.soundscape.core",
    "music": "pulsear.api.music.core",
    "memory": "pulsear.api.memory.core",
}


def open_core(
    core: str, model: Any = None, settings: Settings = (), config: PathLike | None = None
) -> tuple[Entry, Any]:
    """A core's entry and its model."""
    require(core in CORES, f"{core} is not a core: choose from {', '.join(CORES)}")
    entry: Entry = importlib.import_module(CORES[core]).ENTRY
    model = entry.default if model is None else model
    require(model is not None, f"the {core} core ships no model: give one with --model")
    return entry, entry.load(model, settings, config)
