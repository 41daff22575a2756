"""Two made-up places like the paper's, as the third-octave levels that a meter would log."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import signal

from pulsear.golden.soundscape import bands

OCTAVES = np.log2(bands.CENTRES)
# The scatter of a one-second level of noise, which is greater in a narrower band.
SCATTER_DB = 4.34 / np.sqrt(0.23 * bands.CENTRES)


def _hump(hz: float, below: float, above: float) -> NDArray:
    """A spectrum of unit A-weighted power that falls by so many dB an octave on each side."""
    away = OCTAVES - np.log2(hz)
    levels = np.where(away < 0, below * away, -above * away)
    return bands.energy(levels - bands.laeq(levels + 60) + 60)


def _drift(rng: Generator, seconds: int, db: float, tau: float) -> NDArray:
    """A power that wanders about 1 by `db`, over `tau` seconds."""
    keep = np.exp(-1 / tau)
    steps = rng.normal(0, db * np.sqrt(1 - keep**2), seconds)
    return bands.energy(signal.lfilter([1], [1, -keep], steps))[:, None]


def _starts(rng: Generator, seconds: int, apart: float) -> NDArray:
    """Random times, about `apart` seconds apart, with busy and quiet spells."""
    busy = 1 + 0.7 * np.sin(2 * np.pi * (np.arange(seconds) / 1800 + rng.random()))
    return np.flatnonzero(rng.random(seconds) < busy / apart)


def _add(power: NDArray, at: int, envelope: NDArray, spectrum: NDArray) -> None:
    power[at : at + len(envelope)] += np.outer(envelope[: len(power) - at], spectrum)


def _passes(rng: Generator, power: NDArray, apart: float, db: float, metres: float) -> None:
    """Cars, and one lorry in ten."""
    for at in _starts(rng, len(power), apart):
        lorry, speed = rng.random() < 0.1, rng.uniform(8, 16)
        engine = _hump(rng.uniform(50, 110), 8, 7) * (1 if lorry else 0.1)
        tyres = _hump(rng.uniform(800, 1200), 4, 9)
        along = (np.arange(-30, 30) + rng.random()) * speed / metres
        level = db + 7 * lorry + rng.normal(0, 2)
        _add(power, at, bands.energy(level) / (1 + along**2), engine + tyres)


def _calls(rng: Generator, power: NDArray, apart: float, db: float, hz: tuple[int, int]) -> None:
    for at in _starts(rng, len(power), apart):
        envelope = bands.energy(db + rng.normal(0, 3) + rng.normal(0, 3, rng.integers(1, 6)))
        steep = 20 if hz[0] > 1000 else 8
        _add(power, at, envelope, _hump(rng.uniform(*hz), steep, steep))


def _logged(rng: Generator, power: NDArray) -> NDArray[np.float32]:
    own_noise = bands.energy(np.linspace(12, 10, bands.COUNT))
    levels = bands.decibels(power + own_noise) + rng.normal(0, 1, power.shape) * SCATTER_DB
    return levels.round(1).astype(np.float32)


def park(rng: Generator, seconds: int) -> NDArray[np.float32]:
    """A far-off town, leaves, birds and a few voices."""
    power = bands.energy(38) * _drift(rng, seconds, 2, 300) * _hump(63, 2, 5)
    power += bands.energy(33) * _drift(rng, seconds, 4, 20) * _hump(2000, 3, 4)
    _calls(rng, power, 15, 40, (2500, 6000))
    _calls(rng, power, 200, 42, (300, 700))
    return _logged(rng, power)


def traffic(rng: Generator, seconds: int) -> NDArray[np.float32]:
    """A street with quiet spells and busy ones."""
    power = bands.energy(47) * _drift(rng, seconds, 2, 100) * _hump(50, 2, 4)
    _passes(rng, power, 12, 68, 10)
    _calls(rng, power, 300, 55, (300, 700))
    return _logged(rng, power)
