"""The features by which a network judges whether a note starts on a frame."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pulsear.golden.music.frames import decibels, later, magnitudes, mel_bands, unit
from pulsear.golden.music.pitch import Candidates

WINDOW = 512
FEATURES = 28
REACH = 30  # frames on each side that a frame's features depend on
DEPTH = 60.0  # dB below the loudest frame nearby; anything quieter counts as this


def _extreme(track: NDArray, first: int, last: int) -> NDArray:
    return np.max([later(track, n) for n in range(first, last + 1)], 0)


def features(framed: NDArray, loudest: NDArray, heard: Candidates) -> NDArray[np.float32]:
    """From frames of WINDOW samples, the highest level near each, and their candidate pitches."""
    spectra = magnitudes(framed, WINDOW)
    power = spectra**2
    level = np.maximum(decibels(power.sum(1)) - loudest, -DEPTH)
    bands = np.maximum(decibels(power @ mel_bands(48, WINDOW)) - loudest[:, None], -DEPTH)
    colour, shape = bands.mean(1), unit(np.sqrt(spectra))

    # Comparing with the neighbouring bands too keeps vibrato from counting as new sound.
    widened = ndimage.maximum_filter1d(bands, 3)
    flux = np.log1p(5 * (later(bands, 1) - later(widened, -1)).clip(0).mean(1))
    slow_flux = np.log1p(5 * (later(bands, 4) - later(widened, -1)).clip(0).mean(1))
    change = np.log(1.002 - (later(shape, 2) * later(shape, -2)).sum(1))
    slow_change = np.log(1.002 - (later(shape, 6) * later(shape, -6)).sum(1))
    noise = np.log(1.01 - heard.features[:, 0, 0].clip(0, 1))
    pitch = heard.midi[:, 0]

    def steps(track: NDArray, *lags: int) -> list[NDArray]:
        return [np.arcsinh(later(track, lag) - track) for lag in lags]

    def contrast(track: NDArray) -> list[NDArray]:
        return [
            track,
            track - ndimage.uniform_filter1d(track, 41),
            later(track, 2) - later(track, -2),
        ]

    columns = (
        level,
        *steps(level, -5, -2, 2, 5),
        np.arcsinh(_extreme(level, -15, -1) - level),
        np.arcsinh(_extreme(level, 1, 15) - level),
        *steps(colour, -6, -2, 2, 6),
        *contrast(flux),
        *contrast(slow_flux),
        *contrast(change),
        slow_change,
        *contrast(noise),
        later(noise, 7),
        later(noise, -7),
        np.minimum(np.abs(later(pitch, 4) - later(pitch, -3)), 1.5),
        ndimage.median_filter(pitch, 9),
    )
    return np.stack(columns, 1, dtype=np.float32)
