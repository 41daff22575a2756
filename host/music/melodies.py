"""Training melodies, played on recorded notes or made-up instruments, in made-up rooms."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

from pulsear.golden.music.frames import RATE
from pulsear.golden.music.notes import Note
from pulsear.golden.music.pitch import HIGHEST, LOWEST, hertz
from pulsear.host.audio import Sound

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


def _between(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _wander(count: int, rate: float, rng: Generator) -> NDArray:
    """Noise that changes about `rate` times a second."""
    knots = rng.standard_normal(int(count * rate / RATE) + 2)
    return np.interp(np.arange(count) * rate / RATE, np.arange(len(knots)), knots)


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
        slope=_between(rng, 0.4, 4),
        hollow=rng.choice([1, 1, 1, 0.3, 0.05]),
        thin=_between(rng, 30, 500),
        vibrato=rng.uniform(0, 0.45) * (not struck and rng.random() < 0.5),
        attack=_between(rng, 0.002, 0.01) if struck else _between(rng, 0.008, 0.07),
    )


def synthesiser(rng: Generator, timbre: Timbre | None = None) -> Instrument:
    """A sum of partials, under random formants."""
    struck, slope, hollow, thin, vibrato, attack, lowest, highest = timbre or any_timbre(rng)
    formants = rng.normal(0, 0.8, 12)

    def play(midi: float, count: int) -> Sound:
        t = np.arange(count, dtype=np.float32) / RATE
        bend = vibrato * np.sin(2 * np.pi * rng.uniform(4.5, 7) * t + rng.uniform(0, 6))
        if not struck:
            bend += 0.04 * _wander(count, 15, rng) + rng.normal(0, 0.3) * np.exp(-t / 0.03)
        phase = (2 * np.pi * np.cumsum(hertz(midi + bend)) / RATE).astype(np.float32)
        n = np.arange(1, min(24, int(0.47 * RATE / hertz(midi))) + 1)
        f = n * hertz(midi)
        gains = np.exp(
            np.interp(np.log2(f / 50) * 1.5, range(12), formants) + rng.normal(0, 0.4, len(n))
        )
        gains *= n**-slope * np.where(n % 2, 1, hollow) / (1 + (thin / f) ** 2)
        stiff = np.sqrt(1 + struck * _between(rng, 1e-5, 6e-4) * n**2)
        decay, sound = struck * _between(rng, 0.5, 6), np.zeros(count, np.float32)
        for k, gain, ratio in zip(
            n.tolist(), (gains / np.linalg.norm(gains)).tolist(), (n * stiff).tolist(), strict=True
        ):
            sway = np.float32(rng.normal(0, 0.6)) * bend.astype(np.float32) - decay * k**0.5 * t
            sound += gain * np.exp(sway) * np.sin(ratio * phase + rng.uniform(0, 6))
        sound += _between(rng, 0.003, 0.3) * np.exp(-t / 0.02) * rng.standard_normal(count)
        swell = np.exp((not struck) * rng.uniform(0, 0.2) * _wander(count, 5, rng))
        return (sound * swell * -np.expm1(-t / attack)).astype(np.float32)

    return Instrument(play, lowest, highest, struck)


def _unsteady(tone: Sound, rng: Generator) -> Sound:
    """With vibrato, tremolo, beating strings or a wavering breath, none of which is a new note."""
    at = np.arange(len(tone))
    cycle = np.sin(2 * np.pi * rng.uniform(4, 9) * at / RATE + rng.uniform(0, 6))
    vibrato, tremolo, beating, wavering = rng.random(4) * (rng.random(4) < 0.4)
    places = at + np.cumsum(0.022 * vibrato * cycle)
    tone = np.interp(places, at, tone) + 0.8 * beating * np.interp(
        places * (1 + rng.normal(0, 0.002)), at, tone
    )
    return tone * np.exp(0.6 * tremolo * cycle + 0.3 * wavering * _wander(len(at), 14, rng))


def perform(instrument: Instrument, seconds: float, rng: Generator) -> tuple[Sound, list[Note]]:
    """A random tune, with repeated notes, slurs and rests."""
    sound, notes = np.zeros(round((seconds + 2 * LONGEST) * RATE), np.float32), []
    midi = int(rng.integers(instrument.lowest, instrument.highest + 1))
    time, beat, detuned = rng.uniform(0, 0.3), _between(rng, 0.15, 1.1), rng.normal(0, 0.1)
    slurs, slurred = rng.choice([0, 0.5, 0.9]) * (not instrument.struck), False
    unsteady = rng.random() < 0.5
    while time < seconds:
        length = min(LONGEST, beat * rng.choice([0.6, 1, 1, 1, 2, 3]))
        step = rng.choice(
            [0, 1, 2, 3, 4, 5, 7, 12], p=[0.25, 0.2, 0.25, 0.06, 0.06, 0.08, 0.05, 0.05]
        )
        following = int(
            np.clip(midi + step * rng.choice([-1, 1]), instrument.lowest, instrument.highest)
        )
        into_next = following != midi and rng.random() < slurs
        gap = (
            0.0
            if into_next
            else _between(rng, 0.02, 0.1) * (not instrument.struck or rng.random() < 0.5)
        )
        held, release = max(0.06, length - gap), _between(rng, 0.008, 0.05)

        skip = round(0.15 * RATE) * slurred  # a slurred note has no attack of its own
        count = round((held + 5 * release) * RATE) + skip
        tone = instrument.play(midi + detuned + rng.normal(0, 0.06), count)[skip:]
        if unsteady:
            tone = _unsteady(tone, rng)
        t = np.arange(len(tone)) / RATE
        if len(tone) < count - skip:  # the recording ran out
            held = max(0.0, len(tone) / RATE - 5 * release)
        shape = np.exp(-(t - held).clip(0) / release) * _between(rng, 0.5, 1)
        if slurred:
            shape *= -np.expm1(-t / _between(rng, 0.01, 0.04))
        sound[round(time * RATE) :][: len(tone)] += tone * shape
        notes.append(Note(time, time + held, midi))
        rest = rng.uniform(0.1, 0.8) * (not into_next and rng.random() < 0.15)
        # A tongued note may start as softly as a slurred one.
        slurred = into_next or (not instrument.struck and rng.random() < 0.25)
        time, midi = time + length + rest, following
    return sound[: round((time + 0.4) * RATE)], notes


def recorded(sound: Sound, rng: Generator) -> Sound:
    """As a microphone might have caught it: with echoes, an uneven response and noise."""
    if rng.random() < 0.6:
        t = np.arange(RATE // 2) / RATE
        echoes = rng.standard_normal(len(t)) * np.exp(-6.9 * t / _between(rng, 0.15, 1.2))
        echoes *= _between(rng, 0.1, 1.3) / np.linalg.norm(echoes)
        echoes[0] = 1
        sound = signal.fftconvolve(sound, echoes.astype(np.float32))[: len(sound)]
    size = fft.next_fast_len(len(sound), real=True)
    f = fft.rfftfreq(size, 1 / RATE).astype(np.float32) + 20
    response = np.exp(np.interp(np.log2(f / 20), range(10), rng.normal(0, 0.4, 10)))
    if rng.random() < 0.3:
        response /= (1 + (_between(rng, 50, 300) / f) ** 2) * (
            1 + (f / _between(rng, 3e3, 8e3)) ** 12
        )
    sound = fft.irfft(fft.rfft(sound, size) * response.astype(np.float32), size)[: len(sound)]
    white = fft.rfft(rng.standard_normal(size, np.float32))
    noise = fft.irfft(white * f ** -rng.uniform(0, 1), size)[: len(sound)]
    sound = sound / (sound.std() + 1e-9) + noise / noise.std() * _between(rng, 3e-4, 0.1)
    return (0.05 * sound).astype(np.float32)
