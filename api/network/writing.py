"""A model's layers as NIR."""

from pathlib import Path
from typing import Any

import nir

from pulsear.api.cores import open_core
from pulsear.golden.engine.design import EngineDesign
from pulsear.golden.network.model import Model
from pulsear.golden.params import require
from pulsear.host.files import Kind, PathLike, atomic, check_output
from pulsear.host.network import to_nir as writer
from pulsear.host.network.nir_file import SIGNATURE


def _is_nir(path: Path) -> bool:
    """Only what pulsear wrote is replaced: a framework's file may be the one copy of a training."""
    with path.open("rb") as file:
        content = file.read(1 << 26)
    return content.startswith(SIGNATURE) and writer.MARK.encode() in content


WRITTEN = Kind("a NIR file that pulsear wrote", _is_nir)


def to_nir(model: Any, out: PathLike | None = None) -> nir.NIRGraph:
    """The layers of an imported network or of a detector. The graph is saved to `out`, if given.

    `graph.metadata["dt"]` is its step in seconds. A detector's input is each LSO array's position
    less the middle one, and its output is CONP's drive.
    """
    if out is not None:
        check_output(out, WRITTEN, [model])
    opened = open_core(None, model)[1]
    stages = [each for each in opened.graph.stages if isinstance(each.design, EngineDesign)]
    require(stages, "this model has no layers of integrate-and-fire neurons")
    if isinstance(opened, Model):
        bits, dt = opened.about.bits, opened.about.dt
    else:
        steps = opened.graph.frames_per_word()[stages[0].name] * opened.microphones
        bits, dt = {}, float(1 / steps / opened.sample_rate)
    graph = writer.graph(stages[0].design, opened.loaded_weights(), bits, dt)
    if out is not None:
        with atomic(out) as scratch:
            nir.write(scratch, graph)
    return graph
