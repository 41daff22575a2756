"""Sounds that must raise no alert. Each call draws another one."""

import numpy as np
from numpy.random import Generator

from pulsear.host.approach.scenes import sources
from pulsear.host.approach.scenes.signals import (
    Wave,
    amplitude,
    filtered,
    hump,
    log_uniform,
    noise,
    ripple,
    tone,
    wander,
)


def wind(rng: Generator, samples: int, rate: int) -> Wave:
    """Turbulence at a moving microphone: a rumble that swells in gusts and flutters."""
    rumble = noise(rng, samples, rate, hump(log_uniform(rng, 30, 150), 0, rng.uniform(7, 14)))
    gusts = rng.uniform(2, 5) * wander(rng, samples, rate, log_uniform(rng, 0.3, 1.5))
    return rumble * amplitude(gusts + rng.uniform(1.5, 4) * wander(rng, samples, rate, 12))


def hiss(rng: Generator, samples: int, rate: int) -> Wave:
    """Steady noise, from white to brown."""
    slope, room = rng.uniform(-7, 1), ripple(rng, rng.uniform(0, 4))
    return noise(rng, samples, rate, lambda hz: slope * np.log2(hz) + room(hz))


def traffic(rng: Generator, samples: int, rate: int) -> Wave:
    """A busy road some streets away: dull, and slowly swelling."""
    roar = hump(log_uniform(rng, 300, 900), rng.uniform(-2, 3), rng.uniform(9, 16))
    swell = rng.uniform(1, 3) * wander(rng, samples, rate, log_uniform(rng, 0.1, 0.3))
    return noise(rng, samples, rate, roar) * amplitude(swell)


def _note(rng: Generator, samples: int, rate: int, pitch: float, glide: float) -> Wave:
    time = np.arange(samples) / rate
    octaves = glide * wander(rng, samples, rate, log_uniform(rng, 2, 12))
    octaves += glide * rng.uniform(0, 0.3) * np.sin(2 * np.pi * rng.uniform(4, 9) * time)
    harmonics = np.arange(1, 40) ** -rng.uniform(0.3, 3)
    return tone(np.minimum(pitch * 2**octaves, rate / 2.2), rate, harmonics)


def clatter(rng: Generator, samples: int, rate: int) -> Wave:
    """A run of beeps, calls, chimes or knocks, or one held note."""
    style = rng.choice(["beep", "call", "chime", "knock"])
    pitch, length = log_uniform(rng, 110, 3500), log_uniform(rng, 0.05, 1.2)
    if style == "beep" and rng.random() < 0.3:
        length = samples / rate
    decay = log_uniform(rng, 10, 60) / length * (style in ("chime", "knock"))
    sound, at, gap = np.zeros(samples), 0, log_uniform(rng, 0.03, 1.0)
    while at < samples:
        n = max(64, round(length * rate * (1 if style == "beep" else rng.uniform(0.5, 1.5))))
        if style == "knock":
            part: Wave = rng.standard_normal(n)
        elif style == "chime":
            part = np.sum([_note(rng, n, rate, pitch * rng.uniform(1, 3), 0) for _ in range(3)], 0)
        elif style == "call":
            part = _note(rng, n, rate, pitch * rng.uniform(0.8, 1.2), rng.uniform(0.03, 0.25))
            part *= np.hanning(n) ** 0.5 * amplitude(3 * wander(rng, n, rate, 15))
        else:
            part = _note(rng, n, rate, pitch, 0)
        sound[at : at + n] += (part * amplitude(-decay * np.arange(n) / rate))[: samples - at]
        at += n + round(gap * rate * (1 if style == "beep" else rng.exponential()))
    return sources.echoes(rng, filtered(sound, rate, ripple(rng, 6)), rate)
