"""The dense synapse engine: layers of pulsed neurons between the LSO arrays and CONP.

A network step is longer than a refractory period, so a neuron puts out a count of pulses. An LSO
array comes in as its position less the middle one: the firing neurons of one side less the other's.
On each step, layer by layer:

    drive     = saturate16(BIAS * bias + weights . inputs + recurrent . own layer's last pulses)
    potential = (rate * drive + (128 - rate) * potential) >> 7
    pulses    = clip(potential >> 7, 0, MOST_PULSES)

The read-out is a layer with a drive only, and that goes to CONP.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.kernel import Int, inline, kernel
from pulsear.golden.params import Frozen, require

SHIFT = 7
UNIT = 1 << SHIFT  # a weight of 1, and a pulse's worth of potential
BIAS = 32  # pulses on each step from the bias input
MOST_PULSES = 31
MOST_DRIVE = (1 << 13) - 1  # the rest of a CONP potential is for its control neurons
WORDS = 1024  # inputs and neurons together
IMAGE_BYTES = 1 << 16
LONGEST_RUN = 256  # weights under one header of the program


class Layer(Frozen):
    """Neurons that each see `span` neighbouring places of the layer below.

    The LSO's places are its channels. Every `stride` places there are another `units` neurons with
    the same weights. A span of 0 is all places.
    """

    units: int = Field(ge=1, le=255)
    span: int = Field(default=0, ge=0)
    stride: int = Field(default=1, ge=1)
    recurrent: bool = False  # among the neurons of one place


class Wiring(NamedTuple):
    """Where a layer lies among the words of state, which begin with the inputs."""

    name: str
    source: int  # first word of the layer below
    hop: int  # words from one place's inputs to the next's
    fan_in: int
    first: int
    places: int
    units: int
    recurrent: bool

    @property
    def end(self) -> int:
        return self.first + self.places * self.units


class LayersDesign(Frozen):
    channels: int = Field(ge=1, le=64)
    arrays: int = Field(ge=1)  # per channel
    middle: int = Field(ge=0, le=32)
    hidden: tuple[Layer, ...] = Field(min_length=1, max_length=8)
    outputs: int = Field(ge=2, le=64)  # the input potential, then the competitive neurons
    rounds: int = Field(ge=1, le=256)  # times that CONP gets each step's drive

    @model_validator(mode="after")
    def _fits(self) -> Self:
        words = self.wiring()[-1].end
        require(words < WORDS, f"network.layers: {words} inputs and neurons; {WORDS - 1} fit")
        size = self.image_bytes
        require(size <= IMAGE_BYTES, f"network.layers: {size} bytes of weights; {IMAGE_BYTES} fit")
        return self

    @property
    def inputs(self) -> int:
        return self.channels * self.arrays

    @property
    def image_bytes(self) -> int:
        """The length of the program that `program.assemble` makes."""
        total = 0
        for w in self.wiring():
            runs = [1, w.fan_in, w.recurrent * w.units] + [1, 1] * (w.name != "readout")
            total += w.places * w.units * sum(n + 3 * -(-n // LONGEST_RUN) for n in runs)
        return total

    def wiring(self) -> list[Wiring]:
        """The hidden layers, then the read-out."""
        named = [(f"layer{n}", layer) for n, layer in enumerate(self.hidden)]
        source, places, width = 0, self.channels, self.arrays
        wiring = []
        for name, layer in [*named, ("readout", Layer(units=self.outputs))]:
            span = layer.span or places
            require(span <= places, f"network.layers: {name} spans {span} of {places} places")
            first = source + places * width
            places = (places - span) // layer.stride + 1
            hop, fan_in = layer.stride * width, span * width
            wiring.append(
                Wiring(name, source, hop, fan_in, first, places, layer.units, layer.recurrent)
            )
            source, width = first, layer.units
        return wiring

    def shapes(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """The name and shape of each array of weights. All are int8, and rates are 1..127."""
        for w in self.wiring():
            yield f"{w.name}.weights", (w.units, w.fan_in)
            yield f"{w.name}.bias", (w.units,)
            if w.recurrent:
                yield f"{w.name}.recurrent", (w.units, w.units)
            if w.name != "readout":
                yield f"{w.name}.rate", (w.units,)


@inline
def _dot(a: NDArray, b: NDArray) -> Int:
    total = np.int32(0)
    for k in range(len(a)):
        total = np.int32(total + a[k] * b[k])
    return total


@kernel
def _layer(
    x: NDArray,
    hop: int,
    weights: NDArray,
    recurrent: NDArray,
    bias: NDArray,
    rate: NDArray,
    state: NDArray,
) -> NDArray[np.int16]:
    """The potentials after each step. `state` is (places, units)."""
    places, units = state.shape
    out = np.empty((len(x), places * units), np.int16)
    last = np.empty(units, np.int16)
    for t in range(len(x)):
        for place in range(places):
            inputs = x[t, place * hop : place * hop + weights.shape[1]]
            for j in range(units):
                last[j] = min(max(state[place, j] >> SHIFT, 0), MOST_PULSES)
            for j in range(units):
                drive = BIAS * bias[j] + _dot(weights[j], inputs) + _dot(recurrent[j], last)
                drive = min(max(drive, -(1 << 15)), (1 << 15) - 1)
                state[place, j] = (rate[j] * drive + (UNIT - rate[j]) * state[place, j]) >> SHIFT
                out[t, place * units + j] = state[place, j]
    return out


def pulses(potentials: NDArray[np.int16]) -> NDArray[np.int16]:
    return np.clip(potentials >> SHIFT, 0, MOST_PULSES)


class Layers:
    def __init__(self, design: LayersDesign, weights: Mapping[str, NDArray[np.int8]]) -> None:
        self.design = design
        self.weights = {name: array.astype(np.int16) for name, array in weights.items()}
        self.states = [(w, np.zeros((w.places, w.units), np.int16)) for w in design.wiring()[:-1]]

    def hidden(self, positions: NDArray[np.uint8]) -> NDArray[np.int16]:
        """(steps, inputs) of LSO positions in, (steps, hidden neurons) of potentials out."""
        x = positions.astype(np.int16) - np.int16(self.design.middle)
        potentials = []
        for w, state in self.states:
            weights, bias, rate = (
                self.weights[f"{w.name}.{p}"] for p in ("weights", "bias", "rate")
            )
            recurrent = self.weights.get(f"{w.name}.recurrent", np.empty((w.units, 0), np.int16))
            potentials.append(_layer(x, w.hop, weights, recurrent, bias, rate, state))
            x = pulses(potentials[-1])
        return np.concatenate(potentials, axis=1)

    def read_out(self, potentials: NDArray[np.int16]) -> NDArray[np.int16]:
        """The hidden potentials in, (steps * rounds, outputs) of drive out."""
        weights = self.weights["readout.weights"]
        drive = pulses(potentials[:, -weights.shape[1] :]).astype(np.int32) @ weights.T
        drive += BIAS * self.weights["readout.bias"]
        drive = np.clip(drive, -MOST_DRIVE - 1, MOST_DRIVE).astype(np.int16)
        return drive.repeat(self.design.rounds, axis=0)
