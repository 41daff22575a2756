"""Third-octave levels, a second at a time, in the 28 bands that loudness is defined on."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

NOMINAL = (
    *(25, 31.5, 40, 50, 63, 80, 100, 125, 160, 200, 250, 315, 400, 500, 630, 800, 1000),
    *(1250, 1600, 2000, 2500, 3150, 4000, 5000, 6300, 8000, 10000, 12500),
)
COUNT = len(NOMINAL)
CENTRES = 1000 * 10 ** ((np.arange(COUNT) - NOMINAL.index(1000)) / 10)
HALF_WIDTH = 10 ** (1 / 20)
SILENT = -60.0  # dB; far below hearing, and what a band that was not measured holds
HIGHEST_HZ = 24_000  # above this no band's filter passes anything


def named(span: range) -> str:
    return f"{NOMINAL[span[0]]:g} to {NOMINAL[span[-1]]:g} Hz"


def carried_at(rate: int) -> range:
    """The bands that lie wholly under half the sample rate."""
    return range(int(np.sum(rate / 2 >= CENTRES * HALF_WIDTH)))


def shared(spans: Sequence[range]) -> range:
    return range(max(span.start for span in spans), min(span.stop for span in spans))


def limited(levels: NDArray, span: range) -> NDArray:
    """Levels with the bands outside `span` silent."""
    return np.where(np.isin(np.arange(COUNT), span), levels, np.float32(SILENT))


def weighting(letter: str) -> NDArray[np.float64]:
    """IEC 61672's curve A, C or Z in dB, at each band's centre."""
    f = CENTRES**2
    c = f / ((f + 20.6**2) * (f + 12194.0**2))
    gain = {"A": c * f / np.sqrt((f + 107.7**2) * (f + 737.9**2)), "C": c, "Z": f / f}[letter]
    return 20 * np.log10(gain / gain[NOMINAL.index(1000)])


def energy(levels: NDArray | float) -> NDArray:
    return 10 ** (np.asarray(levels, np.float64) / 10)


def decibels(power: NDArray) -> NDArray:
    return 10 * np.log10(np.maximum(power, 10 ** (SILENT / 10)))


def laeq(levels: NDArray) -> NDArray:
    """The A-weighted level of each spectrum."""
    return decibels(energy(levels) @ energy(weighting("A")))


@lru_cache(4)
def _filters(bins: int) -> NDArray[np.float32]:
    """The power gain of a meter's third-order Butterworth bands, every half hertz."""
    ratio = np.maximum(np.arange(bins), 1e-3)[:, None] / 2 / CENTRES
    # Narrowed by 3 / pi, so that noise reads the same as through an ideal band (IEC 61260).
    detuning = (ratio - 1 / ratio) / (HALF_WIDTH - 1 / HALF_WIDTH) * np.pi / 3
    gain = 1 / (1 + detuning**6)
    return np.where(gain > 1e-12, gain, 0).astype(np.float32)


def levels(seconds: NDArray[np.float32], calibration: float) -> NDArray[np.float32]:
    """(seconds, samples) to (seconds, bands) in dB. An RMS of 1 is `calibration` dB.

    A cosine transform weighs every sample alike, as a meter does and a window does not, and it
    leaks far less than an unwindowed Fourier transform.
    """
    spectrum = fft.dct(seconds, norm="ortho")[:, : 2 * HIGHEST_HZ]
    power = (np.square(spectrum) @ _filters(spectrum.shape[1])) / seconds.shape[1]
    return decibels(power * energy(calibration)).astype(np.float32)
