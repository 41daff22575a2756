"""Candidate pitches for every frame, and the features by which a network judges each.

The features describe a candidate's own harmonics, so what is learnt of one note holds for all.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from pulsear.golden.music.frames import RATE, decibels, hann, later, magnitudes, unit

LOWEST, HIGHEST = 36, 96  # C2 and C7
LOW = 50  # under this a harmonic is narrower than the window's own peak
CANDIDATES = 5
FEATURES = 23
WINDOW, PADDED = 1024, 2048
FINE = 6  # steps of the grid in a semitone
# The grid runs past the notes, so that one out of range is heard as itself and not as an octave.
GRID = np.arange((LOWEST - 5) * FINE, (HIGHEST + 13) * FINE) / FINE
PERIODS = (1, 1 / 2, 1 / 3, 2)  # at which the autocorrelations are read
PARTIALS = (1, 2, 3, 4, 5, 1 / 2, 3 / 2)  # at which the spectrum is
HARMONICS = (1, 2, 3, 5, 7, 11, 13, 17, 19, 23)  # primes give a subharmonic little to match


class Candidates(NamedTuple):
    midi: NDArray[np.float32]  # frames x CANDIDATES, most salient first
    features: NDArray[np.float32]  # frames x CANDIDATES x FEATURES


def hertz(midi: NDArray | float) -> NDArray:
    return 440 * np.exp2((np.asarray(midi) - 69) / 12)


@cache
def _sieve() -> NDArray[np.float32]:
    """Bins x pitches: a lobe on each prime harmonic with troughs beside it, as in SWIPE'."""
    bins = fft.rfftfreq(PADDED, 1 / RATE)[:, None]
    ratio = bins / hertz(GRID)
    away = np.abs(ratio - np.array(HARMONICS)[:, None, None])
    lobes = ((away < 0.25) + 0.5 * ((away >= 0.25) & (away < 0.75))).sum(0)
    sieve = lobes * np.cos(2 * np.pi * ratio) / np.sqrt(bins + 30)
    return (sieve / np.linalg.norm(sieve.clip(0), axis=0)).astype(np.float32)


@cache
def _taper() -> NDArray[np.float32]:
    """The window's own autocorrelation, at every half sample."""
    own = fft.irfft(np.abs(fft.rfft(hann(WINDOW), PADDED)) ** 2, 2 * PADDED)
    return np.maximum(own / own[0], 0.3)


def _read(rows: NDArray, places: NDArray) -> NDArray:
    """Each row at its own fractional places."""
    flat = places.reshape(len(rows), -1).clip(0, rows.shape[1] - 2)
    below = flat.astype(np.intp)
    low, high = (np.take_along_axis(rows, below + n, 1) for n in (0, 1))
    return (low + (flat - below) * (high - low)).reshape(places.shape)


def _correlation(power: NDArray) -> NDArray:
    """The normalised autocorrelation at every half sample of lag, as if there were no window."""
    correlation = fft.irfft(power, 2 * PADDED)[:, :PADDED]
    return correlation / ((correlation[:, :1] + 1e-20) * _taper()[:PADDED])


def _refined(midi: NDArray, correlation: NDArray) -> NDArray:
    """The sieve hears a low, pure tone sharp, so those move to the autocorrelation's peak."""
    lags = 2 * RATE / hertz(midi[..., None] + (-0.5, 0, 0.5))
    below, at, above = np.moveaxis(_read(correlation, lags), -1, 0)
    move = (above - below) / np.maximum(4 * (2 * at - above - below), 1e-6)
    return midi + np.where((midi < LOW) & (at > 0.85) & (np.abs(move) < 1.5), move, 0)


def candidates(framed: NDArray, loudness: NDArray) -> Candidates:
    """From frames of WINDOW samples, and each one's level in dB below the loudest near it."""
    spectra = magnitudes(framed, PADDED)
    roots = np.sqrt(spectra)
    salience = unit(roots) @ _sieve()
    peaks = np.where(salience == ndimage.maximum_filter1d(salience, FINE + 1), salience, -1)
    places = np.argsort(-peaks, 1)[:, :CANDIDATES]
    own, soon, just = (np.take_along_axis(later(salience, n), places, 1) for n in (0, 4, -4))
    pitch = hertz(GRID[places])[..., None]

    lags, correlation = 2 * RATE / pitch * PERIODS, _correlation(spectra**2)
    levels = decibels(ndimage.maximum_filter1d(spectra, 3) ** 2)
    levels = np.maximum(levels - levels.max(1, keepdims=True), -60)
    others = (
        *(own, own - own[:, :1], soon - own, just - own),
        *(own - own[:, 1:2], soon - later(own, 4)[:, :1]),
        *(GRID[places], np.broadcast_to(loudness[:, None], own.shape)),
    )
    features = (
        _read(correlation, lags),
        _read(_correlation(spectra), lags),
        _read(levels, pitch * PARTIALS * PADDED / RATE),
        np.stack(others, -1),
    )
    midi = _refined(GRID[places], correlation).astype(np.float32)
    return Candidates(midi, np.concatenate(features, -1, dtype="f4"))
