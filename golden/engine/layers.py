"""The wiring of a network: layers of neurons on grids of places, and the synapses between them."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.params import Frozen
from pulsear.golden.stage import Weights

INPUT = "input"  # the name by which synapses take the engine's input
WORD_BITS = 16  # of every value that a neuron keeps or gives
DECAY_SHIFT = 14
ONE = 1 << DECAY_SHIFT  # a gain of 1, and a decay that keeps everything
MOST_FAN_IN = 2048
CONSTANTS = "bias", "gain", "current_decay", "potential_decay", "reset"  # of each unit

Name = Annotated[str, Field(pattern=r"^\w{1,64}$")]
Size = Annotated[int, Field(ge=1, le=1 << 14)]
Margin = Annotated[int, Field(ge=0, le=1 << 14)]


class Source(Frozen):
    """Values on a grid of places, with `units` of them at each place, listed row by row."""

    places: tuple[Size, Size] = (1, 1)
    units: Size

    @property
    def size(self) -> int:
        return self.places[0] * self.places[1] * self.units

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest value that it passes to synapses."""
        raise NotImplementedError


class Input(Source):
    """What the engine takes on each step. An input equal to `silent` counts as no pulses."""

    bits: int = Field(ge=1, le=WORD_BITS - 1)
    signed: bool = False
    silent: int = Field(default=0, ge=0, lt=1 << WORD_BITS - 2)

    @property
    def limits(self) -> tuple[int, int]:
        least = -(1 << self.bits - 1) if self.signed else 0
        return least - self.silent, least + (1 << self.bits) - 1 - self.silent


class Synapses(Frozen):
    """Weights from a window of the source's places to each unit of a layer.

    Every place of the layer uses the same weights, on a window that moves by `stride`. A window as
    large as the source is a dense connection. The layer itself, or a later one, gives the pulses of
    the step before. Beyond the source's edges lie `padding` silent places.
    """

    name: Name
    source: Name
    window: tuple[Size, Size] = (1, 1)
    stride: tuple[Size, Size] = (1, 1)
    padding: tuple[Margin, Margin] = (0, 0)

    def fan_in(self, source: Source) -> int:
        return self.window[0] * self.window[1] * source.units

    def places(self, source: Source) -> tuple[int, ...]:
        """How many windows fit, down and across."""
        sides = zip(source.places, self.window, self.stride, self.padding, strict=True)
        return tuple((n + 2 * pad - window) // stride + 1 for n, window, stride, pad in sides)

    def spans(self, source: Source, place: tuple[int, int]) -> Iterator["Span"]:
        """The rows of the window at one place, without what lies in the padding."""
        (rows, columns), (height, width) = source.places, self.window
        top, left = (place[n] * self.stride[n] - self.padding[n] for n in range(2))
        first, end = max(left, 0), min(left + width, columns)
        for row in range(max(top, 0), min(top + height, rows)):
            yield Span(
                source=(row * columns + first) * source.units,
                weight=((row - top) * width + first - left) * source.units,
                length=(end - first) * source.units,
            )


class Span(NamedTuple):
    """Consecutive values that meet consecutive weights: the first of each, and how many."""

    source: int
    weight: int
    length: int


class Layer(Source):
    """Integrate-and-fire neurons. `golden.engine.engine` has their equations.

    Attributes:
        drive_shift: the bits by which the weights are finer than the drive.
        threshold_bits: the threshold is this power of two. A unit's gain scales it to any other.
        most_pulses: on one step. With 0 the neurons never fire, and give their potentials instead.
        reset: what a firing does to the potential: take off the thresholds, or set it to a value.
        rest: the steps after a firing on which a neuron cannot fire.
    """

    name: Name
    synapses: tuple[Synapses, ...] = Field(min_length=1, max_length=16)
    weight_bits: Literal[8, 16] = 8
    drive_shift: int = Field(default=0, ge=0, le=16)
    threshold_bits: int = Field(default=7, ge=0, le=WORD_BITS - 2)
    most_pulses: int = Field(default=1, ge=0, le=255)
    reset: Literal["subtract", "value"] = "subtract"
    rest: int = Field(default=0, ge=0, le=255)

    @property
    def limits(self) -> tuple[int, int]:
        whole_word = -(1 << WORD_BITS - 1), (1 << WORD_BITS - 1) - 1
        return (0, self.most_pulses) if self.most_pulses else whole_word

    def synapse_weights(self, weights: Weights) -> NDArray[np.integer]:
        """(units, fan-in): the weights of all its synapses, side by side."""
        return np.hstack([weights[f"{self.name}.{each.name}"] for each in self.synapses])

    def constants(self, weights: Weights) -> NDArray[np.int16]:
        """(units, CONSTANTS)."""
        return np.column_stack([weights[f"{self.name}.{name}"] for name in CONSTANTS])
