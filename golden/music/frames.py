"""Cutting sound into frames, and the small tools that the features share."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

RATE = 16_000
HOP = 160
FRAME_RATE = RATE // HOP
SILENCE = -75.0  # dBFS; a sound that never passes it holds nothing
PIECE = 500  # frames at a time, so that a long file's spectra are never all in memory


def frames(sound: NDArray, size: int, hop: int = HOP) -> NDArray:
    """A view in which frame t is centred on sample t x hop."""
    ends = np.pad(sound, size // 2, "constant", constant_values=sound.mean())
    return sliding_window_view(ends, size)[::hop]


def hann(size: int) -> NDArray[np.float32]:
    return np.hanning(size + 2)[1:-1].astype(np.float32)


def magnitudes(framed: NDArray, padded: int) -> NDArray[np.float32]:
    """Spectra in which a full-scale sine peaks at 1, without DC or rumble."""
    window = hann(framed.shape[1])
    spectra = np.abs(fft.rfft((framed - framed.mean(1, keepdims=True)) * window, padded))
    audible = np.clip(fft.rfftfreq(padded, 1 / RATE) / 15 - 1, 0, 1)
    return spectra * (audible * 2 / window.sum()).astype(np.float32)


def decibels(power: NDArray) -> NDArray:
    return 10 * np.log10(power + 1e-14)


def unit(rows: NDArray) -> NDArray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-12)


def later(track: NDArray, by: int) -> NDArray:
    """What the track holds `by` frames on; its ends are repeated."""
    return track[np.clip(np.arange(len(track)) + by, 0, len(track) - 1)]


def mel_bands(count: int, padded: int, rate: int = RATE) -> NDArray[np.float32]:
    """Triangular bands from 50 Hz to just under half the rate, as bins x bands."""
    mel = np.log1p(fft.rfftfreq(padded, 1 / rate) / 700)
    edges = np.linspace(np.log1p(50 / 700), np.log1p(0.47 * rate / 700), count + 2)
    bands = 1 - np.abs(mel[:, None] - edges[1:-1]) / (edges[1] - edges[0])
    return bands.clip(0).astype(np.float32)


def in_pieces(job: Callable[[slice], NDArray], count: int, margin: int) -> NDArray:
    """Join what `job` makes of slices of the frames. Each sees `margin` more on both sides."""

    def pieces() -> Iterator[NDArray]:
        for start in range(0, count, PIECE):
            first = max(0, start - margin)
            yield job(slice(first, start + PIECE + margin))[start - first :][:PIECE]

    return np.concatenate(list(pieces()))
