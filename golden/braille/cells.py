"""Cells, as numbers and as text. Dot 1 is the lowest bit, as it is in Unicode."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BLANK = "\u2800"
# Where each dot lies, as x and y from the cell's centre, in dot pitches.
PLACES = np.array([(x, y) for x in (-0.5, 0.5) for y in (-1.0, 0.0, 1.0)])
MIRRORED, UPSIDE_DOWN = [3, 4, 5, 0, 1, 2], [2, 1, 0, 5, 4, 3]  # the dots after a flip


class Cells(NamedTuple):
    centres: NDArray[np.float64]  # x and y in pixels, from the picture's corner
    dots: NDArray[np.int64]
    pitch: float  # pixels from dot to dot


def bits(dots: NDArray) -> NDArray[np.int64]:
    return dots[..., None] >> np.arange(6) & 1


def packed(raised: NDArray) -> NDArray[np.int64]:
    return raised @ (1 << np.arange(6))


def rotation(angle: float) -> NDArray[np.float64]:
    """Turns rows of x and y that multiply it from the left, clockwise in a picture."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
