"""Whether a page is embossed on both sides.

A raised dot is bright towards the lamp and dark away from it. A dot of the other side is a dent,
and is shaded the opposite way. The network was not taught to ignore those.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pulsear.golden.braille.cells import PLACES, Cells, bits

BLUR = 0.2  # dot pitches
CLEAR = 1.3  # how much steeper a dot's own slope is than the opposite slopes around it
STRONG = 0.5  # of a usual dot's slope
# A dot of ink is level at its centre, and far from the paper's grey there. These are that slope,
# and that difference in a dot pitch, as shares of the slope at its rim.
INK_SLOPE, INK_DEPTH = 0.5, 0.26
DENTS, FEWEST_DENTS = 0.09, 5  # as a share of the clear dots, and as a count


def dents(grey: NDArray, cells: Cells) -> tuple[int, int]:
    """How many clear dots around the cells are shaded the rarer way, and how many in all."""
    level = np.log(grey.astype(np.float32) + 12)
    level -= ndimage.uniform_filter(level, round(3 * cells.pitch))
    down, across = (ndimage.gaussian_filter(level, BLUR * cells.pitch, o) for o in ((1, 0), (0, 1)))
    slope = across + 1j * down
    places = (cells.centres[:, None] + PLACES * cells.pitch).astype(int)
    x, y = places.clip(0, np.array(grey.shape[::-1]) - 1).reshape(-1, 2).T
    raised = bits(cells.dots).ravel() == 1
    # Squaring makes opposite slopes agree, so the lamp's line is found whichever side was read.
    lamp = np.exp(0.5j * np.angle((slope[y, x][raised] ** 2).sum()))
    slope = (slope / lamp).real

    def within(marks: NDArray, pitches: float) -> NDArray:
        return ndimage.maximum_filter(marks, 2 * round(pitches * cells.pitch) + 1)

    centre, usual, rim = (np.median(within(abs(slope), r)[y, x][raised]) for r in (0, 0.125, 0.5))
    depth = np.median(ndimage.gaussian_filter(level, BLUR * cells.pitch)[y, x][raised])
    if centre < INK_SLOPE * rim and abs(depth) > INK_DEPTH * rim * cells.pitch:
        return 0, 0

    def clear(slope: NDArray) -> NDArray:
        steep = slope > np.maximum(STRONG * usual, CLEAR * within(-slope, 0.6))
        return steep & (slope == within(slope, 0.6))

    # Only marks in the cells count, since a teacher's pencil between the lines has slopes too.
    inside = np.zeros(grey.shape, bool)
    inside[y, x] = True
    inside = within(inside, 0.75)
    rarer, commoner = sorted((clear(way * slope) & inside for way in (1, -1)), key=np.sum)
    return int(rarer.sum()), int(rarer.sum() + commoner.sum())


def double_sided(grey: NDArray, cells: Cells) -> bool:
    rarer, every = dents(grey, cells)
    return rarer >= max(FEWEST_DENTS, DENTS * every)
