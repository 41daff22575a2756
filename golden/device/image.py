"""A model as it lies in flash: magic and version, shape, lamp table, weights, checksum."""

import enum
import hashlib
from collections.abc import Sequence

from pulsear.golden.device.crc import crc32
from pulsear.golden.params import require

VERSION = 1
MAGIC = b"PLS" + bytes([VERSION])
HEADER = 8  # the magic, then the shape
TABLE = 256  # a Lamps byte for each class, and a checksum in the last four
CHECKSUM = 4


class Refusal(enum.IntEnum):
    """Why a device did not accept the image that it last read."""

    NONE = 0
    MISSING = 1  # blank flash, no flash, or another version of the layout
    SHAPE = 2
    CORRUPT = 3


class Lamps(enum.IntFlag):
    ALERT = 1
    APPROACHING = 2
    RECEDING = 4
    STEADY = 8
    SOURCE_1 = 16
    SOURCE_2 = 32
    SOURCE_3 = 64
    SOURCE_4 = 128


def lamp_table(classes: Sequence[tuple[str, str]], alert: Sequence[str] = ()) -> bytes:
    """What class 0 (no event) and then each (source, motion) lights.

    `alert` holds sources, motions and SOURCE:MOTION pairs; by default, whatever approaches.
    """
    names = [{source, motion, f"{source}:{motion}"} for source, motion in classes]
    known = sorted(set().union(*names))
    for name in alert:
        require(name in known, f"--alert {name}: choose from {', '.join(known) or 'nothing'}")
    sources = list(dict.fromkeys(source for source, _ in classes))
    table = bytearray(1)
    for (source, motion), matches in zip(classes, names, strict=True):
        alerts = Lamps.ALERT * bool(matches.intersection(alert or ["approaching"]))
        table.append(alerts | Lamps[motion.upper()] | Lamps.SOURCE_1 << sources.index(source) % 4)
    return bytes(table)


def pack(shape: bytes, weights: bytes, table: bytes = b"") -> bytes:
    """The image.

    The table ends with a checksum of the image so far, which leaves zero in a CRC register. So one
    register checks every byte, and yet the last checksum depends on the weights alone.
    """
    start = MAGIC + shape + table.ljust(TABLE - CHECKSUM, b"\0")
    body = start + crc32(start) + weights
    return body + crc32(body)


def checksum(weights: bytes) -> bytes:
    """What a device that has loaded these weights reports."""
    return pack(bytes(4), weights)[-CHECKSUM:]


def fingerprint_of(design: str) -> bytes:
    """Four bytes that are equal for models which run on the same bitstream."""
    return hashlib.sha256(design.encode()).digest()[:4]
