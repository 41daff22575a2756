"""Seconds that wait in a temporary file, 128 bytes each."""

import tempfile
import threading

import numpy as np
from numpy.typing import NDArray

from pulsear.host.soundscape.source import SECOND

Piece = tuple[int, int]  # where some seconds are in the spool, and how many


class Spool:
    def __init__(self) -> None:
        self.file, self.lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115

    def put(self, block: NDArray) -> Piece:
        with self.lock:
            at = self.file.seek(0, 2)
            self.file.write(block.tobytes())
        return at, len(block)

    def get(self, piece: Piece) -> NDArray:
        self.file.seek(piece[0])
        return np.frombuffer(self.file.read(piece[1] * SECOND.itemsize), SECOND)
