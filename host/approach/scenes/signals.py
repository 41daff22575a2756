"""What the generated sounds are made of: shaped noise, harmonic tones, loops and levels."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft

Wave = NDArray[np.floating]
Curve = Callable[[Wave], Wave]  # dB at each frequency in Hz
FULL_SCALE_DB = 120.0  # the sound level that fills a MEMS microphone's range


def amplitude(db: Wave | float) -> Wave:
    return np.power(10.0, np.divide(db, 20))


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def a_weighting(hz: Wave) -> Wave:
    """IEC 61672's curve in dB."""
    f = np.square(np.maximum(hz, 1.0))
    poles = (f + 20.6**2) * np.sqrt((f + 107.7**2) * (f + 737.9**2)) * (f + 12194.0**2)
    return 20 * np.log10(12194.0**2 * f * f / poles) + 2.0


def filtered(sound: Wave, rate: int, curve: Curve) -> Wave:
    size = fft.next_fast_len(len(sound), real=True)
    hz = np.maximum(fft.rfftfreq(size, 1 / rate), 20)
    knots = np.geomspace(20, rate / 2, 256)
    gain = np.interp(hz, knots, amplitude(curve(knots)))
    return fft.irfft(fft.rfft(sound, size) * gain, size)[: len(sound)]


def level(sound: Wave, rate: int) -> float:
    """The A-weighted sound level in dB."""
    return float(20 * np.log10(filtered(sound, rate, a_weighting).std() + 1e-12) + FULL_SCALE_DB)


def at_level(sound: Wave, rate: int, db: float) -> Wave:
    return sound * amplitude(db - level(sound, rate))


def noise(rng: Generator, samples: int, rate: int, curve: Curve) -> Wave:
    """Gaussian noise of unit power, with the spectral density of `curve`."""
    sound = filtered(rng.standard_normal(samples), rate, curve)
    return sound / sound.std()


def hump(centre: float, below: float, above: float) -> Curve:
    """A rounded peak that falls by so many dB per octave on each side."""

    def curve(hz: Wave) -> Wave:
        octaves = np.log2(hz / centre)
        return -np.where(octaves < 0, below, above) * (np.hypot(octaves, 0.5) - 0.5)

    return curve


def ripple(rng: Generator, db: float, per_octave: float = 1.5) -> Curve:
    """The random resonances of a horn, a body or a room."""
    knots = np.arange(4, 15, 1 / per_octave) + rng.random()
    gains = rng.normal(0, db, len(knots))
    return lambda hz: np.interp(np.log2(hz), knots, gains)


def wander(rng: Generator, samples: int, rate: float, per_second: float) -> Wave:
    """A random walk about zero, of about unit size, that turns so many times a second."""
    at = np.arange(samples) * (per_second / rate) + rng.random()
    knots = int(at[-1]) + 2
    return np.interp(at, np.arange(knots), rng.standard_normal(knots))


def tone(pitch: Wave, rate: int, harmonics: Wave) -> Wave:
    """A tone of unit power that follows `pitch` in Hz. Harmonics that would alias are left out."""
    kept = harmonics[: max(1, int(rate / 2 / pitch.max()))]
    table = fft.irfft(np.concatenate([[0], kept]), 1 << 14)
    phase = (np.cumsum(pitch / rate) * len(table)).astype(np.int64)
    return table[phase % len(table)] / table.std()


def looped(sound: Wave, samples: int, rate: int) -> Wave:
    """A recording repeated to fill `samples`, without its silent ends, cross-faded at the joins."""
    sound = np.trim_zeros(sound) if sound.any() else sound
    fade = min(rate // 20, len(sound) // 3)
    angle = np.linspace(0, np.pi / 2, fade)
    loop = sound[: len(sound) - fade].copy()
    loop[:fade] = loop[:fade] * np.sin(angle) + sound[len(loop) :] * np.cos(angle)
    return np.resize(np.roll(loop, -fade), samples)
