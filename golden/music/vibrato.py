"""Finding vibrato in a pitch contour, so that its swings are not taken for notes.

A trill may be as fast and as wide. But a trill rests on each of its notes and jumps between them,
which the onset network hears, where vibrato is always on its way.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

LEAST, WIDEST = 0.3, 2.6  # semitones from a crest to a trough
QUICKEST, SLOWEST = 4, 14  # frames from a crest to a trough
FEWEST = 3  # swings in a row
OVERHANG = 1.5  # swings
# The onset score above which swings of a semitone are a trill, and its rise for each semitone more.
JUMP, JUMP_RISE = 0.0, 4.0


def runs(flags: NDArray) -> Iterator[tuple[int, int]]:
    """The start and the end of each run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)


def _turns(pitch: NDArray) -> NDArray:
    """Crests and troughs in turn: the frames after which the pitch goes back by LEAST or more."""
    values, turns, extreme, way = pitch.tolist(), [], 0, 0
    for frame, value in enumerate(values):
        gone = value - values[extreme]
        if gone * way > 0:
            extreme = frame
        elif abs(gone) >= LEAST:
            turns.append(extreme)
            extreme, way = frame, 1 if gone > 0 else -1
    return np.array([*turns[1:], extreme])


def _steadied(pitch: NDArray, onset: NDArray) -> tuple[NDArray, NDArray]:
    """As `steadied`, for a contour with no gaps."""
    steady, wavers = pitch.copy(), np.zeros(len(pitch), bool)
    smooth = ndimage.gaussian_filter1d(pitch, 0.7)
    turns = _turns(smooth)
    lengths, widths = np.diff(turns), np.abs(np.diff(smooth[turns]))
    swings = (lengths >= QUICKEST) & (lengths <= SLOWEST) & (widths <= WIDEST)
    for first, last in runs(swings):
        if last - first < FEWEST:
            continue
        own = turns[first : last + 1]
        length, width = np.median(lengths[first:last]), np.median(widths[first:last])
        jump = np.median(np.maximum.reduceat(onset[: own[-1]], own[:-1]))
        if jump > JUMP + JUMP_RISE * max(0, width - 1):
            continue
        middles = ndimage.median_filter((smooth[own[:-1]] + smooth[own[1:]]) / 2, 3, mode="mirror")
        # It goes on a little beyond its first turn and its last, while the pitch keeps to its band.
        most, band = round(OVERHANG * length), width / 2 + LEAST
        start, end = own[0], own[-1]
        while start > max(0, own[0] - most) and abs(pitch[start - 1] - middles[0]) < band:
            start -= 1
        while end < min(len(pitch), own[-1] + most) and abs(pitch[end] - middles[-1]) < band:
            end += 1
        centre = np.interp(np.arange(start, end), (own[:-1] + own[1:]) / 2, middles)
        steady[start:end] = pitch[start:end] - (pitch[start:end] - centre).clip(-width, width)
        wavers[start:end] = True
    return steady, wavers


def steadied(pitch: NDArray, onset: NDArray) -> tuple[NDArray, NDArray]:
    """The contour with each vibrato replaced by its centre, and which frames those are.

    `pitch` has a MIDI number for each frame, or NaN where there is none, and `onset` a score.
    """
    steady, wavers = pitch.copy(), np.zeros(len(pitch), bool)
    for start, end in runs(np.isfinite(pitch)):
        steady[start:end], wavers[start:end] = _steadied(pitch[start:end], onset[start:end])
    return steady, wavers
