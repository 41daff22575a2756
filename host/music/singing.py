"""Singing made from speech: its vowels are held and given a tune, and its consonants kept.

A channel vocoder does it. The speech gives a smooth spectrum for each frame, which then shapes a
buzz at the tune's pitch, or a hiss where the speech had no voice.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

from pulsear.golden.music.frames import FRAME_RATE, HOP, RATE, decibels, frames, hann, magnitudes
from pulsear.golden.music.notes import Note
from pulsear.golden.music.pitch import hertz
from pulsear.host.audio import Sound
from pulsear.host.music.chance import between

WINDOW = 512
HERTZ = fft.rfftfreq(WINDOW, 1 / RATE)
VOWEL = 6.0  # dB under a syllable's peak at which its vowel starts and ends
CONSONANT = 10  # the most frames that are kept on each side of a vowel
STEPS = (0, 1, 2, 3, 4, 5, 7), (0.28, 0.15, 0.33, 0.1, 0.05, 0.05, 0.04)  # semitones, and chances


class Voice(NamedTuple):
    """Analysed speech, with a row for each frame."""

    spectra: NDArray
    voiced: NDArray
    level: NDArray
    syllables: list[tuple[int, int, int, int]]  # its start, its vowel's start and end, and its end

    @property
    def can_sing(self) -> bool:
        return len(self.syllables) >= 3


def voice_of(speech: Sound) -> Voice:
    power = magnitudes(frames(speech, WINDOW), 2 * WINDOW) ** 2
    low = power[:, :128]  # to 2 kHz
    level = ndimage.gaussian_filter1d(decibels(low[:, 10:].sum(1)), 1)
    correlation = fft.irfft(low, 2 * WINDOW)
    periodic = correlation[:, RATE // 400 : RATE // 70].max(1) > 0.3 * correlation[:, 0]
    voiced = ndimage.median_filter(periodic & (low.sum(1) > 0.6 * power.sum(1)), 5)
    voiced &= level > max(level.max() - 30, level.min() + 6)
    peaks = signal.find_peaks(level, level.max() - 18, distance=8, prominence=4)[0]
    edges = [a + int(level[a:b].argmin()) for a, b in pairwise([0, *peaks, len(level)])]
    syllables = []
    for peak, (start, end) in zip(peaks, pairwise(edges), strict=True):
        full = start + np.flatnonzero(level[start:end] > level[peak] - VOWEL)
        first, last = int(full[0]) + 1, int(full[-1])
        if voiced[peak] and last - first >= 4:
            voiced[first : last + 1] = True
            syllables.append(
                (max(start, first - CONSONANT), first, last, min(end, last + CONSONANT))
            )
    # Smoothing over about 300 Hz takes the speaker's own pitch out of the spectra.
    smooth = ndimage.gaussian_filter1d(power, 7)[:, ::2].clip(0)
    return Voice(np.sqrt(smooth), voiced.astype(np.float32), level, syllables)


def _drift(count: int, frames_per_turn: float, rng: Generator) -> NDArray:
    noise = ndimage.gaussian_filter1d(rng.standard_normal(count), frames_per_turn / 4)
    return noise * np.sqrt(0.9 * frames_per_turn)  # which makes its deviation about 1


def _vocoded(voice: Voice, source: NDArray, midi: NDArray, gain: NDArray, rng: Generator) -> Sound:
    """For each frame: the frame of speech that it takes its sound from, its pitch, and its dB."""
    pitch = hertz(np.interp(np.arange(len(midi) * HOP) / HOP, np.arange(len(midi)), midi))
    half_phase, count = np.pi * (np.cumsum(pitch / RATE) % 1) + 1e-6, int(RATE / 2 / pitch.max())
    buzz = (np.sin((2 * count + 1) * half_phase) / np.sin(half_phase) - 1) / np.sqrt(2 * count)
    hiss = rng.standard_normal(len(buzz))
    buzzes, hisses = (
        fft.rfft(frames(each.astype(np.float32), WINDOW)[: len(midi)] * hann(WINDOW))
        for each in (buzz, hiss)
    )
    rows = np.rint(source).astype(int)
    breath = between(rng, 0.02, 0.15) + (HERTZ / between(rng, 3500, 9000)) ** 2
    voiced = ndimage.uniform_filter1d(voice.voiced[rows], 3)[:, None] / (1 + breath**2)
    spectra = ndimage.uniform_filter1d(voice.spectra[rows], 3, axis=0) * 10 ** (gain[:, None] / 20)
    pieces = fft.irfft(spectra * (np.sqrt(voiced) * buzzes + np.sqrt(1 - voiced) * hisses))
    places = HOP * np.arange(len(midi))[:, None] + np.arange(WINDOW)
    sound = np.bincount(places.ravel(), (pieces * hann(WINDOW)).ravel())[WINDOW // 2 :]
    return (0.05 * sound / sound.std()).astype(np.float32)


def _contour(notes: list[Note], count: int, rng: Generator) -> NDArray:
    """The pitch of each frame: a little out of tune, with scoops, glides, falls and vibrato."""
    time = np.arange(count) / FRAME_RATE
    aim, ornament, vibrato = np.zeros((3, count))
    off_key, careless, scooping = rng.uniform(-0.3, 0.3), rng.uniform(0.03, 0.35), rng.random()
    depth = rng.uniform(0.3, 1.05) if rng.random() < 0.3 else rng.uniform(0, 0.3)
    for n, (start, end, midi) in enumerate(notes):
        gap = start - notes[n - 1].end_s if n else np.inf
        own = time >= start - min(0.6 * gap, 0.2 if n else np.inf)
        since, until = (time[own] - start).clip(0), (end - time[own]).clip(0)
        aim[own] = midi + off_key + rng.normal(0, careless)
        scoop = scooping * rng.normal(-1, 1) * (1.5 if gap > 0.2 else 0.8 * (gap > 0))
        ornament[own] = scoop * np.exp(-since / between(rng, 0.02, 0.07))
        if n + 1 == len(notes) or notes[n + 1].start_s > end:
            ornament[own] += scooping * rng.normal(-0.6, 0.8) * np.exp(-until / 0.03)
        vibrato[own] = depth * np.clip(since / rng.uniform(0.05, 0.5), 0, 1)
    glided = ndimage.gaussian_filter1d(aim, glide := rng.uniform(1.5, 4))
    overshoot = rng.uniform(0, 0.8) * (glided - ndimage.gaussian_filter1d(aim, 2 * glide))
    cycles = np.cumsum(rng.uniform(4.5, 7) + 0.3 * _drift(count, 40, rng)) / FRAME_RATE
    ornament += ndimage.gaussian_filter1d(vibrato, 3) * np.sin(2 * np.pi * cycles)
    unsteady = careless * (0.6 * _drift(count, 40, rng) + 0.3 * _drift(count, 8, rng))
    return glided + overshoot + ndimage.gaussian_filter1d(ornament, 1) + unsteady


def sing(voice: Voice, seconds: float, rng: Generator) -> tuple[Sound, list[Note]]:
    """A random tune on the voice's syllables, some of which are slurred over two notes."""
    quiet, home = int(voice.level.argmin()), int(rng.integers(43, 72))
    source: list[float] = [quiet] * 10
    gain, notes, midi = [0.0] * 10, [], home
    beat, turn = between(rng, 0.18, 0.7), int(rng.integers(len(voice.syllables)))
    while len(source) < seconds * FRAME_RATE:
        start, first, last, end = voice.syllables[(turn := turn + 1) % len(voice.syllables)]
        source += range(start, first)
        began, breathes = len(source), rng.random() < 0.15
        now = began
        for _ in range(1 + (rng.random() < 0.15)):
            step = rng.choice(STEPS[0], p=STEPS[1]) or 2 * (now > began)
            midi += int(step if rng.normal(home, 4) > midi else -step)
            beats = rng.choice([2, 3] if breathes else [0.5, 1, 1, 1, 1.5, 2])
            held = max(10, round(min(2, beat * beats) * FRAME_RATE) - 8)
            notes.append(Note(now / FRAME_RATE, (now + held) / FRAME_RATE, midi))
            now += held
        # The vowel's first and last frames keep their pace, and its middle is drawn out.
        edge = min(4, (last - first) // 2 - 1)
        knots = [began, began + edge, now - edge, now], [first, first + edge, last - edge, last]
        source += np.interp(range(began, now), *knots).tolist()
        source += [*range(last, end), *[quiet] * (breathes * int(rng.integers(20, 70)))]
        evened = 0.8 * (voice.level.max() - voice.level[first:last].max())
        gain += [evened + rng.normal(0, 1.5)] * (len(source) - len(gain))
    count = len(source)
    gains = ndimage.gaussian_filter1d(gain, 2) + rng.uniform(0.3, 1.5) * _drift(count, 25, rng)
    return _vocoded(voice, np.array(source), _contour(notes, count, rng), gains, rng), notes


def speak(voice: Voice, rng: Generator) -> Sound:
    """The speech through the same vocoder, lest a network learn that its sound means singing."""
    count = len(voice.level)
    tune = rng.uniform(1, 3) * _drift(count, 45, rng) + 0.6 * _drift(count, 12, rng)
    return _vocoded(voice, np.arange(count), rng.uniform(43, 60) + tune, np.zeros(count), rng)
