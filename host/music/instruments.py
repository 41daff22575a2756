"""Instruments that play any pitch: from recorded notes, or made up."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator
from scipy import ndimage

from pulsear.golden.music.frames import RATE
from pulsear.golden.music.pitch import HIGHEST, LOWEST, hertz
from pulsear.host.audio import Sound
from pulsear.host.music.chance import between, wander

Play = Callable[[float, int], Sound]  # from a pitch and a length in samples
LONGEST = 1.4  # seconds of a note


class Sample(NamedTuple):
    sound: Sound
    midi: int
    instrument: str


class Instrument(NamedTuple):
    play: Play
    lowest: int
    highest: int
    struck: bool  # its notes fade by themselves, and cannot be slurred


def envelope(sound: Sound) -> Sound:
    return np.sqrt(ndimage.uniform_filter1d(sound**2, RATE // 60).clip(1e-14))


def trimmed(sound: Sound) -> Sound:
    """A recorded note from its attack, at a level of 1."""
    level = envelope(sound)
    start = int(np.argmax(level > 0.1 * level.max()))
    return sound[max(0, start - RATE // 200) :][: round(2 * LONGEST * RATE)] / level.max()


def sampler(samples: Sequence[Sample], rng: Generator) -> Instrument:
    """The instrument of one of the samples. It reaches a little past its recorded notes."""
    name = samples[int(rng.integers(len(samples)))].instrument
    own = [sample for sample in samples if sample.instrument == name]
    numbers = np.array([sample.midi for sample in own])

    def play(midi: float, count: int) -> Sound:
        sample = own[np.abs(numbers - midi + rng.normal(0, 1.5, len(own))).argmin()]
        speed = 2 ** ((midi - sample.midi) / 12)
        return soxr.resample(sample.sound[: int(count * speed) + 1], RATE * speed, RATE, "LQ")[
            :count
        ]

    fading = [envelope(sample.sound[: RATE * 3 // 4])[-RATE // 20 :].mean() for sample in own[:8]]
    lowest, highest = max(LOWEST - 3, numbers.min() - 7), min(HIGHEST + 8, numbers.max() + 5)
    return Instrument(play, lowest, highest, np.median(fading) < 0.45)


class Timbre(NamedTuple):
    struck: bool
    slope: float  # partial n has the amplitude n^-slope
    hollow: float  # of the even partials
    thin: float  # Hz below which the body radiates little
    vibrato: float  # semitones
    attack: float  # seconds
    lowest: int = LOWEST - 3
    highest: int = HIGHEST + 8


def any_timbre(rng: Generator) -> Timbre:
    """A sine, a reed, a bowed or a plucked string, or something between."""
    struck = rng.random() < 0.3
    return Timbre(
        struck,
        slope=between(rng, 0.4, 4),
        hollow=rng.choice([1, 1, 1, 0.3, 0.05]),
        thin=between(rng, 30, 500),
        vibrato=rng.uniform(0, 0.45) * (not struck and rng.random() < 0.5),
        attack=between(rng, 0.002, 0.01) if struck else between(rng, 0.008, 0.07),
    )


def synthesiser(rng: Generator, timbre: Timbre | None = None) -> Instrument:
    """A sum of partials, under random formants."""
    struck, slope, hollow, thin, vibrato, attack, lowest, highest = timbre or any_timbre(rng)
    formants = rng.normal(0, 0.8, 12)

    def play(midi: float, count: int) -> Sound:
        t = np.arange(count, dtype=np.float32) / RATE
        bend = vibrato * np.sin(2 * np.pi * rng.uniform(4.5, 7) * t + rng.uniform(0, 6))
        if not struck:
            bend += 0.04 * wander(count, 15, rng) + rng.normal(0, 0.3) * np.exp(-t / 0.03)
        phase = (2 * np.pi * np.cumsum(hertz(midi + bend)) / RATE).astype(np.float32)
        n = np.arange(1, min(24, int(0.47 * RATE / hertz(midi))) + 1)
        f = n * hertz(midi)
        gains = np.exp(
            np.interp(np.log2(f / 50) * 1.5, range(12), formants) + rng.normal(0, 0.4, len(n))
        )
        gains *= n**-slope * np.where(n % 2, 1, hollow) / (1 + (thin / f) ** 2)
        stiff = np.sqrt(1 + struck * between(rng, 1e-5, 6e-4) * n**2)
        decay, sound = struck * between(rng, 0.5, 6), np.zeros(count, np.float32)
        for k, gain, ratio in zip(
            n.tolist(), (gains / np.linalg.norm(gains)).tolist(), (n * stiff).tolist(), strict=True
        ):
            sway = np.float32(rng.normal(0, 0.6)) * bend.astype(np.float32) - decay * k**0.5 * t
            sound += gain * np.exp(sway) * np.sin(ratio * phase + rng.uniform(0, 6))
        sound += between(rng, 0.003, 0.3) * np.exp(-t / 0.02) * rng.standard_normal(count)
        swell = np.exp((not struck) * rng.uniform(0, 0.2) * wander(count, 5, rng))
        return (sound * swell * -np.expm1(-t / attack)).astype(np.float32)

    return Instrument(play, lowest, highest, struck)
