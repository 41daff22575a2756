"""Features that tell speech, music and other sounds apart, over stretches of a few seconds.

Speech changes its level and colour with each syllable, and glides. Music holds its partials.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage
from scipy.special import expit

from pulsear.golden.music import tones
from pulsear.golden.music.frames import (
    FRAME_RATE,
    RATE,
    SILENCE,
    decibels,
    frames,
    later,
    magnitudes,
    mel_bands,
    unit,
)

KINDS = "speech", "music", "other"
STRETCH, STEP = 3 * RATE, 3 * RATE // 2
FEATURES = 30
FIRST_FEATURES = 20  # all that the `kind` network of a format-1 model takes
RANGE = 30.0  # dB below a file's loudest stretch; quieter ones have no vote
SUREST = 4.0  # the most log-odds that one stretch can give
# The log-odds above which a sound is `other`. Whoever asks expects speech or music more often than
# the training clips held them.
OTHER_ABOVE = 1.5
_BANDS = mel_bands(24, 512)[:, :19]  # to about 4 kHz, so that a telephone sounds no different


def _fine_structure(sound: NDArray) -> list[float]:
    """How alike the partials stay, low and high, over three spans of time; then their tones."""
    whole = magnitudes(frames(sound, tones.WINDOW, tones.STEP), tones.WINDOW)
    spectra = whole[:, 4:224]
    weight = np.sqrt(spectra.sum(1)) + 1e-9
    logs = np.log(spectra + 3e-3 * spectra.max() + 1e-9)
    ripple = logs - ndimage.uniform_filter1d(logs, 13)
    found = []
    for part in unit(ripple[:, :56]), unit(ripple[:, 56:]):
        for lag in 2, 5, 12:
            alike = (part * later(part, lag)).sum(1)
            found.append(np.average(alike, weights=weight * later(weight, lag)))
    return [
        *found,
        float(np.linalg.norm(np.average(unit(ripple), 0, weight))),  # an engine never moves
        np.log(0.02 + np.average(ripple[:, :56].std(1), weights=weight)),
        tones.in_tune(whole, weight),
        *tones.pitch_features(whole, weight),
    ]


def _describe(sound: NDArray) -> list[float]:
    power = magnitudes(frames(sound, 512), 512) ** 2
    bands, energy = power @ _BANDS, power[:, :128].sum(1) + 1e-14
    level = np.maximum(decibels(energy / energy.max()), -50)
    logs = decibels(bands + 1e-5 * bands.max())
    cepstra = fft.dct(logs, norm="ortho")[:, 1:9]
    moves = later(cepstra, 4) - cepstra
    rises = later(logs, 3) - logs
    pace = np.linalg.norm(moves, axis=1) + 1e-3

    rhythm = np.abs(fft.rfft(logs - logs.mean(0), 4 * FRAME_RATE, axis=0)) ** 2  # 0.25 Hz a bin
    rhythm = rhythm.sum(1) + 1e-3
    spreads = (
        level.std(),
        (later(level, 5) - level).std(),
        *(part.std(0).mean() for part in (cepstra[:, :1], cepstra[:, 1:4], cepstra[:, 4:])),
        np.median(pace),
        pace.std() / pace.mean(),
        logs[:, 1:6].std(0).mean(),
        rhythm[10:28].sum() / rhythm.sum(),
        rhythm[40:].sum() / rhythm.sum(),
    )
    return [
        *np.log(np.array(spreads) + 1e-2),
        np.mean(energy < 0.2 * energy.mean()),
        np.percentile(level, 10) - np.percentile(level, 90),
        (rises**3).mean() / ((rises**2).mean() ** 1.5 + 1e-3),  # notes start faster than they end
        np.log(power[:, 1:4].sum() / energy.sum() + 1e-3),
        *_fine_structure(sound),
        np.average(cepstra[:, 1], weights=np.sqrt(energy)),  # how the middle bands stand out
        np.log((rises.mean(1).var() + 1e-3) / (rises.var(0).mean() + 1e-2)),  # bands rise together
    ]


def features(sound: NDArray[np.float32]) -> NDArray[np.float32]:
    """A row for each stretch that is loud enough: none for silence."""
    last = max(0, len(sound) - STRETCH)
    starts = np.linspace(0, last, -(-last // STEP) + 1).astype(int)
    stretches = [sound[start : start + STRETCH] for start in starts]
    levels = decibels(np.array([stretch.var() for stretch in stretches]))
    loud = levels > max(SILENCE, levels.max() - RANGE)
    rows = [_describe(stretch) for stretch, keep in zip(stretches, loud, strict=True) if keep]
    return np.array(rows, np.float32).reshape(-1, FEATURES)


def overall(scores: NDArray) -> float:
    """A network's log-odds for a whole sound, from those for its stretches."""
    return float(scores.clip(-SUREST, SUREST).mean())


def verdict(music: NDArray, other: NDArray | None = None) -> tuple[str, float]:
    """A kind and its chance, from the stretches' log-odds of music over speech, and of neither."""
    neither = 0.0 if other is None else float(expit(overall(other) - OTHER_ABOVE))
    if neither > 0.5:
        return "other", neither
    odds = overall(music)
    return KINDS[odds > 0], (1 - neither) * float(expit(abs(odds)))
