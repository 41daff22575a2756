"""What happens to band powers on their way to the network: mixing, masking and recording."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.host.approach.scenes.signals import Wave, log_uniform
from pulsear.host.approach.training.gradients import F, compiled
from pulsear.host.approach.training.material import BandMeter, Power


def gain(db: Wave | float) -> Power:
    return np.exp(np.multiply(db, np.log(10) / 10, dtype=F))


@compiled
def played(power: NDArray, steps: NDArray, shift: int, colour: NDArray) -> NDArray:
    """Some steps of a sound. Its bands are evenly spaced in pitch, so `shift` transposes it."""
    bands = len(colour)
    out = np.empty((len(steps), bands), F)
    for t in range(len(steps)):
        source, target = power[steps[t]], out[t]
        for band in range(bands):
            target[band] = source[np.uint64(min(max(band + shift, 0), bands - 1))] * colour[band]
    return out


@compiled
def add(total: NDArray, sound: NDArray, beats: NDArray) -> None:
    """Sounds in one band beat. A plain sum of powers would be smoother than any real sound."""
    a, b, beat = total.ravel(), sound.ravel(), beats.ravel()
    for k in range(len(b)):
        a[k] = max(a[k] + b[k] + F(2) * beat[k] * np.sqrt(a[k] * b[k]), F(0))


@compiled
def audibility(sound: NDArray, total: NDArray, weighting: NDArray, broad: bool) -> NDArray:
    """A sound's share of the `total` on each step.

    A `broad` one is heard in whichever bands it wins, and any other where it is strong.
    """
    out = np.empty(len(sound), F)
    for t in range(len(sound)):
        own, everything, heard, weights = sound[t], total[t], F(0), F(1e-30)
        for band in range(len(own)):
            weight = F(1) if broad else own[band] * weighting[band]
            heard += weight * own[band] / (everything[band] + F(1e-20))
            weights += weight
        out[t] = heard / weights
    return out


@compiled
def followed(level: NDArray, rise: float, fall: float, first: float) -> NDArray:
    """A level as a meter shows it, which covers these shares of the way on each step."""
    out, shown = np.empty_like(level), first
    for t in range(len(level)):
        shown += (level[t] - shown) * (rise if level[t] > shown else fall)
        out[t] = shown
    return out


class Recorder:
    """Draws what a microphone and a recorder do to a sound."""

    def __init__(self, ear: BandMeter, rng: Generator) -> None:
        self.step_rate, hz = ear.step_rate, ear.hz
        shapes = np.cos(np.outer(np.arange(1, 7), np.linspace(0, np.pi, len(hz))))
        count = 4096
        db = (rng.normal(0, 1, (count, 6)) * [3.5, 2, 1.5, 1, 1, 1]) @ shapes
        db += rng.normal(0, 1, db.shape)  # echoes strengthen some bands and weaken others
        self.colours = gain(db * rng.uniform(0, 1.3, (count, 1)))
        low, high = rng.uniform(80, 450, (count, 1)), rng.uniform(2800, 7000, (count, 1))
        bass = 1 / (1 + (low / hz) ** rng.uniform(2, 8, (count, 1)))
        treble = 1 / (1 + (hz / high) ** rng.uniform(4, 30, (count, 1)))
        # Both ends are cut in a telephone's band, and one in many a small recorder's.
        cut = rng.choice(4, (count, 1), p=[0.7, 0.12, 0.1, 0.08])
        self.passbands = (np.where(cut & 1, bass, 1) * np.where(cut & 2, treble, 1)).astype(F)

        a, b = rng.normal(0, 0.05, (2, 60 * ear.design.sample_rate))
        first, self.hiss, both = (ear.hear([sound])[5:] for sound in (a, b, a + b))
        beats = (both - first - self.hiss) / (2 * np.sqrt(first * self.hiss) + 1e-20)
        self.beats = np.clip(beats - beats.mean(0), -0.95, 1.2)
        self.hiss /= self.hiss.mean()

    def _stretch(self, rng: Generator, table: Power, steps: int) -> Power:
        start = int(rng.random() * (len(table) - steps))
        return table[start : start + steps]

    def colour(self, rng: Generator) -> Power:
        """Another microphone, in another place."""
        return self.colours[int(rng.random() * len(self.colours))]

    def floor(self, rng: Generator, steps: int) -> Power:
        """White noise, as of a microphone or of 16 bits."""
        return self._stretch(rng, self.hiss, steps)

    def mix(self, rng: Generator, total: Power, sound: Power) -> None:
        add(total, sound, self._stretch(rng, self.beats, len(sound)))

    def record(self, rng: Generator, power: Power) -> Power:
        """A scene through a recorder's passband, and perhaps its automatic gain or its limiter."""
        power = power * self.passbands[int(rng.random() * len(self.passbands))]
        level, kind = power.sum(1) + F(1e-20), rng.random()
        if kind < 0.16:
            release = 1 / (log_uniform(rng, 1, 5) * self.step_rate)
            attack = release * (1 if rng.random() < 0.6 else log_uniform(rng, 1, 10))
            shown = followed(level, min(attack, 1), min(release, 1), float(level[:8].mean()))
            power /= (shown + log_uniform(rng, 1e-3, 0.1) * level.mean())[:, None] ** min(
                1, rng.uniform(0.5, 1.5)
            )
        elif kind < 0.2:
            shown = followed(level, 1.0, 0.2, 0.0)
            power /= np.maximum(shown, level.max() * gain(rng.uniform(-9, -2)))[:, None]
        power *= gain(rng.uniform(-60, -5)) / max(power.max(), 1e-20)
        return power
