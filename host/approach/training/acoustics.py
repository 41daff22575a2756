"""What happens to band powers on their way to the network: mixing, masking and recording."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.host.approach.scenes.signals import Wave, log_uniform
from pulsear.host.approach.training.gradients import F, compiled
from pulsear.host.approach.training.material import BandMeter, Power

COLOUR = 1.3  # the most by which the usual differences of microphones are scaled


def gain(db: Wave | float) -> Power:
    return np.exp(np.multiply(db, np.log(10) / 10, dtype=F))


def stretch(rng: Generator, table: Power, steps: int) -> Power:
    """Some steps of a table of noise, which is quicker than drawing new noise."""
    start = int(rng.random() * (len(table) - steps))
    return table[start : start + steps]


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
def echoed(power: NDArray, keep: float, direct: float, flutter: NDArray) -> NDArray:
    """A sound among houses. Its echoes `keep` a share of their power from step to step."""
    out, ringing = np.empty_like(power), power[0].copy()
    for t in range(len(power)):
        for band in range(len(ringing)):
            ringing[band] += F(1 - keep) * (power[t, band] - ringing[band])
            out[t, band] = F(direct) * power[t, band] + ringing[band] * flutter[t, band]
    return out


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
        db *= rng.uniform(0, COLOUR, (count, 1))
        # Echoes strengthen some bands and weaken others, most of all the narrow ones.
        ripple = rng.uniform(0, 1.5, (count, 1)) * (hz / 1000) ** -0.3
        self.colours = gain(db + rng.normal(0, 1, db.shape) * ripple)
        low, high = rng.uniform(80, 450, (count, 1)), rng.uniform(2800, 7000, (count, 1))
        # Up to 70 dB an octave, or a network would come to need the rumble of every vehicle.
        bass = 1 / (1 + (low / hz) ** (2 * 12 ** rng.random((count, 1)) ** 0.7))
        treble = 1 / (1 + (hz / high) ** rng.uniform(4, 30, (count, 1)))
        # Both ends are cut in a telephone's band, and one in many a small recorder's.
        cut = rng.choice(4, (count, 1), p=[0.66, 0.14, 0.07, 0.13])
        self.passbands = (np.where(cut & 1, bass, 1) * np.where(cut & 2, treble, 1)).astype(F)
        omega = 2 * np.pi * hz * ear.design.decimator.factor / ear.design.sample_rate
        skirts = np.square(abs(ear.design.bank.response(omega))).T  # (from, to)
        self.leaks = (skirts * (1 - np.eye(len(hz)))).astype(F)

        a, b = rng.normal(0, 0.05, (2, 60 * ear.design.sample_rate))
        first, self.hiss, both = (ear.hear([sound])[5:] for sound in (a, b, a + b))
        beats = (both - first - self.hiss) / (2 * np.sqrt(first * self.hiss) + 1e-20)
        self.beats = np.clip(beats - beats.mean(0), -0.95, 1.2)
        self.flutter = self.hiss / self.hiss.mean(0)
        self.hiss /= self.hiss.mean()

    def colour(self, rng: Generator) -> Power:
        """Another microphone, in another place."""
        return self.colours[int(rng.random() * len(self.colours))]

    def floor(self, rng: Generator, steps: int) -> Power:
        """White noise, as of a microphone or of 16 bits."""
        return stretch(rng, self.hiss, steps)

    def echo(self, rng: Generator, power: Power) -> Power:
        """A sound from some streets away, which takes up to 4 s to fall by 60 dB."""
        keep = gain(-60 / (log_uniform(rng, 0.7, 4) * self.step_rate))
        flutter = stretch(rng, self.flutter, len(power))
        return echoed(power, float(keep), float(gain(rng.uniform(-12, 6))), flutter)

    def mix(self, rng: Generator, total: Power, sound: Power) -> None:
        add(total, sound, stretch(rng, self.beats, len(sound)))

    def through(self, power: Power, passband: Power) -> Power:
        """A band that has been cut is not empty: it hears the others through its filter's skirts.

        That is steadier than noise of its own, and an untaught network takes it for a hum.
        """
        power = power * passband
        return power + (power @ self.leaks) * (1 - passband)

    def record(self, rng: Generator, power: Power) -> Power:
        """A scene through a recorder's passband, and perhaps its automatic gain or its limiter."""
        power = self.through(power, self.passbands[int(rng.random() * len(self.passbands))])
        level, kind = power.sum(1) + F(1e-20), rng.random()
        if rng.random() < 0.3:  # noise that comes after the passband, as of 16 bits
            power += self.floor(rng, len(power)) * (level.max() * gain(rng.uniform(-90, -60)))
        if kind < 0.2:
            release = 1 / (log_uniform(rng, 1, 5) * self.step_rate)
            attack = release * (1 if rng.random() < 0.6 else log_uniform(rng, 1, 10))
            shown = followed(level, min(attack, 1), min(release, 1), float(level[:8].mean()))
            power /= (shown + log_uniform(rng, 1e-3, 0.1) * level.mean())[:, None] ** min(
                1, rng.uniform(0.5, 1.5)
            )
        elif kind < 0.24:
            shown = followed(level, 1.0, 0.2, 0.0)
            power /= np.maximum(shown, level.max() * gain(rng.uniform(-9, -2)))[:, None]
        power *= gain(rng.uniform(-60, -5)) / max(power.max(), 1e-20)
        return power
