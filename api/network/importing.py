"""From a NIR graph to a model."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

from pulsear.api.network import inputs
from pulsear.api.network.inputs import Input, about
from pulsear.golden.device.frames import CLOCK
from pulsear.golden.network import making
from pulsear.golden.network.floating import FloatNetwork
from pulsear.golden.network.lowering import Lowering
from pulsear.golden.network.model import Model, as_rows
from pulsear.golden.network.neurons import Convention
from pulsear.golden.network.nodes import wires
from pulsear.golden.params import require
from pulsear.hdl.engine.engine import step_cycles
from pulsear.host import kinds
from pulsear.host.files import PathLike, check_output
from pulsear.host.network import nir_file, store
from pulsear.host.settings import Settings, gather

log = logging.getLogger(__name__)


def lowered(
    graph: Any, dt: float, like: str | None = None, reset: str | None = None, floor: bool = True
) -> tuple[FloatNetwork, Convention]:
    """A NIR file, a `nir.NIRGraph` or its dictionary, as a network in floating point."""
    data = nir_file.read(graph) if inputs.is_path(graph) else graph
    with about(graph):
        found = wires(data.to_dict() if hasattr(data, "to_dict") else data)
    convention = Convention.of(dt, like, reset, floor, {node.kind for node in found.nodes.values()})
    with about(graph):
        lowering = Lowering(found, convention)
    for note in lowering.notes:
        log.warning("%s", note)
    return lowering.network, convention


def _check_pace(model: Model, layers: list[dict[str, Any]]) -> None:
    """A microphone does not wait, so even a step with no silent input has to end in time."""
    needed, there = step_cycles(model.engine), round(model.step_seconds * CLOCK)
    largest = max(layers, key=lambda row: row["neurons"])["node"]
    require(
        needed < there or not model.microphones,
        f"node {largest}: a step may take {needed:,} clocks, and the ear gives one every {there:,}:"
        " make it smaller, or raise pulses.step",
    )


def import_nir(
    graph: Any,
    dt: float,
    out: PathLike | None = None,
    *,
    reset: str | None = None,
    like: str | None = None,
    floor: bool = True,
    samples: Input | Iterable[Input] = (),
    ear: bool = False,
    labels: Sequence[str] = (),
    settings: Settings = (),
    config: PathLike | None = None,
    channel: int | None = None,
) -> tuple[Model, dict[str, Any]]:
    """The model for a NIR file or a `nir.NIRGraph`, and a report. It is saved to `out`, if given.

    `dt` is the step that the graph's time constants were written for. `reset`, `like` and `floor`
    say what NIR leaves open; docs/networks.md explains them. With `ear` the network listens to the
    microphone, and `settings` change the ear. `samples` are rasters, or with `ear` sounds too: the
    scales are chosen on them, and the report's `layers` compare fixed with floating point on them.
    """
    samples = inputs.listed(samples)
    if out is not None:
        check_output(out, kinds.model(Model.core), [graph, config, *samples])
    require(ear or not gather(settings, config), "--set and --config change the ear: add --ear")
    front = inputs.ear_with(settings, config) if ear else None
    network, convention = lowered(graph, dt, like, reset, floor)
    rows = []
    for sample in samples:
        raster = inputs.raster_of(sample, inputs.hearing(front) if front else None, channel)
        with about(sample):
            rows.append(as_rows(raster, network.input_shape))
    with about(graph):
        model, layers = making.make(network, dt, rows, front, labels)
        _check_pace(model, layers)
    if out is not None:
        store.save(model, out)
    return model, {
        "model": None if out is None else str(out),
        "like": convention.like,
        "reset": convention.reset,
        "samples": len(samples),
        "neurons": model.engine.words - model.engine.input.size,
        "weight_bytes": len(model.image()),
        "state_bytes": 2 * model.engine.state_words,
        "most_clocks_per_step": step_cycles(model.engine),
        "layers": layers,
    }
