"""Held notes with vibrato, and trills, for the music benchmark. Training uses none of this."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from pulsear.golden.music.frames import RATE
from pulsear.golden.music.pitch import hertz
from pulsear.host.audio import Sound
from pulsear.host.music import rooms

SECONDS = 1.5
TIME = np.arange(round(SECONDS * RATE)) / RATE


def _played(midi: NDArray, rng: Generator, room: bool) -> Sound:
    """A tone whose partials pass through fixed resonances, so that its level wavers too."""
    pitch, resonances = hertz(midi + rng.normal(0, 0.08)), rng.normal(0, 0.6, 24)
    phase, slope = 2 * np.pi * np.cumsum(pitch) / RATE, rng.uniform(0.7, 2)
    sound = np.zeros(len(midi))
    for n in range(1, min(12, int(0.47 * RATE / pitch.max())) + 1):
        gain = np.exp(np.interp(3 * np.log2(n * pitch / 50), range(24), resonances))
        sound += gain * n**-slope * np.sin(n * phase + rng.uniform(0, 6))
    sound *= np.clip(np.minimum(TIME, SECONDS - TIME) / 0.03, 0, 1)
    padded = np.pad(0.05 * sound / sound.std(), RATE // 5).astype(np.float32)
    return rooms.recorded(padded, rng) if room else padded


def vibrato(cents: int, rng: Generator, room: bool) -> tuple[Sound, list[int]]:
    """One note that swings by `cents` each way, 4.5 to 7.5 times a second."""
    midi = int(rng.integers(48, 84))
    swing = np.sin(2 * np.pi * rng.uniform(4.5, 7.5) * TIME + rng.uniform(0, 6))
    return _played(midi + cents / 100 * swing, rng, room), [midi]


def trill(step: int, rng: Generator, room: bool) -> tuple[Sound, list[int]]:
    """Two notes in turn, 6 to 12 of them a second, slurred with a change of 10 to 25 ms."""
    numbers = int(rng.integers(55, 84)) + step * (np.arange(rng.integers(9, 19)) % 2)
    steps = numbers[(TIME / SECONDS * len(numbers)).astype(int)].astype(float)
    slurred = ndimage.uniform_filter1d(steps, round(RATE * rng.uniform(0.01, 0.025)))
    return _played(slurred, rng, room), numbers.tolist()
