"""A model as it lies in flash: magic and version, fingerprint, table, weights, and checksums."""

import enum
import hashlib

from pulsear.golden.device import table
from pulsear.golden.device.crc import crc32

VERSION = 2
MAGIC = b"PLS" + bytes([VERSION])
HEADER = 8  # the magic, then the fingerprint
CHECKSUM = 4


class Refusal(enum.IntEnum):
    """Why a device did not accept the image that it last read."""

    NONE = 0
    MISSING = 1  # blank flash, no flash, or another version of the layout
    FINGERPRINT = 2  # the model is for another bitstream
    CORRUPT = 3


def pack(fingerprint: bytes, weights: bytes, entries: bytes = b"") -> bytes:
    """The image. `entries` is from `table.make`.

    A checksum of the image so far follows the table, which leaves zero in a CRC register. So one
    register checks every byte, and yet the last checksum depends on the weights alone.
    """
    start = MAGIC + fingerprint + entries.ljust(table.SIZE, b"\0")
    body = start + crc32(start) + weights
    return body + crc32(body)


def checksum(weights: bytes) -> bytes:
    """What a device that has loaded these weights reports."""
    return pack(bytes(4), weights)[-CHECKSUM:]


def fingerprint_of(design: str) -> bytes:
    """Four bytes that are equal for models which run on the same bitstream."""
    return hashlib.sha256(design.encode()).digest()[:4]
