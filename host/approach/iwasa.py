"""Synthetic sounds like those of Iwasa et al., and their law for a pass-by.

The paper's recordings are not published. These stand in for them, and were fixed before any model
was scored on them: the two sirens share a band, so only their movement in pitch tells them apart.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from pulsear.golden.approach.model import Class

SECONDS = 4.0  # the source is closest half way through
SPEED = 5.0  # m/s; the paper gives none
DISTANCE = 1.0  # m, at the closest point
PEAK = 0.5  # of full scale, at the closest point

Wave = NDArray[np.float64]


def _harmonics(pitch: Wave, rate: int, levels: Wave, rng: np.random.Generator) -> Wave:
    phase = 2 * np.pi * np.cumsum(pitch) / rate
    waves = (level * np.sin(n * phase + rng.uniform(0, 7)) for n, level in enumerate(levels, 1))
    return sum(waves, np.zeros(len(pitch)))


def _siren(pitch: Wave, rate: int, rng: np.random.Generator) -> Wave:
    tone = _harmonics(pitch * rng.uniform(0.99, 1.01), rate, 1 / np.arange(1, 6), rng)
    return tone + rng.normal(0, 0.01, len(tone))  # a recording has a floor, here 40 dB down


def police(time: Wave, rate: int, rng: np.random.Generator) -> Wave:
    """A sweep between 650 and 1,000 Hz and back, every 2 s."""
    return _siren(825 + 175 * np.sin(2 * np.pi * (time / 2 + rng.uniform())), rate, rng)


def ambulance(time: Wave, rate: int, rng: np.random.Generator) -> Wave:
    """960 and 770 Hz in turn, 0.65 s each."""
    return _siren(np.where((time / 1.3 + rng.uniform()) % 1 < 0.5, 960.0, 770.0), rate, rng)


def scooter(time: Wave, rate: int, rng: np.random.Generator) -> Wave:
    """An engine that fires about 90 times a second, and exhaust noise that pulses with it."""
    pitch = 90 * rng.uniform(0.95, 1.05) * (1 + 0.01 * np.sin(2 * np.pi * 3 * time))
    engine = _harmonics(pitch, rate, 1 / np.arange(1, 41), rng)
    noise = signal.lfilter(*signal.butter(1, 1500, fs=rate), rng.normal(0, 1, len(time)))
    return engine + noise * (1 + 0.5 * np.sin(2 * np.pi * np.cumsum(pitch) / rate))


SOURCES: dict[str, Callable[[Wave, int, np.random.Generator], Wave]] = {
    "police": police,
    "ambulance": ambulance,
    "scooter": scooter,
}


def classes(sources: list[str]) -> tuple[Class, ...]:
    """Table 3's order: each source approaching, then moving away."""
    return tuple(Class(name, way) for name in sources for way in ("approaching", "receding"))


def pass_by(sound: NDArray[np.floating], rate: int) -> Wave:
    """Equation (13), with its sign restored: the amplitude falls as 1 / distance. No Doppler."""
    along = SPEED * (np.arange(len(sound)) - len(sound) / 2) / rate
    return sound * (PEAK / max(abs(sound).max(), 1e-9)) * DISTANCE / np.hypot(DISTANCE, along)


def standing(source: str, rate: int, rng: np.random.Generator) -> Wave:
    return SOURCES[source](np.arange(round(SECONDS * rate)) / rate, rate, rng)
