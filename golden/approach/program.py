"""The dense engine's memory image: a program that its one multiplier runs on every step.

The program is a list of runs. A run multiplies consecutive words of state by the signed bytes that
follow its header, and adds the products to a sum:

    byte 0   the first word's address, low 8 bits
    byte 1   its high 2 bits, then the flags of `Flag`
    byte 2   the number of weights, less one

There are two banks of state, this step's and the last one's. Results go to consecutive words after
the inputs, in the order in which they are made.
"""

from collections.abc import Iterator, Mapping
from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach.layers import LONGEST_RUN, UNIT, LayersDesign


class Flag(IntFlag):
    NONE = 0
    OLD = 1 << 2  # read the last step's bank
    RAW = 1 << 3  # take a word as it is, not its pulses
    BIAS = 1 << 4  # take the constant BIAS
    STORE = 1 << 5  # then saturate the sum, write it to the next neuron's word and clear it
    LEAK = 1 << 6  # with STORE: shift the sum down first
    NEXT = 1 << 7  # with STORE: that neuron is done


def _run(address: int, weights: NDArray, flags: Flag, then: Flag = Flag.NONE) -> Iterator[bytes]:
    for at in range(0, len(weights), LONGEST_RUN):
        part = weights[at : at + LONGEST_RUN].astype(np.int8)
        high, low = divmod(address + at, 256)
        last = at + LONGEST_RUN >= len(weights)
        yield bytes([low, high | flags | (then if last else 0), len(part) - 1]) + part.tobytes()


def _runs(design: LayersDesign, weights: Mapping[str, NDArray[np.int8]]) -> Iterator[bytes]:
    for w in design.wiring():
        rates = weights.get(f"{w.name}.rate")
        for neuron in range(w.places * w.units):
            place, j = divmod(neuron, w.units)
            yield from _run(0, weights[f"{w.name}.bias"][j : j + 1], Flag.BIAS)
            if w.recurrent:
                yield from _run(
                    w.first + place * w.units, weights[f"{w.name}.recurrent"][j], Flag.OLD
                )
            yield from _run(
                w.source + place * w.hop,
                weights[f"{w.name}.weights"][j],
                Flag.RAW if w.source == 0 else Flag.NONE,
                Flag.STORE if rates is not None else Flag.STORE | Flag.NEXT,
            )
            if rates is not None:
                word, rate = w.first + neuron, rates[j : j + 1].astype(int)
                yield from _run(word, rate, Flag.RAW)
                yield from _run(
                    word, UNIT - rate, Flag.RAW | Flag.OLD, Flag.STORE | Flag.LEAK | Flag.NEXT
                )


def assemble(design: LayersDesign, weights: Mapping[str, NDArray[np.int8]]) -> bytes:
    return b"".join(_runs(design, weights))
