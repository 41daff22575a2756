"""What the `kind` and `other` networks learn from: labelled clips, and sounds made from them."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
import soxr
from numpy.random import Generator

from pulsear.golden.music.frames import RATE
from pulsear.golden.music.kind import STRETCH
from pulsear.host.audio import Sound
from pulsear.host.music import instruments, melodies, rooms, singing
from pulsear.host.music.instruments import Sample

Labelled = tuple[Sound, str]  # one of kind.KINDS
# Seconds of a clip for each excerpt. Other sounds come as many short clips, and so need few.
EXCERPT_EVERY = {"speech": 0.6, "music": 0.3, "other": 5.0}
SUNG_EVERY, TUNE_EVERY = 1.0, 1.5  # seconds of speech for each song, and of music for each tune
NOISES = 0.04  # for each clip of another sound


def _excerpt(sound: Sound, rng: Generator) -> Sound:
    """At another speed and mostly in another room, so that neither tells what it is."""
    count = round(RATE * (2.4 if rng.random() < 0.75 else rng.uniform(0.6, 2.4)))
    part = sound[rng.integers(max(1, len(sound) - count)) :][:count]
    part = soxr.resample(part, RATE * rng.uniform(0.82, 1.2), RATE, "LQ")
    if rng.random() < 0.15:
        part = np.pad(part, (rng.integers(RATE), rng.integers(RATE)))
    return rooms.recorded(part, rng) if rng.random() < 0.8 else part


def _tune(samples: Sequence[Sample], rng: Generator) -> Sound:
    recorded = samples and rng.random() < 2 / 3
    instrument = instruments.sampler(samples, rng) if recorded else instruments.synthesiser(rng)
    return melodies.perform(instrument, rng.uniform(0.4, 3), rng)[0]


def made_from(clip: Labelled, samples: Sequence[Sample], rng: Generator) -> Iterator[Labelled]:
    """The clip and its excerpts. Speech is also sung, and lone tunes and noise are added."""
    sound, label = clip
    seconds = len(sound) / RATE
    yield clip
    for _ in range(ceil(seconds / EXCERPT_EVERY[label])):
        yield _excerpt(sound, rng), label
    if label == "speech" and (voice := singing.voice_of(sound)).can_sing:
        for _ in range(ceil(seconds / SUNG_EVERY)):
            yield rooms.recorded(singing.sing(voice, 2.5, rng)[0][:STRETCH], rng), "music"
        yield rooms.recorded(singing.speak(voice, rng), rng), "speech"
    elif label == "music":
        for _ in range(ceil(seconds / TUNE_EVERY)):
            yield rooms.recorded(_tune(samples, rng)[:STRETCH], rng), "music"
    elif label == "other" and rng.random() < NOISES:
        yield rooms.recorded(np.zeros(STRETCH, np.float32), rng), "other"
