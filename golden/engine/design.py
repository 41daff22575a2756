"""The design of the engine's stage: a network's wiring, checked, and its weights' names."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, product
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from pulsear.golden.engine import memory
from pulsear.golden.engine.engine import Engine
from pulsear.golden.engine.layers import (
    CONSTANTS,
    INPUT,
    MOST_FAN_IN,
    ONE,
    WORD_BITS,
    Input,
    Layer,
    Source,
    Span,
    Synapses,
    unwritten,
)
from pulsear.golden.params import require
from pulsear.golden.stage import Array, Frame, StageDesign, Weights

MOST_WORDS = 1 << 14  # inputs and neurons together
MOST_LAYERS = 32


class EngineDesign(StageDesign):
    """A step's input in; the last layer's values out, clipped to `output_bits`, `repeats` times.

    Attributes:
        currents: whether currents are kept from step to step. If not, they need no RAM.
        carries: whether what rounding takes off a current or a potential is kept, and added on the
            next step. That takes more RAM, and keeps small errors from adding up.
    """

    component: ClassVar = "pulsear.hdl.engine.engine:Engine"

    input: Input
    layers: tuple[Layer, ...] = Field(min_length=1, max_length=MOST_LAYERS)
    output_bits: int = Field(default=WORD_BITS, ge=2, le=WORD_BITS)
    repeats: int = Field(default=1, ge=1, le=256)
    currents: bool = unwritten(True)
    carries: bool = unwritten(False)

    @model_validator(mode="after")
    def _wired(self) -> Self:
        require(len(self.sources) == len(self.layers) + 1, "two layers have the same name")
        require(not (self.carries and self.rests), "a network that carries cannot rest")
        require(self.words <= MOST_WORDS, f"{self.words} inputs and neurons; {MOST_WORDS} fit")
        for layer in self.layers:
            single = layer.most_pulses == 1 or not (layer.strict or layer.reset == "lower")
            require(single, f"{layer.name}: strict or lowered neurons give one pulse on a step")
            require(layer.most_pulses or not layer.floored, f"{layer.name}: it has no threshold")
            names = [*CONSTANTS, *(each.name for each in layer.synapses)]
            require(len(set(names)) == len(names), f"{layer.name}: two arrays have the same name")
            for each in layer.synapses:
                self._check_synapses(layer, each)
            fan_in = self.fan_in(layer)
            require(fan_in <= MOST_FAN_IN, f"{layer.name}: {fan_in} inputs; {MOST_FAN_IN} fit")
        size = memory.Layout.of(self).size
        require(size <= memory.MOST_BYTES, f"{size} bytes of weights; {memory.MOST_BYTES} fit")
        return self

    def _check_synapses(self, layer: Layer, each: Synapses) -> None:
        what = f"{layer.name}.{each.name}"
        require(each.source in self.sources, f"{what}: there is no layer {each.source}")
        source = self.sources[each.source]
        if each.line:
            plain = each == Synapses(name=each.name, source=each.source, line=True)
            copies = layer.places[0] % source.places[0] == 0 and source is not layer
            alike = (layer.places[1], layer.units) == (source.places[1], source.units)
            require(plain and copies and alike, f"{what}: a line holds whole copies of its source")
            return
        require(sum(each.rows or ()) <= source.places[0], f"{what}: its source has too few rows")
        require(each.places(source) == layer.places, f"{what}: its windows do not match the places")
        seen = all(pad < size for pad, size in zip(each.padding, each.window, strict=True))
        require(seen, f"{what}: a window lies wholly in the padding")
        # A place is updated before the next one looks, so it may hear only itself.
        alone = each.window == (1, 1) and each.stride == (1, 1)
        require(
            source is not layer or alone or layer.size == layer.units,
            f"{what}: a layer is recurrent only within each of its places",
        )

    @property
    def takes(self) -> Frame:
        return Frame(1, self.input.size)

    @property
    def gives(self) -> Frame:
        return Frame(self.repeats, self.layers[-1].size)

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {INPUT: self.input} | {layer.name: layer for layer in self.layers}

    @cached_property
    def first_word(self) -> dict[str, int]:
        """Inputs and neurons are numbered in one run, and each has a word for what it gives."""
        starts = accumulate((source.size for source in self.sources.values()), initial=0)
        return dict(zip(self.sources, starts, strict=False))

    @property
    def words(self) -> int:
        return sum(source.size for source in self.sources.values())

    @property
    def rests(self) -> bool:
        """Whether any layer has a refractory time."""
        return any(layer.rest for layer in self.layers)

    @property
    def kinds_of_state(self) -> list[str]:
        """What the gateware keeps a word of, for every input and neuron."""
        kept = {
            "given": True,
            "potential": True,
            "current": self.currents,
            "resting": self.rests,
            "potential_carry": self.carries,
            "current_carry": self.carries,
        }
        return [kind for kind, is_kept in kept.items() if is_kept]

    @property
    def state_words(self) -> int:
        """The size of the state's RAM. Each kind starts at a power of two."""
        return len(self.kinds_of_state) << (self.words - 1).bit_length()

    def fan_in(self, layer: Layer) -> int:
        return sum(each.fan_in(self.sources[each.source]) for each in layer.synapses)

    def spans(self, layer: Layer) -> Iterator[list[Span]]:
        """For each place, the words that it hears and where in a unit's weights they belong."""
        for place in product(*map(range, layer.places)):
            spans: list[Span] = []
            earlier_weights = 0
            for each in layer.synapses:
                source = self.sources[each.source]
                for at, weight, length in self._heard(layer, each, (place[0], place[1])):
                    span = Span(at, earlier_weights + weight, length)
                    if spans and _continues(spans[-1], span):
                        span = spans[-1]._replace(length=spans.pop().length + length)
                    spans.append(span)
                earlier_weights += each.fan_in(source)
            yield spans

    def _heard(self, layer: Layer, each: Synapses, place: tuple[int, int]) -> Iterator[Span]:
        name, (row, column) = each.source, place
        source = self.sources[name]
        if each.line:
            row += source.places[0]  # the same place in the next copy
            if row < layer.places[0]:
                name, source = layer.name, layer
            else:
                row -= layer.places[0]
        for span in each.spans(source, (row, column)):
            yield Span(self.first_word[name] + span.source, span.weight, span.length)

    def arrays(self) -> dict[str, Array]:
        """LAYER.SYNAPSES is (units, window) by row, column and unit. The rest have one per unit."""
        arrays = {}
        for layer in self.layers:
            kind = np.int8 if layer.weight_bits == 8 else np.int16
            for each in layer.synapses:
                shape = layer.units, each.fan_in(self.sources[each.source])
                arrays[f"{layer.name}.{each.name}"] = Array(shape, kind)
            for name in CONSTANTS:
                arrays[f"{layer.name}.{name}"] = Array((layer.units,), np.int16)
        return arrays

    def check(self, weights: Weights) -> None:
        for layer in self.layers:
            for name in "current_decay", "potential_decay":
                decay = weights[f"{layer.name}.{name}"]
                require(
                    0 <= decay.min() <= decay.max() <= ONE, f"{layer.name}.{name} is 0 to {ONE}"
                )
            kept = self.currents or not weights[f"{layer.name}.current_decay"].any()
            require(kept, f"{layer.name}.current_decay is 0 in a design without currents")
            lowers = layer.reset != "lower" or weights[f"{layer.name}.reset"].min() >= 0
            require(lowers, f"{layer.name}.reset must not be negative")
            largest = np.abs(weights[f"{layer.name}.bias"].astype(np.int64)) << layer.bias_shift
            for each in layer.synapses:
                sizes = np.abs(weights[f"{layer.name}.{each.name}"].astype(np.int64))
                limits = self.sources[each.source].limits + layer.limits * each.line
                largest += sizes.sum(axis=1) * max(map(abs, limits))
            require(largest.max() < 1 << 31, f"{layer.name}: a neuron's sum could pass 32 bits")

    def golden(self, weights: Weights) -> Engine:
        return Engine(self, weights)

    def image(self, weights: Weights) -> bytes:
        return memory.image(self, weights)


def _continues(before: Span, after: Span) -> bool:
    return after[:2] == (before.source + before.length, before.weight + before.length)
