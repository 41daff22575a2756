"""The stages of recall in fixed point: the generalised rule on binary patterns.

A state is words of 16 neurons, the first in the lowest bit, with 1 for +1. Spare bits mean nothing.
"""

from collections import deque
from functools import cache

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.chain import WholeRows
from pulsear.golden.kernel import kernel
from pulsear.golden.memory.rules import RISE, STEPS
from pulsear.golden.softmin import OCTAVE, SoftminDesign
from pulsear.golden.stage import Array, Frame, Golden, StageDesign, Weights

MOST = 1024  # neurons, and patterns
MOST_POWER = 255 - RISE * STEPS
LOG_SHIFT = 4  # the bits by which logarithms are finer than costs
AGAIN = 1 << 16  # on the words of a state that goes round again
# An overlap holds, from its lowest bit: whether it is the last pattern's, whether its state has
# been round before, and how many neurons differ.
LAST, RETURNED, DIFFER_SHIFT = 1, 2, 2
NEGATIVE, FINAL_STEP = 1, 2  # a pull's tag: the overlap's sign, and that this step must be the last
TAG_BITS = 2


@cache
def logarithms(neurons: int) -> NDArray[np.int32]:
    """Minus log2 of the overlap's size, by the number of neurons that differ."""
    size = np.maximum(np.abs(neurons - 2 * np.arange(neurons + 1)), 0.5)
    return np.rint(np.log2(neurons / size) * (OCTAVE << LOG_SHIFT)).astype(np.int32)


class Size(StageDesign):
    """All that the design of any stage of the memory depends on."""

    neurons: int = Field(ge=1, le=MOST)
    patterns: int = Field(ge=1, le=MOST)

    @property
    def words(self) -> int:
        """In a state."""
        return -(-self.neurons // 16)

    @property
    def softmin(self) -> SoftminDesign:
        """The stage that turns costs into pulls."""
        cost = max(1, int(logarithms(self.neurons).max()) * 255 >> LOG_SHIFT)
        return SoftminDesign(
            entries=self.patterns, tag_bits=TAG_BITS, cost_bits=cost.bit_length(), peak=63
        )


class HoldsPatterns(Size):
    """A stage with its own copy of the patterns."""

    @property
    def stride(self) -> int:
        """The words of RAM for a pattern. It is a power of two, so no address needs a product."""
        return 1 << (self.words - 1).bit_length()

    def arrays(self) -> dict[str, Array]:
        return {"patterns": Array((self.patterns, self.words), np.uint16)}

    def image(self, weights: Weights) -> bytes:
        padded = np.pad(weights["patterns"], ((0, 0), (0, self.stride - self.words)))
        return padded.astype("<u2").tobytes()


class LoopDesign(Size):
    """Admits a cue, sends its states round until one has settled, and lets that one out."""

    component = "pulsear.hdl.memory.loop:Loop"
    input_ports = ("i", "returned")

    @property
    def takes(self) -> Frame:
        return Frame(1, self.words)

    @property
    def gives(self) -> Frame:
        return Frame(STEPS, self.words)

    def golden(self, weights: Weights) -> Golden:
        return Loop(self.words)


class Loop:
    """One cue is in the loop at a time, so at most one state returns between two calls."""

    def __init__(self, words: int) -> None:
        self.rows, self.nothing = WholeRows(words, np.uint16), np.empty((0, words), np.int32)
        self.cues: deque[NDArray] = deque()
        self.busy = False

    def __call__(self, cues: NDArray, returned: NDArray) -> dict[str, NDArray]:
        if cues.size:
            self.cues.extend(self.rows(cues).astype(np.int32)[:, None])
        present = recalled = self.nothing
        if returned.size and returned[0, 0] & AGAIN:
            present = returned
        elif returned.size:
            recalled, self.busy = returned.astype(np.int16), False
        if self.cues and not self.busy:
            present, self.busy = self.cues.popleft(), True
        return {"recalled": recalled, "o": present}


@kernel
def _overlaps(states: NDArray, patterns: NDArray, neurons: int) -> NDArray:
    out = np.empty((len(states), len(patterns)), np.int32)
    for n, state in enumerate(states):
        for r, pattern in enumerate(patterns):
            differ = 0
            for w in range(len(state)):
                bits = (state[w] ^ pattern[w]) & ((1 << min(16, neurons - 16 * w)) - 1)
                while bits:
                    bits &= bits - 1  # clears the lowest one
                    differ += 1
            out[n, r] = differ << DIFFER_SHIFT | RETURNED * (state[0] >= AGAIN)
        out[n, -1] |= LAST
    return out


class OverlapsDesign(HoldsPatterns):
    """States in; for each pattern, how many neurons differ from it."""

    component = "pulsear.hdl.memory.overlaps:Overlaps"

    @property
    def takes(self) -> Frame:
        return Frame(1, self.words)

    @property
    def gives(self) -> Frame:
        return Frame(1, self.patterns)

    def golden(self, weights: Weights) -> Golden:
        patterns, neurons = weights["patterns"], self.neurons
        return lambda states: _overlaps(states, patterns, neurons)


@kernel
def _costs(overlaps: NDArray, table: NDArray, power: int, step: NDArray) -> NDArray:
    """`step` holds the number of the last state's step."""
    out, neurons = np.empty_like(overlaps), len(table) - 1
    for n, row in enumerate(overlaps):
        step[0] = step[0] + 1 if row[0] & RETURNED else 0
        for r, overlap in enumerate(row):
            differ = overlap >> DIFFER_SHIFT
            cost = (power + RISE * step[0]) * table[differ] >> LOG_SHIFT
            tag = NEGATIVE * (2 * differ > neurons) | FINAL_STEP * (step[0] == STEPS - 1)
            out[n, r] = (cost << TAG_BITS | tag) << 1 | overlap & LAST
    return out


class CostsDesign(Size):
    """Raises each overlap to this step's power, as a logarithm."""

    component = "pulsear.hdl.memory.costs:Costs"

    @property
    def takes(self) -> Frame:
        return Frame(1, self.patterns)

    def arrays(self) -> dict[str, Array]:
        return {"power": Array((), np.uint8)}

    def image(self, weights: Weights) -> bytes:
        return weights["power"].tobytes()

    def golden(self, weights: Weights) -> Golden:
        table, power, step = logarithms(self.neurons), int(weights["power"]), np.zeros(1, np.int32)
        return lambda overlaps: _costs(overlaps, table, power, step)


@kernel
def _next_states(pulls: NDArray, patterns: NDArray) -> NDArray:
    out = np.zeros((len(pulls), patterns.shape[1]), np.int32)
    for n, row in enumerate(pulls):
        fields, pulling = np.zeros((patterns.shape[1], 16), np.int32), 0
        for r, pull in enumerate(row):
            strength = pull >> TAG_BITS + 1
            if strength:
                pulling += 1
                signed = -strength if pull >> 1 & NEGATIVE else strength
                for w in range(len(fields)):
                    for bit in range(16):
                        fields[w, bit] += signed * (2 * (patterns[r, w] >> bit & 1) - 1)
        # Once a single pattern pulls, the entropy is zero and recall is over.
        again = pulling > 1 and not row[0] >> 1 & FINAL_STEP
        for w in range(len(fields)):
            out[n, w] = AGAIN * again
            for bit in range(16):
                out[n, w] |= (fields[w, bit] >= 0) << bit
    return out


class NeuronsDesign(HoldsPatterns):
    """Each pattern's pull in; the next state out, marked if it has not settled."""

    component = "pulsear.hdl.memory.neurons:Neurons"

    @property
    def takes(self) -> Frame:
        return Frame(1, self.patterns)

    @property
    def gives(self) -> Frame:
        return Frame(1, self.words)

    def golden(self, weights: Weights) -> Golden:
        patterns = weights["patterns"]
        return lambda pulls: _next_states(pulls, patterns)
