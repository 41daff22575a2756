"""The layers of pulsed neurons between the LSO arrays and CONP, as a network for the engine.

A network step is longer than a refractory period, so a neuron gives a count of pulses. An LSO array
comes in as its position less the middle one: the firing neurons of one side less the other's. The
read-out never fires. Its potentials are CONP's drive, given once for each round of competition.
"""

from pydantic import Field

from pulsear.golden.approach.conp import DRIVE_BITS
from pulsear.golden.approach.lso import POSITION_BITS, LsoDesign
from pulsear.golden.engine import layers as engine
from pulsear.golden.engine.design import EngineDesign
from pulsear.golden.errors import InputError
from pulsear.golden.params import Frozen, require

THRESHOLD_BITS = 7
UNIT = 1 << THRESHOLD_BITS  # a weight of 1, and a pulse's worth of potential
MOST_PULSES = 31
READOUT = "readout"


class Layer(Frozen):
    """Neurons that each see `span` neighbouring places of the layer below.

    The LSO's places are its channels. Every `stride` places there are another `units` neurons with
    the same weights. A span of 0 is all places.
    """

    units: int = Field(ge=1, le=512)
    span: int = Field(default=0, ge=0)
    stride: int = Field(default=1, ge=1)
    recurrent: bool = False  # among the neurons of one place
    also: tuple[str, ...] = ()  # "input" or "layerN": earlier ones that it sees whole
    drive_shift: int = Field(default=0, ge=0, le=8)  # bits by which its weights are finer


def _layer(name: str, layer: Layer, sources: dict[str, engine.Source]) -> engine.Layer:
    """Its arrays of weights are `weights`, `recurrent`, and one named after each of `also`."""
    below = next(reversed(sources))
    places = sources[below].places[0]
    span = layer.span or places
    require(span <= places, f"{name} spans {span} of {places} places")
    require(set(layer.also) <= set(sources), f"{name} can also see {', '.join(sources)}")
    synapses = [
        engine.Synapses(name="weights", source=below, window=(span, 1), stride=(layer.stride, 1)),
        *[engine.Synapses(name="recurrent", source=name)] * layer.recurrent,
        *(engine.Synapses(name=n, source=n, window=sources[n].places) for n in layer.also),
    ]
    return engine.Layer(
        name=name,
        places=((places - span) // layer.stride + 1, 1),
        units=layer.units,
        synapses=tuple(synapses),
        drive_shift=layer.drive_shift,
        threshold_bits=THRESHOLD_BITS,
        most_pulses=0 if name == READOUT else MOST_PULSES,
    )


def network(lso: LsoDesign, hidden: tuple[Layer, ...], outputs: int, rounds: int) -> EngineDesign:
    positions = engine.Input(
        places=(lso.channels, 1),
        units=len(lso.compare),
        bits=POSITION_BITS,
        silent=(len(lso.ladder) + 1) // 2,
    )
    sources: dict[str, engine.Source] = {engine.INPUT: positions}
    named = {f"layer{n}": layer for n, layer in enumerate(hidden)} | {READOUT: Layer(units=outputs)}
    try:
        for name, layer in named.items():
            sources[name] = _layer(name, layer, sources)
        layers = [sources[name] for name in named]
        return EngineDesign.parse(
            {"input": positions, "layers": layers, "output_bits": DRIVE_BITS, "repeats": rounds}
        )
    except InputError as error:
        raise InputError(f"network.layers: {error}") from None
