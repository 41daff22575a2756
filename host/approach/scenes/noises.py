"""Sounds that must raise no alert. Each call draws another one."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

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


def howl(rng: Generator, samples: int, rate: int) -> Wave:
    """Wind in wires and gaps: breathy whistles whose pitch and level follow the gusts."""
    gusts = ndimage.gaussian_filter1d(wander(rng, samples // 100 + 2, rate / 100, 0.7), rate / 500)
    gusts = np.interp(np.arange(samples) / 100, np.arange(len(gusts)), gusts)
    sound = wind(rng, samples, rate) * amplitude(rng.uniform(-25, 0))
    for _ in range(rng.integers(1, 4)):
        pitch = log_uniform(rng, 250, 1400) * 2 ** (rng.uniform(0.04, 0.3) * gusts)
        breath = wander(rng, samples, rate, log_uniform(rng, 15, 150))
        sound += tone(pitch, rate, np.ones(1)) * breath * amplitude(rng.uniform(-12, 0))
    return sound * amplitude(rng.uniform(1, 6) * gusts)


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
    like_a_horn = not glide and 140 < pitch < 700  # a buzzing one would be just that
    harmonics = np.arange(1, 40) ** -rng.uniform(2 if like_a_horn else 0.3, 3)
    return tone(np.minimum(pitch * 2**octaves, rate / 2.2), rate, harmonics)


def cries(rng: Generator, samples: int, rate: int) -> Wave:
    """Long calls, as of a cat, a cow or a child: a rough arch of pitch, as the mouth opens."""
    pitch, length, gap = (
        log_uniform(rng, 120, 1100),
        log_uniform(rng, 0.5, 2),
        rng.uniform(0.1, 1.5),
    )
    shut, wide = (ripple(rng, 7, 2) for _ in range(2))
    harmonics = np.arange(1, 40) ** -rng.uniform(0.2, 1.8)
    sound, at = np.zeros(samples), 0
    while at < samples:
        n = round(length * rate * rng.uniform(0.6, 1.5))
        arch = np.sin(np.pi * np.linspace(0.02, 0.98, n) ** log_uniform(rng, 0.4, 1.6))
        octaves = rng.uniform(0.05, 0.7) * arch ** rng.uniform(0.2, 1) + rng.normal(0, 0.1)
        octaves += rng.uniform(0.005, 0.04) * wander(rng, n, rate, log_uniform(rng, 6, 60))
        voice = tone(pitch * 2**octaves, rate, harmonics)
        voice = filtered(voice, rate, shut) * (1 - arch) + filtered(voice, rate, wide) * arch
        voice *= arch ** rng.uniform(0.3, 1.5) * amplitude(2 * wander(rng, n, rate, 10))
        sound[at : at + n] = voice[: samples - at]
        at += n + round(gap * rate * rng.uniform(0.4, 1.6))
    return sources.echoes(rng, sound, rate)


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
