"""What a device sends: frames of 64 pairs of little-endian words, a sample and then a field.

One pair leaves in each sample period, so nothing is queued and a frame's number tells the time.
"""

import enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.device.crc import crc16, mirror
from pulsear.golden.device.image import Refusal
from pulsear.golden.errors import CheckError

CLOCK = 12_000_000
PERIOD = 256  # clocks per sample
SAMPLE_RATE = CLOCK // PERIOD
DIVISOR = 4  # clocks per bit of the UART
BAUD = CLOCK // DIVISOR

VERSION = 1
SYNC = 0xA5
SAMPLES = 64
SIZE = 4 * SAMPLES
NUMBERS = 1 << 16  # frame numbers wrap here
FAULT_MEMORY = 1024  # frames for which the status shows a fault that has gone, at most
QUEUE = 256  # so does the count of words taken; one fewer may wait in the device

# Fields. The model's checksum fills two, and those from OUTPUT up to CRC carry the core's output.
START, NUMBER, STATUS, TAKEN, MODEL, OUTPUT, CRC = 0, 1, 2, 3, 4, 8, 63
LAST = 1 << 8  # set in an output field if its byte ends a packet,
FILLED = 1 << 9  # if it holds a byte at all,
ALERTS = 1 << 10  # and if the byte names a class that raises the alert pin
REFUSAL_SHIFT = 8


class Status(enum.IntFlag):
    READY = 1  # the core has its model
    HOST = 2  # the host feeds it, not the microphone
    AUDIO = 4  # the samples are the microphone's, not zeros
    DEAD = 8
    CLIPPING = 16
    LATE = 32
    GARBLED = 64
    ALERT = 128  # a present event raises the pin, whatever step its rhythm is on
    REPORTS_ALERTS = 1024  # ALERT and ALERTS mean something; pulsear 0.1 left all three zero


class Frame(NamedTuple):
    number: int
    status: Status
    refusal: Refusal
    taken: int
    checksum: bytes
    samples: NDArray[np.int16]
    output: NDArray[np.uint16]  # bytes, with bit 8 set on the last of a packet
    alerts: NDArray[np.bool_]  # for each of them, its ALERTS


def _parse(data: bytes) -> Frame:
    samples, fields = np.frombuffer(data, "<u2").reshape(SAMPLES, 2).T
    if (version := fields[START] >> 8) != VERSION:
        raise CheckError(f"the device speaks protocol {version}, not {VERSION}: flash it again")
    output, status = fields[OUTPUT:CRC], int(fields[STATUS])
    output = output[output & FILLED != 0]
    return Frame(
        int(fields[NUMBER]),
        Status(status & sum(Status)),
        Refusal(status >> REFUSAL_SHIFT & 3),
        int(fields[TAKEN]) % QUEUE,
        mirror(fields[MODEL : MODEL + 2].tobytes()),
        samples.astype(np.int16),
        output % FILLED,
        output & ALERTS != 0,
    )


class Deframer:
    """Finds the whole frames in bytes that arrive in any pieces, and skips everything else."""

    def __init__(self) -> None:
        self.rest = b""

    def __call__(self, data: bytes) -> list[Frame]:
        data, at, frames = self.rest + data, 0, []
        while 0 <= (start := data.find(SYNC, at + 2) - 2) <= len(data) - SIZE:
            frame = data[start : start + SIZE]
            # The two empty fields keep a lucky checksum in noise from passing for a frame.
            if frame[26:28] == frame[30:32] == b"\0\0" and crc16(frame[:-2]) == frame[-2:]:
                frames.append(_parse(frame))
                at = start + SIZE
            else:
                at = start + 1
        self.rest = data[max(at, len(data) - SIZE) :]
        return frames
