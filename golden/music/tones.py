"""The tones in a stretch of sound: its pitch, how that holds, and whether it is in tune.

These tell singing from speech, which share their syllables, and both from animals and machines.
Each function takes spectra of WINDOW samples, STEP samples apart, and a weight for each.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pulsear.golden.music.frames import RATE, later

WINDOW, STEP = 1024, 320
BINS = np.arange(4, 256)  # 60 Hz to 4 kHz
LAGS = np.arange(12, 230, 0.5)  # periods in samples: 1,333 Hz down to 70 Hz
VOICED = 0.5  # the least periodicity of a frame that has a pitch
HELD_FRAMES, HELD_SEMITONES = 8, 0.7  # a pitch is held if it moves less than this in that time
_COMBS = np.cos(2 * np.pi * np.outer(BINS, LAGS) / WINDOW).astype(np.float32)


def pitch_features(spectra: NDArray, weight: NDArray) -> list[float]:
    heard = spectra[:, BINS]
    partials = heard - ndimage.uniform_filter1d(heard, 21)
    fit = partials @ _COMBS / (np.abs(partials).sum(1, keepdims=True) + 1e-12)
    periodicity, semitones = fit.max(1), 12 * np.log2(RATE / LAGS[fit.argmax(1)] / 440)
    energy = (heard**2).sum(1) + 1e-14
    loud = energy > 1e-3 * energy.max()
    voiced = loud & (periodicity > VOICED)
    pitched = weight * (voiced + 1e-6)
    moved = (later(semitones, HELD_FRAMES) - semitones + 6) % 12 - 6  # an octave's slip is no move
    usual = np.average(periodicity, weights=weight)
    return [
        np.average(voiced, weights=weight),
        np.average(semitones, weights=pitched),
        np.average(abs(moved) < HELD_SEMITONES, weights=pitched * later(pitched, HELD_FRAMES)),
        np.sqrt(np.average((periodicity - usual) ** 2, weights=weight)),
        np.average(periodicity, weights=energy) - periodicity[loud].mean(),  # vowels are loudest
    ]


def in_tune(spectra: NDArray, weight: NDArray) -> float:
    """From 0 to 1, how closely the partials under 2 kHz keep to semitones, in whatever tuning."""
    low = spectra[:, 8:132]
    inner, around = low[:, 1:-1], ndimage.uniform_filter1d(low, 13)[:, 1:-1]
    frame, peak = np.nonzero((inner > low[:, :-2]) & (inner >= low[:, 2:]) & (inner > 2 * around))
    below, at, above = (np.log(low[frame, peak + n] + 1e-12) for n in range(3))
    bins = 9 + peak + 0.5 * (below - above) / (below - 2 * at + above - 1e-9)
    votes = np.exp(at / 2)
    total = (votes * np.exp(2j * np.pi * 12 * np.log2(bins))).sum()
    return float(abs(total) / (votes.sum() + 0.02 * weight.sum()))
