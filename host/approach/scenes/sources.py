"""Sirens and vehicles, as they sound from close by. Each call draws another one, of unit power."""

import numpy as np
from numpy.random import Generator
from scipy import signal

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

# Seconds per cycle of the sweeping sirens.
SWEEPS = {"wail": (2.5, 8.0), "yelp": (0.2, 0.45), "mechanical": (6.0, 20.0)}
# The notes of a cycle in Hz, with 0 for a rest, and its length in seconds.
TUNES = {
    "hi-lo": ((950, 720), 1.0),  # Britain, North America
    "two-tone-de": ((440, 585), 1.5),
    "two-tone-nl": ((375, 500), 1.4),
    "two-tone-jp": ((960, 770), 1.3),
    "two-tone-fr-police": ((435, 580), 1.1),
    "two-tone-fr-fire": ((435, 488), 2.2),
    "two-tone-fr-medical": ((435, 651), 1.1),
    "three-tone-fr": ((420, 516, 420, 0, 0, 0), 2.0),
    "two-tone-it": ((392, 392, 392, 660, 392, 660), 1.5),
}
SIRENS = (*SWEEPS, *TUNES)


def _pitch(rng: Generator, pattern: str, time: Wave) -> Wave:
    if pattern in TUNES:
        notes, period = TUNES[pattern]
        cycle = time / (period * rng.uniform(0.8, 1.25)) + rng.random()
        return np.take(notes, (cycle * len(notes)).astype(int), mode="wrap") * rng.normal(1, 0.03)
    cycle = (time / log_uniform(rng, *SWEEPS[pattern]) + rng.random()) % 1
    rising = rng.uniform(0.2, 0.5) if pattern == "mechanical" else rng.uniform(0.3, 0.7)
    part = np.where(cycle < rising, cycle / rising, (cycle - rising) / (1 - rising))
    # From a straight sweep to a capacitor's charging curve, or a rotor that reaches its top speed.
    bend = np.where(
        cycle < rising, rng.uniform(0.1, 8 if pattern == "mechanical" else 3), rng.uniform(0.1, 3)
    )
    part = np.expm1(-bend * part) / np.expm1(-bend)
    low = rng.uniform(300, 600) if pattern == "mechanical" else rng.uniform(500, 800)
    return low * (1 + rng.uniform(0.8, 1.7) * np.where(cycle < rising, part, 1 - part))


def echoes(rng: Generator, sound: Wave, rate: int) -> Wave:
    """`sound` with the reverberation of a street."""
    decay = np.linspace(0, -60, round(rng.uniform(0.2, 1.5) * rate))
    response = rng.standard_normal(len(decay)) * amplitude(decay)
    response *= amplitude(rng.uniform(-25, 3)) / np.linalg.norm(response)
    response[0] = 1
    return signal.oaconvolve(sound, response)[: len(sound)]


def siren(rng: Generator, samples: int, rate: int, pattern: str = "wail") -> Wave:
    """One of SIRENS."""
    pitch = _pitch(rng, pattern, np.arange(samples) / rate)
    order = np.arange(1, 20)
    harmonics = order ** -rng.uniform(0.2, 1.5 if pattern in TUNES else 2.5)
    harmonics[1::2] *= min(1, log_uniform(rng, 0.1, 3))  # a square wave has no even ones
    sound = tone(np.maximum(pitch, 1), rate, harmonics) * (pitch > 0)
    horn = hump(log_uniform(rng, 900, 2200), rng.uniform(2, 12), rng.uniform(2, 12))
    resonances = ripple(rng, rng.uniform(1, 4), 3)
    sound = filtered(sound, rate, lambda hz: horn(hz) + resonances(hz))
    return sound / (sound.std() + 1e-12)


def engine(rng: Generator, samples: int, rate: int) -> Wave:
    """The harmonics of the crankshaft's cycle, strongest at the firing rate, and its clatter."""
    cylinders = rng.choice([1, 2, 4, 4, 4, 6])
    cycles = log_uniform(rng, 800, 4000) / 120 * (1 + 0.02 * wander(rng, samples, rate, 0.7))
    order = np.arange(1, 200)
    harmonics = rng.rayleigh(1, len(order)) * np.where(order % cylinders, 0.25, 1)
    hum = tone(cycles, rate, harmonics * np.exp(2j * np.pi * rng.random(len(order))))
    hum = filtered(hum, rate, hump(log_uniform(rng, 60, 250), 6, rng.uniform(5, 10)))
    clatter = noise(rng, samples, rate, hump(log_uniform(rng, 200, 1500), 2, rng.uniform(4, 9)))
    clatter *= 1 + 0.4 * tone(cycles * cylinders, rate, np.ones(1))
    sound = hum / hum.std() + clatter * amplitude(rng.uniform(-15, 0))
    return sound / sound.std()


def tyres(rng: Generator, samples: int, rate: int) -> Wave:
    """Rolling noise: a hump near 1 kHz over a rumble, and more hiss on a wet road."""
    roar = hump(rng.uniform(700, 1200), rng.uniform(4, 12), rng.uniform(6, 16))
    rumble, depth, road = hump(80, 0, rng.uniform(5, 9)), rng.uniform(-5, 12), ripple(rng, 1.5)
    sound = noise(rng, samples, rate, lambda f: np.maximum(roar(f), rumble(f) + depth) + road(f))
    return sound * amplitude(rng.uniform(0, 0.8) * wander(rng, samples, rate, 5))


def vehicle(rng: Generator, samples: int, rate: int, speed: float) -> Wave:
    """Engine and tyres. The tyres take over as the speed, in m/s, grows."""
    balance = 20 * np.log10(max(speed, 0.1) / 9) + rng.normal(0, 6)
    sound = engine(rng, samples, rate) + tyres(rng, samples, rate) * amplitude(balance)
    return sound / sound.std()
