"""From the network's outputs to cells, and from cells to lines of text."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import expit

from pulsear.golden.braille import network
from pulsear.golden.braille.cells import BLANK, MIRRORED, UPSIDE_DOWN, Cells, packed
from pulsear.golden.braille.network import CENTRE, DOTS, PITCH, SHIFT, SIZE, STRIDE, Weights

LIKELY = 0.25  # the least chance of a centre
UNSURE, SURE = 0.5, 0.8  # chances that a cell is rightly read
ROOM = 11, 7  # outputs, down and across, in which there is one centre at most
ASTRAY = 0.6  # dot pitches off the grid
# Across and down: the dots of the first edge and of the last, and the bits from dot to dot.
EDGES = (0b000111, 0b111000, 3), (0b001001, 0b100100, 1)
NEXT_CELL = 3.6  # dot pitches within which a cell is its neighbour's next


def _flipped(picture: NDArray, axis: int) -> NDArray:
    """About its first row or column, so that the outputs fall on the same grid."""
    return np.roll(np.flip(picture, axis), 1, axis)


def outputs(weights: Weights, grey: NDArray, careful: bool) -> NDArray[np.float32]:
    """A careful look also reads the picture's two mirror images, and averages."""
    contrast = network.relief(grey)
    found = [network.forward(weights, contrast)]
    for axis, order in enumerate((UPSIDE_DOWN, MIRRORED) if careful else ()):
        other = _flipped(network.forward(weights, _flipped(contrast, axis)), axis)
        other[..., DOTS] = other[..., DOTS][..., order]
        other[..., SHIFT.stop - 1 - axis] *= -1
        found.append(other)
    return np.mean(found, 0)


def peaks(found: NDArray) -> tuple[Cells, NDArray]:
    """The cells, and the chance that each is there and rightly read."""
    chance = expit(found[..., CENTRE])
    smooth = ndimage.gaussian_filter(chance, 0.7)
    rows, columns = np.nonzero((smooth == ndimage.maximum_filter(smooth, ROOM)) & (chance > LIKELY))
    rows, columns = (at[(found[rows, columns, DOTS] > 0).any(1)] for at in (rows, columns))
    cells = found[rows, columns]
    centres = (np.column_stack([columns, rows]) + cells[:, SHIFT]) * STRIDE + 0.5
    pitch = PITCH * float(np.exp(np.median(cells[:, SIZE]))) if len(cells) else PITCH
    sureness = chance[rows, columns] * expit(np.abs(cells[:, DOTS])).prod(1)
    return Cells(centres, packed(cells[:, DOTS] > 0), pitch), sureness


def _steps(cells: Cells, reach: float) -> NDArray:
    """The ways from cells to others on their right, in the same line and within `reach` pitches."""
    ways = (cells.centres[:, None] - cells.centres[:400]).reshape(-1, 2) / cells.pitch
    return ways[(ways[:, 0] > 1) & (ways[:, 0] < reach) & (np.abs(ways[:, 1]) < 1.7)]


def skew(cells: Cells) -> float:
    """The slope of the lines, in radians."""
    ways = _steps(cells, 6)
    return float(np.median(np.arctan2(ways[:, 1], ways[:, 0]))) if len(ways) else 0.0


def lines(cells: Cells) -> list[list[int]]:
    """The cells' indices in reading order. Each line is followed from the left, as it may curve."""
    found: list[list[int]] = []
    x, y = cells.centres.T
    for n in np.argsort(x).tolist():
        gaps = [abs(y[n] - y[line[-3:]].mean()) for line in found]
        if gaps and min(gaps) < 1.9 * cells.pitch:
            found[int(np.argmin(gaps))].append(n)
        else:
            found.append([n])
    return sorted(found, key=lambda line: y[line].mean())


def _cell_step(cells: Cells) -> float:
    ways = _steps(cells, NEXT_CELL)
    return cells.pitch * float(np.median(ways[:, 0]) if len(ways) else 2.5)


def _off_grid(ways: NDArray, axis: int, step: float, pitch: float) -> float:
    """From the ways to firm cells. Zero if the nearest disagree, as on a curved page."""
    ways = ways[np.argsort(np.abs(ways[:, 0]))[:3]]
    offs = ways[:, 1] if axis else ways[:, 0] - step * np.rint(ways[:, 0] / step)
    trusted = len(ways) > 1 and abs(ways[0, 0]) < 8.5 * step and np.ptp(offs) < 0.3 * pitch
    return float(np.median(offs)) if trusted else 0.0


def _dots_at(found: NDArray, centre: NDArray) -> int:
    x, y = np.rint((centre - 0.5) / STRIDE).astype(int).clip(0, np.array(found.shape[1::-1]) - 1)
    return int(packed(found[y, x, DOTS] > 0))


def aligned(cells: Cells, sureness: NDArray, found: NDArray) -> Cells:
    """Put each cell on the grid of its firm neighbours, which are sure and touch both their edges.

    A cell with an empty edge looks the same a row or a column over. One that is a whole dot astray
    has its dots moved; one that is between two readings is read again where it should be.
    """
    centres, dots, step = cells.centres.copy(), cells.dots.copy(), _cell_step(cells)
    for line in map(np.array, lines(cells)):
        for axis, (first, last, shift) in enumerate(EDGES):
            firm = line[
                (dots[line] & first > 0) & (dots[line] & last > 0) & (sureness[line] > SURE)
            ]
            for n in np.setdiff1d(line, firm):
                off = _off_grid(cells.centres[firm] - cells.centres[n], axis, step, cells.pitch)
                if abs(off) > ASTRAY * cells.pitch and not dots[n] & (first if off > 0 else last):
                    centres[n, axis] += off
                    dots[n] = dots[n] >> shift if off > 0 else dots[n] << shift
                elif off and sureness[n] < UNSURE:
                    centres[n, axis] += off
                    beyond = np.eye(2)[axis] * np.clip(off, -STRIDE / 2, STRIDE / 2)
                    dots[n] = _dots_at(found, centres[n] + beyond) or dots[n]
    return Cells(centres, dots, cells.pitch)


def text(cells: Cells) -> list[str]:
    """Lines of Unicode braille, with their blanks and indents."""
    step, x = _cell_step(cells), cells.centres[:, 0]
    found = []
    for line in lines(cells):
        blanks = np.rint(np.diff(x[line], prepend=x.min() - step) / step).astype(int) - 1
        signs = (chr(ord(BLANK) + dots) for dots in cells.dots[line])
        found.append("".join(BLANK * n + sign for n, sign in zip(blanks, signs, strict=True)))
    return found
