"""What a host sends: a word, three flags and a checksum, in five bytes of seven bits each.

Bit 7 is set in the last byte only, so a receiver finds its place again after one message.
"""

import enum

import numpy as np
from numpy.typing import ArrayLike

from pulsear.golden.device.crc import crc16_of_bits

SIZE = 5  # bytes
BYTE_BITS = 7  # of the message in each
BODY = 19  # bits before the checksum


class Request(enum.IntFlag):
    """Each message states the whole mode, which lapses when messages stop."""

    NOTHING = 0
    WORD = 1  # the word is input for the core
    HOST = 2  # feed the core from the host; a change either way restarts it
    AUDIO = 4  # send the microphone's samples


def encode(request: Request, words: ArrayLike = (0,)) -> bytes:
    """A message for each word."""
    bodies = np.asarray(words, np.int64).ravel() & 0xFFFF | int(request) << 16
    checks = np.array([crc16_of_bits(body, BODY) for body in bodies.tolist()], np.int64)
    pieces = (bodies | checks << BODY)[:, None] >> BYTE_BITS * np.arange(SIZE) & 0x7F
    pieces[:, -1] |= 0x80
    return pieces.astype(np.uint8).tobytes()
