"""Made-up music: the sound that is most easily taken for a siren.

Its voices are made as the sirens are, so that only the playing tells them apart: tunes of more
than two notes, vibrato, notes that swell and fade, chords and a beat.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import signal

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

SCALES = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 3, 5, 6, 7, 10)  # in semitones


def _smoothed(values: Wave, rate: int, seconds: float) -> Wave:
    keep = np.exp(-1 / (seconds * rate))
    return signal.lfilter([1 - keep], [1, -keep], values - values[0]) + values[0]


def _rhythm(rng: Generator, time: Wave, beat: float) -> tuple[NDArray, Wave, Wave]:
    """At each time: the number of the note, the seconds since it began, and its length."""
    odds = rng.dirichlet([2, 1.2, 0.4, 0.4, 0.3])
    lengths = beat * rng.choice([1, 2, 3, 4, 8], int(time[-1] / beat) + 3, p=odds)
    starts = np.cumsum(lengths) - lengths - rng.uniform(0, lengths[0])
    note = np.searchsorted(starts, time, "right") - 1
    return note, time - starts[note], lengths[note]


def _voice(rng: Generator, time: Wave, rate: int, beat: float, keys: Wave, chord: int) -> Wave:
    """One player, who walks over the `keys` in Hz and plays `chord` of them at once."""
    note, since, length = _rhythm(rng, time, beat)
    count, samples = note[-1] + 1, len(time)
    steps = rng.choice(
        [-4, -3, -2, -1, 0, 1, 2, 3, 4], count, p=np.r_[1, 1, 3, 6, 2, 6, 3, 1, 1] / 24
    )
    span = len(keys) - 2 * chord
    walk = abs((rng.integers(2 * span) + np.cumsum(steps)) % (2 * span) - span)
    db, octaves, glide = rng.normal(0, rng.uniform(1, 4), count)[note], np.zeros(samples), 1e-4
    if rng.random() < 0.3:  # struck or plucked
        db -= log_uniform(rng, 4, 50) * since
    else:
        db += rng.normal(0, rng.uniform(0, 7), count)[note] * (since / length - 0.5)
        db -= rng.uniform(0, 20) * np.exp(-since / log_uniform(rng, 0.02, 0.2))
        db += rng.uniform(0, 2) * wander(rng, samples, rate, 6)
        cycles = np.cumsum(rng.uniform(4.5, 7) + 0.4 * wander(rng, samples, rate, 2)) / rate
        depth = log_uniform(rng, 0.008, 0.1) * (rng.random() < 0.7)
        octaves = depth * np.sin(2 * np.pi * cycles) * np.minimum(since / rng.uniform(0.01, 0.5), 1)
        octaves += rng.uniform(0, 0.012) * wander(rng, samples, rate, 8)
        glide = log_uniform(rng, 0.003, 0.12)
    sounding = (rng.random(count) > rng.uniform(0, 0.25))[note]
    sounding &= since < length * rng.uniform(0.6, 1.5)
    sounding[note == 0] = True  # so that no piece is silent
    order = np.arange(1, 30)
    harmonics = order ** -rng.uniform(0.3, 2.5) * np.where(order % 2, 1, rng.choice([1, 1, 0.1]))
    sound = np.zeros(samples)
    for third in range(chord):
        pitch = _smoothed(np.log2(keys[walk + 2 * third])[note], rate, glide)
        sound += tone(2 ** (pitch + octaves), rate, harmonics)
    sound *= _smoothed(amplitude(db) * sounding, rate, log_uniform(rng, 0.004, 0.04))
    return filtered(sound, rate, ripple(rng, rng.uniform(2, 8), 2))


def _drum(rng: Generator, time: Wave, rate: int, beat: float) -> Wave:
    _, since, _ = _rhythm(rng, time, beat)
    skin = noise(rng, len(time), rate, hump(log_uniform(rng, 80, 7000), 6, 8))
    return skin * amplitude(-log_uniform(rng, 60, 400) * since)


def music(rng: Generator, samples: int, rate: int) -> Wave:
    """A soloist, perhaps with a second one, chords, a bass and drums."""
    time, beat = np.arange(samples) / rate, log_uniform(rng, 0.1, 0.7)
    semitones = np.add.outer(12 * np.arange(7), SCALES[rng.integers(len(SCALES))]).ravel()
    keys = 40 * 2 ** (semitones / 12 + rng.random())

    def voice(lowest: float, pace: int, chord: int) -> Wave:
        return _voice(rng, time, rate, pace * beat, keys[keys > lowest][: 9 + 2 * chord], chord)

    parts = [voice(log_uniform(rng, 130, 900), 1, 1)]
    if rng.random() < 0.85:
        parts += [voice(log_uniform(rng, 130, 700), 1, 1) for _ in range(rng.integers(2))]
        parts += [voice(log_uniform(rng, 110, 450), 2, 3) for _ in range(rng.integers(3))]
        parts += [voice(log_uniform(rng, 45, 110), 2, 1) for _ in range(rng.integers(2))]
        parts += [_drum(rng, time, rate, beat) for _ in range(rng.choice([0, 0, 1, 2]))]
    gains = amplitude(np.append(0, rng.uniform(-22, 0, len(parts) - 1)))
    sound = np.sum(
        [g * part / (part.std() + 1e-12) for g, part in zip(gains, parts, strict=True)], 0
    )
    return sources.echoes(rng, sound, rate)
