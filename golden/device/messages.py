"""What a host sends: a word, three flags and a checksum, in five bytes of seven bits each.

Bit 7 is set in the last byte only, so a receiver finds its place again after one message.
"""

import enum

import numpy as np
from numpy.typing import ArrayLike

from pulsear.golden.device.crc import POLYNOMIAL_16

SIZE = 5
BODY = 19  # bits before the checksum


class Ask(enum.IntFlag):
    """Each message states the whole mode, which lapses when messages stop."""

    NOTHING = 0
    WORD = 1  # the word is input for the core
    HOST = 2  # feed the core from the host; a change either way restarts it
    AUDIO = 4  # send the microphone's samples


def encode(ask: Ask, words: ArrayLike = (0,)) -> bytes:
    """A message for each word."""
    bits = np.asarray(words, np.int64).ravel() & 0xFFFF | int(ask) << 16
    crc, taps = np.full_like(bits, 0xFFFF), int(f"{POLYNOMIAL_16:016b}"[::-1], 2)
    for bit in range(BODY):
        crc = crc >> 1 ^ taps * ((crc ^ bits >> bit) & 1)
    groups = (bits | crc << BODY)[:, None] >> 7 * np.arange(SIZE) & 0x7F
    groups[:, -1] |= 0x80
    return groups.astype(np.uint8).tobytes()
