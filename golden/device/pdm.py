"""From a PDM microphone's bits to samples: a fourth-order sinc filter that decimates by 64."""

import numpy as np
from numpy.typing import NDArray

FACTOR = 64
TAPS = 4 * FACTOR
SUM_BITS = 20


def taps() -> NDArray[np.int64]:
    """Rounded so that they add up to just under 2**SUM_BITS."""
    box = np.ones(FACTOR, np.int64)
    exact = np.convolve(np.convolve(box, box), np.convolve(box, box))
    rounded = np.pad((exact + 8) >> 4, (0, TAPS - len(exact)))
    rounded[rounded.argmax()] += (1 << SUM_BITS) - 1 - rounded.sum()
    return rounded


def decimate(bits: NDArray[np.integer]) -> NDArray[np.int16]:
    """A sample from each whole window of TAPS bits; windows start FACTOR bits apart."""
    sums = np.lib.stride_tricks.sliding_window_view(bits, TAPS)[::FACTOR] @ taps()
    return ((sums >> SUM_BITS - 16) - (1 << 15)).astype(np.int16)
