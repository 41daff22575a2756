"""Sirens, horns and vehicles, as they sound from close by. Each call draws another one."""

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
SWEEPS = {"wail": (2.0, 8.0), "yelp": (0.16, 0.5), "mechanical": (6.0, 20.0)}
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
    if pattern != "mechanical" and rng.random() < 0.3:  # a synthesiser's sweep has no corners
        part = np.sin(
            np.pi / 2 * np.where(cycle < rising, cycle / rising, (1 - cycle) / (1 - rising))
        )
        part = np.where(cycle < rising, part**2, 1 - part**2)
    low = rng.uniform(300, 600) if pattern == "mechanical" else rng.uniform(450, 850)
    return low * (1 + rng.uniform(0.6, 1.7) * np.where(cycle < rising, part, 1 - part))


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


def _toots(rng: Generator, time: Wave) -> tuple[Wave, Wave]:
    """Whether the button is down at each time, and for how long it has been. It is at first."""
    count = rng.choice([1, 2, 3, 6], p=[0.55, 0.25, 0.12, 0.08])
    usual = log_uniform(rng, 0.15, 2.5) if count == 1 else log_uniform(rng, 0.1, 0.5)
    lengths = usual * 2 ** rng.normal(0, 0.4, count)
    starts = np.append(0, np.cumsum(lengths + rng.uniform(0.05, 0.25, count))[:-1])
    toot = np.searchsorted(starts, time, "right") - 1
    since = time - starts[toot]
    return since < lengths[toot], since


def horn(rng: Generator, samples: int, rate: int) -> Wave:
    """One or more toots from the start, with a peak of 1.

    A car has one or two buzzing diaphragms about a third apart, and a lorry has lower air horns.
    A disc horn rings near 3 kHz, and a trumpet is strongest in its first few harmonics.
    """
    down, since = _toots(rng, np.arange(samples) / rate)
    lorry, disc = rng.random() < 0.15, rng.random() < 0.5
    lowest = log_uniform(rng, 150, 320) if lorry else log_uniform(rng, 310, 520)
    ratios = [1, rng.uniform(1.15, 1.3), rng.uniform(1.42, 1.55)]
    settling = 1 - rng.uniform(-0.01, 0.06) * np.exp(-since / log_uniform(rng, 0.01, 0.05))
    order = np.arange(1, 50)
    sound: Wave = np.zeros(samples)
    for ratio in ratios[: rng.integers(1, 4) if lorry else rng.choice([1, 2, 2])]:
        pitch = lowest * ratio * settling * (1 + 0.002 * wander(rng, samples, rate, 10))
        harmonics = order ** -rng.uniform(0, 1.1) * amplitude(rng.normal(0, 4, len(order)))
        phases = np.exp(2j * np.pi * rng.random(len(order)))
        sound += tone(pitch, rate, harmonics * phases) * amplitude(rng.normal(0, 3))
    keep = np.exp(-1 / (log_uniform(rng, 0.004, 0.025) * rate))
    sound *= signal.lfilter([1 - keep], [1, -keep], down)
    body = hump(log_uniform(rng, 400, 2800), rng.uniform(0, 10), rng.uniform(3, 14))
    centre, ring = log_uniform(rng, 2000, 3800), rng.uniform(6, 22) * (disc and not lorry)
    width = rng.uniform(0.1, 0.35)
    sound = filtered(
        sound, rate, lambda hz: body(hz) + ring * np.exp(-np.square(np.log2(hz / centre) / width))
    )
    return sound / (abs(sound).max() + 1e-12)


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
