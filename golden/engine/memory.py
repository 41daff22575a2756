"""How a network lies in the engine's RAM, which is also its image in flash. Words are 16 bits.

First come the spans of every place of every layer, three words each:

    the first word of state that the span hears
    the offset in a unit's record of the weight for that word, with ENDS_PLACE and ENDS_LAYER
    the last word of state that it hears

Then comes a record for each unit of each layer: its CONSTANTS, then its weights, padded to whole
words. All places of a layer use the same records, so shared weights are stored once.
"""

from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from pulsear.golden.engine.layers import CONSTANTS
from pulsear.golden.stage import Weights

if TYPE_CHECKING:
    from pulsear.golden.engine.design import EngineDesign

MOST_BYTES = 1 << 16  # two SPRAMs
SPAN_WORDS = 3
OFFSET_BITS = 14
ENDS_PLACE, ENDS_LAYER = 1 << OFFSET_BITS, 2 << OFFSET_BITS
FIRST_WEIGHT = 2 * len(CONSTANTS)  # its offset in a record


class Layout(NamedTuple):
    """All but the count of spans is in bytes."""

    spans: int
    record_sizes: list[int]  # by layer
    first_records: list[int]
    size: int

    @classmethod
    def of(cls, design: "EngineDesign") -> Self:
        layers = design.layers
        spans = sum(len(place) for layer in layers for place in design.spans(layer))
        words = [-(-design.fan_in(layer) * layer.weight_bits // 16) for layer in layers]
        sizes = [FIRST_WEIGHT + 2 * n for n in words]
        totals = (size * layer.units for size, layer in zip(sizes, layers, strict=True))
        *firsts, end = accumulate(totals, initial=2 * SPAN_WORDS * spans)
        return cls(spans, sizes, firsts, end)


def image(design: "EngineDesign", weights: Weights) -> bytes:
    spans, records = [], []
    for layer in design.layers:
        weight_bytes = layer.weight_bits // 8
        for place in design.spans(layer):
            for source, weight, length in place:
                spans.append([source, FIRST_WEIGHT + weight * weight_bytes, source + length - 1])
            spans[-1][1] |= ENDS_PLACE
        spans[-1][1] |= ENDS_LAYER
        parts = layer.constants(weights).astype("<i2"), layer.synapse_weights(weights)
        record = np.hstack(
            [part.astype(f"<i{part.itemsize}", "C").view(np.uint8) for part in parts]
        )
        records.append(np.pad(record, ((0, 0), (0, record.shape[1] % 2))).tobytes())
    return np.array(spans, "<u2").tobytes() + b"".join(records)
