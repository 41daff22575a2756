"""Zwicker's loudness of stationary sound in a free field. The tables are ISO 532-1's, annex A."""

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.kernel import kernel

POINTS = 240  # one every 0.1 Bark
CHANNELS = 48  # of the cochleagram: one every 0.5 Bark
LOUDEST = 120.0  # dB; the standard ends here

# A.3: below 300 Hz the ear is less sensitive, the more so the quieter the band.
LOW_RANGES = np.array([45, 55, 65, 71, 80, 90, 100, 120.0])
LOW_GAINS = -np.array(
    [
        [32, 24, 16, 10, 5, 0, 7, 3, 0, 2, 0],
        [29, 22, 15, 10, 4, 0, 7, 2, 0, 2, 0],
        [27, 19, 14, 9, 4, 0, 6, 2, 0, 2, 0],
        [25, 17, 12, 9, 3, 0, 5, 2, 0, 2, 0],
        [23, 16, 11, 7, 3, 0, 4, 1, 0, 1, 0],
        [20, 14, 10, 6, 3, 0, 4, 1, 0, 1, 0],
        [18, 12, 9, 6, 2, 0, 3, 1, 0, 1, 0],
        [15, 10, 8, 4, 2, 0, 3, 1, 0, 1, 0],
    ],
    np.float64,
)
# For each critical band: the ear's attenuation, the threshold in quiet, the correction from a third
# of an octave to a critical band, and the upper edge in tenths of a Bark.
EAR = np.array([0] * 10 + [-0.5, -1.6, -3.2, -5.4, -5.6, -4, -1.5, 2, 5, 12])
QUIET = np.array([30, 18, 12, 8, 7, 6, 5, 4] + [3.0] * 12)
WIDTH = np.array(
    [-0.25, -0.6, -0.8, -0.8, -0.5, 0, 0.5, 1.1, 1.5, 1.7,
     1.8, 1.8, 1.7, 1.6, 1.4, 1.2, 0.8, 0.5, 0, -0.5]
)  # fmt: skip
EDGES = np.array(
    [9, 18, 28, 35, 44, 54, 66, 79, 92, 106, 123, 138, 152, 167, 181, 193, 206, 218, 227, 236, 240]
)
# A.9: the upper masking slope in sone/Bark per Bark while loudness is above the first column, in
# the second critical band, the third, and so on. The last column serves all the higher ones.
SLOPES = np.array(
    [
        [21.5, 13, 8.2, 6.3, 5.5, 5.5, 5.5, 5.5, 5.5],
        [18, 9, 7.5, 6, 5.1, 4.5, 4.5, 4.5, 4.5],
        [15.1, 7.8, 6.7, 5.6, 4.9, 4.4, 3.9, 3.9, 3.9],
        [11.5, 6.2, 5.4, 4.6, 4.0, 3.5, 3.2, 3.2, 3.2],
        [9, 4.5, 3.8, 3.6, 3.2, 2.9, 2.7, 2.7, 2.7],
        [6.1, 3.7, 3.0, 2.8, 2.35, 2.2, 2.2, 2.2, 2.2],
        [4.4, 2.9, 2.3, 2.1, 1.9, 1.8, 1.7, 1.7, 1.7],
        [3.1, 2.4, 1.7, 1.5, 1.35, 1.3, 1.3, 1.3, 1.3],
        [2.13, 1.95, 1.45, 1.3, 1.15, 1.1, 1.1, 1.1, 1.1],
        [1.36, 1.5, 1.2, 0.94, 0.86, 0.82, 0.82, 0.82, 0.82],
        [0.82, 0.72, 0.67, 0.64, 0.63, 0.62, 0.62, 0.62, 0.62],
        [0.42, 0.59, 0.53, 0.51, 0.50, 0.42, 0.42, 0.42, 0.42],
        [0.30, 0.40, 0.33, 0.26, 0.24, 0.24, 0.22, 0.22, 0.22],
        [0.22, 0.27, 0.21, 0.20, 0.18, 0.17, 0.17, 0.17, 0.17],
        [0.15, 0.16, 0.15, 0.14, 0.12, 0.11, 0.11, 0.11, 0.11],
        [0.10, 0.12, 0.11, 0.10, 0.08, 0.08, 0.08, 0.08, 0.08],
        [0.035, 0.09, 0.08, 0.07, 0.06, 0.06, 0.06, 0.06, 0.05],
        [0, 0.06, 0.05, 0.03, 0.02, 0.02, 0.02, 0.02, 0.02],
    ]
)
PER_DB = np.log(10) / 10
SCALE = 0.0635 * 10 ** (0.025 * QUIET)


@kernel
def _core(levels: NDArray, core: NDArray) -> None:
    """Each critical band's loudness without masking. The lowest three gather eleven thirds."""
    core[:] = 0
    for band in range(11):
        level, row = min(levels[band], LOUDEST), 0
        while row < 7 and level > LOW_RANGES[row] - LOW_GAINS[row, band]:
            row += 1
        core[(band >= 6) + (band >= 9)] += np.exp(PER_DB * (level + LOW_GAINS[row, band]))
    for band in range(20):
        level = np.log(core[band]) / PER_DB if band < 3 else levels[band + 8]
        above = level - EAR[band] - QUIET[band]
        excitation = np.exp(PER_DB * (above - WIDTH[band]))
        growth = np.sqrt(np.sqrt(0.75 + 0.25 * excitation)) - 1
        core[band] = SCALE[band] * max(growth, 0) if above > 0 else 0
    core[0] *= min(1, 0.4 + 0.32 * core[0] ** 0.2)


@kernel
def _masked(core: NDArray, out: NDArray) -> float:
    """Let loudness rise at once and fall along the slopes. Returns the area under it."""
    total, height, point = 0.0, 0.0, 0
    for band in range(len(EDGES)):
        at, end, floor, row = float(point), EDGES[band], core[band], 0
        while height > floor and at < end:
            while SLOPES[row, 0] >= height:
                row += 1
            slope = SLOPES[row, min(band, 8)] / 10
            low = max(SLOPES[row, 0], floor, height - slope * (end - at))
            until = min(end, at + (height - low) / slope + 1e-9)
            while point + 1 <= until:
                out[point] = height - slope * (point + 1 - at)
                point += 1
            total += (height + low) / 2 * (until - at)
            at, height = until, low
        if at < end:
            total += floor * (end - at)
            height = floor
        while point < end:
            out[point] = height
            point += 1
    return total / 10


@kernel
def _loudness(levels: NDArray, specific: NDArray, total: NDArray) -> None:
    core = np.empty(len(EDGES))
    for t in range(len(levels)):
        _core(levels[t], core)
        total[t] = _masked(core, specific[t])


def loudness(levels: NDArray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """(spectra, 28) in dB to the total in sone, and (spectra, 240) in sone/Bark."""
    total, specific = np.empty(len(levels)), np.empty((len(levels), POINTS))
    _loudness(np.ascontiguousarray(levels, np.float64), specific, total)
    return total, specific


def cochleagram(levels: NDArray) -> NDArray[np.float64]:
    """(spectra, 48): the mean specific loudness of each half Bark."""
    return loudness(levels)[1].reshape(-1, CHANNELS, POINTS // CHANNELS).mean(axis=2)
