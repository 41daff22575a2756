"""Rows of 16-bit words as a core's packets: bytes, low one first, with bit 8 set on the last."""

import numpy as np
from numpy.typing import NDArray


def packets(rows: NDArray) -> NDArray[np.uint16]:
    data = np.ascontiguousarray(rows, "<u2").view(np.uint8).astype(np.uint16)
    data[:, -1] |= 1 << 8
    return data
