"""Recall in fixed point, as the gateware does it: the generalised rule on binary patterns.

A state is words of 16 neurons, the first in the lowest bit, with 1 for +1. Spare bits mean nothing.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.chain import Chain
from pulsear.golden.device.image import fingerprint_of
from pulsear.golden.kernel import kernel
from pulsear.golden.memory.rules import POWER, RISE, STEPS
from pulsear.golden.packets import packets
from pulsear.golden.params import require
from pulsear.golden.softmin import OCTAVE, Softmin, SoftminDesign

MOST = 1024  # neurons, and patterns
MOST_POWER = 255 - RISE * STEPS
LOG_SHIFT = 4  # the bits by which logarithms are finer than costs
AGAIN = 1 << 16  # on the words of a state that goes round again
NEGATIVE, TIRED = 1, 2  # a pull's tag: the overlap's sign, and that this step must be the last


class Design(NamedTuple):
    neurons: int
    patterns: int

    @property
    def words(self) -> int:
        return -(-self.neurons // 16)

    @property
    def softmin(self) -> SoftminDesign:
        cost = int(self.logarithms().max()) * 255 >> LOG_SHIFT
        return SoftminDesign(self.patterns, tag_bits=2, cost_bits=cost.bit_length(), peak=63)

    def logarithms(self) -> NDArray[np.int32]:
        """Minus log2 of the overlap's size, by the number of neurons that differ."""
        size = np.maximum(np.abs(self.neurons - 2 * np.arange(self.neurons + 1)), 0.5)
        return np.rint(np.log2(self.neurons / size) * (OCTAVE << LOG_SHIFT)).astype(np.int32)


def to_words(states: NDArray) -> NDArray[np.uint16]:
    bits = np.pad(states > 0, ((0, 0), (0, -states.shape[1] % 16)))
    return np.packbits(bits, 1, "little").view("<u2")


def from_words(words: NDArray, neurons: int) -> NDArray[np.int8]:
    bits = np.unpackbits(words.astype("<u2").view(np.uint8), -1, neurons, "little")
    return 2 * bits.view(np.int8) - 1


@dataclass(frozen=True, eq=False)
class Model:
    patterns: NDArray[np.int8]  # rows of +1 and -1
    power: int = POWER

    core = "memory"
    sample_rate = 0  # cues come when the host sends them

    def __post_init__(self) -> None:
        shape = self.patterns.shape
        require(
            len(shape) == 2 and 0 < min(shape) <= max(shape) <= MOST,
            f"at most {MOST} patterns, of at most {MOST} values",
        )
        require((np.abs(self.patterns) == 1).all(), "binary patterns are +1 and -1")
        require(1 <= self.power <= MOST_POWER, f"the power is 1 to {MOST_POWER}")

    @property
    def design(self) -> Design:
        return Design(*self.patterns.shape[::-1])

    @property
    def shape(self) -> bytes:
        return fingerprint_of(f"memory {self.design}")

    def image(self) -> bytes:
        """The first power, then the patterns."""
        return bytes([self.power]) + to_words(self.patterns).tobytes()


@kernel
def _signs(patterns: NDArray, pulls: NDArray) -> NDArray:
    fields = np.zeros((len(pulls), patterns.shape[1]), np.int32)
    for n, r in zip(*np.nonzero(pulls)):  # noqa: B905
        fields[n] += pulls[n, r] * patterns[r]
    return fields >= 0


class Recall(Chain):
    """Cues in, a packet with each one's recalled state. The stages before that form a loop."""

    def __init__(self, model: Model) -> None:
        self.model, self.design = model, model.design
        self.stored, self.logarithms = to_words(model.patterns), self.design.logarithms()
        self.mask = to_words(np.ones((1, self.design.neurons)))
        self.padded = from_words(self.stored, 16 * self.design.words)
        self.last = np.arange(self.design.patterns) == self.design.patterns - 1
        self.softmin = self.design.softmin
        self.waiting, self.step = np.empty(0, np.int32), 0
        loop = {"overlaps": self.overlaps, "costs": self.costs, "pulls": Softmin(self.softmin)}
        super().__init__(loop.items(), [("states", self.states), ("packets", packets)])  # type: ignore[arg-type]

    def overlaps(self, state: NDArray) -> NDArray[np.int32]:
        """For each pattern, from the top: the neurons that differ, AGAIN, and `last`."""
        differ = np.bitwise_count((state.astype(np.uint16) ^ self.stored) & self.mask)
        return differ.sum(1, dtype=np.int32) << 2 | (state[-1] >= AGAIN) << 1 | self.last

    def costs(self, overlaps: NDArray) -> NDArray[np.int32]:
        self.step = self.step + 1 if overlaps[0] & 2 else 0
        differ, power = overlaps >> 2, self.model.power + RISE * self.step
        tag = NEGATIVE * (2 * differ > self.design.neurons) + TIRED * (self.step == STEPS - 1)
        return self.softmin.pack(power * self.logarithms[differ] >> LOG_SHIFT, tag, self.last)

    def states(self, pulls: NDArray) -> NDArray[np.int32]:
        """The next state. Once a single pattern pulls, the entropy is zero and recall is over."""
        strength, tag, _ = self.softmin.unpack(pulls)
        signs = _signs(self.padded, np.where(tag & NEGATIVE, -strength, strength)[None])
        again = np.count_nonzero(strength) > 1 and not tag[0] & TIRED
        return np.packbits(signs, bitorder="little").view("<u2").astype(np.int32) | AGAIN * again

    def trace(self, x: NDArray) -> dict[str, NDArray]:
        words = np.concatenate([self.waiting, x.ravel().astype(np.uint16)])
        cues, self.waiting = np.split(words, [len(words) - len(words) % self.design.words])
        *loop, _ = self.stages
        found: dict[str, list[NDArray]] = {name: [] for name in self.stages}
        for value in cues.reshape(-1, self.design.words):
            while True:
                for name in loop:
                    found[name].append(value := self.stages[name](value))
                if value[0] < AGAIN:
                    break
            found["packets"].append(packets(value[None])[0])
        widths = *[self.design.patterns] * 3, self.design.words, 2 * self.design.words
        return {
            name: np.array(rows, np.int32).reshape(-1, width)
            for (name, rows), width in zip(found.items(), widths, strict=True)
        }
