"""Copies a serial port to a pipe. `SerialLink` runs this file as a process of its own.

Linux holds 4 KB for a serial port, which is 22 ms of frames, and the device does not wait. A thread
would stop whenever its process does: in a garbage collection, in a library that keeps Python's
lock, or on Ctrl-Z. This process does nothing else, and imports nothing of pulsear.
"""

import contextlib
import os
import select
import sys
import time

STALE_S = 0.1  # the USB chip may still hold frames from whenever the port was last closed
PARENT, PIPE = 0, 1  # standard input carries nothing, and ends when the parent does


def relay(port: int) -> None:
    """Sends one byte to say that it has started. Ends when the port or the parent is gone."""
    fresh = time.monotonic() + STALE_S
    while (left := fresh - time.monotonic()) > 0:
        if select.select([port], [], [], left)[0]:
            os.read(port, 1 << 16)
    data = b"\0"
    while data:
        data = data[os.write(PIPE, data) :]
        if not data and PARENT not in select.select([port, PARENT], [], [])[0]:
            data = os.read(port, 1 << 16)


if __name__ == "__main__":
    with contextlib.suppress(OSError):  # the parent sees the pipe close, and says so
        relay(int(sys.argv[1]))
