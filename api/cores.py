"""What `verify`, `build` and `export` need to know of each core."""

import importlib
import os
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from pulsear.golden.params import require
from pulsear.host.files import PathLike
from pulsear.host.model_file import core_of
from pulsear.host.settings import Settings


class Entry(NamedTuple):
    """How to open a core's models and inputs. All else follows from a model's graph.

    A model is a `golden.model.GraphModel`.
    """

    default: str | None  # the model used when none is named
    load: Callable[[Any, Settings, PathLike | None], Any]  # from a name, file or model
    read: Callable[[PathLike, Any], Iterator[NDArray]]  # a file, as blocks of golden's input
    describe: Callable[[Any], dict[str, Any]] | None = None  # more for `show` to say of a model


# The module that holds each core's ENTRY.
CORES = {
    "approach": "pulsear.api.approach",
    "soundscape": "pulsear.api.soundscape.core",
    "music": "pulsear.api.music.core",
    "memory": "pulsear.api.memory.core",
    "network": "pulsear.api.network.core",
}
SHIPPED = dict.fromkeys(["street", "busy", "paper"], "approach") | {
    "music": "music",
    "random": "memory",
}


def core_for(model: Any, otherwise: str = "approach") -> str:
    """The core of a model, of a shipped one's name, or of a model file.

    Anything else is left to the core `otherwise`, which reads it or says what is wrong with it.
    """
    if not isinstance(model, str | os.PathLike):
        opened = getattr(model, "model", model)  # an `api.memory.Memory` holds its model
        return getattr(opened, "core", otherwise)
    if model in SHIPPED:
        return SHIPPED[str(model)]
    return core_of(model) if Path(model).is_file() and zipfile.is_zipfile(model) else otherwise


def open_core(
    core: str | None, model: Any = None, settings: Settings = (), config: PathLike | None = None
) -> tuple[Entry, Any]:
    """A core's entry and its model. With no `core`, the model says which."""
    core = core or core_for(model)
    require(core in CORES, f"{core} is not a core: choose from {', '.join(CORES)}")
    entry: Entry = importlib.import_module(CORES[core]).ENTRY
    model = entry.default if model is None else model
    require(model is not None, f"the {core} core ships no model: give one with --model")
    return entry, entry.load(model, settings, config)
