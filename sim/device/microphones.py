"""Microphones for the pin-level bench: their timing, and what each makes of a sound.

docs/boards.md says which of these figures come from a data sheet.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.device import pdm

CLOCKS_PER_MS = 3000
PDM_FIRST = 47  # the bit on which the gateware opens its first window


class Part(NamedTuple):
    interface: str
    asleep: int  # clocks before it sends sound
    delay: int  # ns from an edge to valid data
    early: bool = False  # whether that edge is the rising one
    bits: int = 24
    offset: float = 0  # DC, as a share of full scale

    def play(self, sound: NDArray[np.floating]) -> tuple[NDArray[np.int64], NDArray[np.int16]]:
        """The words of sound.hex, and the sample that a device should send in each period."""
        if self.interface == "pdm":
            bits = modulate(np.repeat(sound, pdm.FACTOR))
            words = np.packbits(bits, bitorder="little").view("<u2").astype(np.int64)
            bits[: self.asleep] = 1
            return words, np.pad(pdm.decimate(bits[PDM_FIRST:]), (5, 0))
        steps = 1 << self.bits - 1
        level = np.clip(np.rint((sound + self.offset) * steps), -steps, steps - 1).astype(np.int64)
        words = level << 24 - self.bits
        awake = 64 * np.arange(len(words)) + 32 >= self.asleep
        return words & 0xFFFFFF, np.pad((awake * words >> 8).astype(np.int16), (1, 0))


PARTS = {
    "INMP441": Part("i2s", asleep=1 << 18, delay=100),
    "ICS-43434": Part("i2s", asleep=20 * CLOCKS_PER_MS, delay=100),
    "SPH0645": Part("i2s", asleep=50 * CLOCKS_PER_MS, delay=100, early=True, bits=18, offset=-0.05),
    "PDM": Part("pdm", asleep=10 * CLOCKS_PER_MS, delay=120),
}


def modulate(sound: NDArray[np.floating]) -> NDArray[np.uint8]:
    """A second-order sigma-delta modulator. Real microphones use a higher order."""
    bits, first, second = bytearray(), 0.0, 0.0
    for value in sound.tolist():
        bits.append(second >= 0)
        out = 2 * bits[-1] - 1
        first += value - out
        second += first - out
    return np.frombuffer(bits, np.uint8)
