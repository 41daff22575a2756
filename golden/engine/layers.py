"""The wiring of a network: layers of neurons on grids of places, and the synapses between them."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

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
MOST_SYNAPSES = 64  # sets of them, into one layer
CONSTANTS = "bias", "gain", "current_decay", "potential_decay", "reset"  # of each unit

Name = Annotated[str, Field(pattern=r"^\w{1,64}$")]
Size = Annotated[int, Field(ge=1, le=1 << 14)]
Margin = Annotated[int, Field(ge=0, le=1 << 14)]


def unwritten(default: Any, **limits: Any) -> Any:
    """A setting that is stored only if it is used, so that other designs are stored as before."""
    return Field(default, exclude_if=lambda value: value == default, **limits)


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

    Attributes:
        rows: the first and the count of the source's rows, if the window moves over only those.
        line: makes the layer a delay line, whose places are copies of the source's, oldest first.
            The last copy hears the source, and each other one what the next held a step before.
    """

    name: Name
    source: Name
    window: tuple[Size, Size] = (1, 1)
    stride: tuple[Size, Size] = (1, 1)
    padding: tuple[Margin, Margin] = (0, 0)
    rows: tuple[Margin, Size] | None = unwritten(None)
    line: bool = unwritten(False)

    def area(self, source: Source) -> tuple[int, int]:
        """The rows and columns of the source that it hears."""
        return self.rows[1] if self.rows else source.places[0], source.places[1]

    def fan_in(self, source: Source) -> int:
        return self.window[0] * self.window[1] * source.units

    def places(self, source: Source) -> tuple[int, ...]:
        """How many windows fit, down and across."""
        sides = zip(self.area(source), self.window, self.stride, self.padding, strict=True)
        return tuple((n + 2 * pad - window) // stride + 1 for n, window, stride, pad in sides)

    def spans(self, source: Source, place: tuple[int, int]) -> Iterator["Span"]:
        """The rows of the window at one place, without what lies in the padding."""
        (rows, columns), (height, width) = self.area(source), self.window
        skipped = self.rows[0] if self.rows else 0
        top, left = (place[n] * self.stride[n] - self.padding[n] for n in range(2))
        first, end = max(left, 0), min(left + width, columns)
        for row in range(max(top, 0), min(top + height, rows)):
            yield Span(
                source=((skipped + row) * columns + first) * source.units,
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
        reset: what a firing does to the potential: take off the thresholds, set it to the unit's
            `reset`, or lower it by that.
        rest: the steps after a firing on which a neuron cannot fire.
        bias_shift: the bits by which the bias is coarser than the weights.
        strict: whether a potential has to pass the threshold, and not only reach it.
        floored: whether a step leaves the potential no lower than minus the threshold.
    """

    name: Name
    synapses: tuple[Synapses, ...] = Field(min_length=1, max_length=MOST_SYNAPSES)
    weight_bits: Literal[8, 16] = 8
    drive_shift: int = Field(default=0, ge=0, le=16)
    threshold_bits: int = Field(default=7, ge=0, le=WORD_BITS - 2)
    most_pulses: int = Field(default=1, ge=0, le=255)
    reset: Literal["subtract", "value", "lower"] = "subtract"
    rest: int = Field(default=0, ge=0, le=255)
    bias_shift: int = unwritten(0, ge=0, le=WORD_BITS - 2)
    strict: bool = unwritten(False)
    floored: bool = unwritten(False)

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
