"""Bytes to and from a device."""

import time
from typing import Protocol

import serial

from pulsear.golden.device.frames import BAUD
from pulsear.golden.errors import CheckError, InputError


class Link(Protocol):
    def read(self) -> bytes:
        """What has arrived, after a short wait at most."""

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class SerialLink:
    def __init__(self, port: str) -> None:
        self.name = port
        try:
            self.port = serial.Serial(port, BAUD, timeout=0.05, write_timeout=2, exclusive=True)
        except (OSError, ValueError) as error:
            raise InputError(f"{port}: cannot be opened as a serial port ({error})") from None
        # The USB chip may still hold frames from whenever the port was last closed.
        fresh = time.monotonic() + 0.1
        while time.monotonic() < fresh:
            self.read()

    def read(self) -> bytes:
        try:
            return self.port.read(max(1, self.port.in_waiting))
        except OSError as error:
            raise CheckError(f"{self.name}: the device is gone ({error})") from None

    def write(self, data: bytes) -> None:
        try:
            self.port.write(data)
        except OSError as error:
            raise CheckError(f"{self.name}: the device takes no bytes ({error})") from None

    def close(self) -> None:
        self.port.close()
