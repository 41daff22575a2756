"""Fitting the networks of a music model."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.golden.music import kind, learning, paper
from pulsear.golden.music.frames import RATE
from pulsear.golden.music.network import REACH, Network
from pulsear.golden.params import require
from pulsear.host import audio
from pulsear.host.music import examples, instruments, melodies, rooms, sounds
from pulsear.host.music.examples import Examples
from pulsear.host.music.instruments import Sample
from pulsear.host.music.labels import Clip, Single

log = logging.getLogger(__name__)

Labelled = tuple[audio.Sound, bool]  # true for music
MELODIES = 800
MADE_UP = 0.35  # the share of them on synthetic instruments
CLIP_SECONDS = 60  # of a clip that are used
GENETIC_RULES = 4  # its search does not scale to more


class Recipe(NamedTuple):
    rules: int
    steps: int
    decay: float


KIND, NOTES = Recipe(4, 1000, 3e-3), Recipe(16, 8000, 1e-5)


def standardised(features: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    mean, spread = features.mean(0), features.std(0) + np.float32(1e-6)
    return ((features - mean) / spread).clip(-REACH, REACH), mean, spread


def fit(rows: Examples, recipe: Recipe | None, rng: Generator) -> Network:
    """By gradient descent, or with no recipe by the paper's genetic algorithm."""
    x, mean, spread = standardised(rows.features)
    if recipe is None:
        rules = learning.fit_genetic(x, rows.wanted, GENETIC_RULES, rng)
    else:
        rules = learning.fit_gradient(x, rows.wanted, recipe.rules, rng, recipe.steps, recipe.decay)
    return Network.of(rules, mean, spread)


def read_clips(clips: Sequence[Clip]) -> Iterator[Labelled]:
    for path, music in clips:
        sound = audio.read(path, RATE, CLIP_SECONDS * RATE)
        require(len(sound) > RATE // 2 and sound.std() > 1e-3, f"{path}: silent, or under 0.5 s")
        yield sound, music


def read_samples(singles: Sequence[Single]) -> list[Sample]:
    samples = []
    for path, midi, instrument in singles:
        sound = audio.read(path, RATE, 10 * RATE)
        require(len(sound) > RATE // 5 and sound.any(), f"{path}: silent, or under 0.2 s long")
        samples.append(Sample(instruments.trimmed(sound), midi, instrument))
    return samples


def kind_networks(
    clips: Iterable[Labelled], samples: Sequence[Sample], genetic: bool, rng: Generator
) -> dict[str, Network]:
    """Each clip is also heard at other speeds in other rooms. Lone melodies count as music too."""
    log.info("Listening to the speech and the music")
    stretches, whole = [], []

    def add(sound: audio.Sound, music: bool) -> None:
        rows = kind.features(sound)
        stretches.append(Examples(rows, np.full(len(rows), music)))

    for sound, music in clips:
        whole.append(Examples(paper.entropy(sounds.at_papers_rate(sound))[None], np.array([music])))
        add(sound, music)
        for speed in rng.uniform(0.85, 1.18, 2):
            add(rooms.recorded(soxr.resample(sound, RATE * speed, RATE), rng), music)
    for n in range(len(whole)):
        instrument = (
            instruments.sampler(samples, rng) if samples and n % 3 else instruments.synthesiser(rng)
        )
        add(rooms.recorded(melodies.perform(instrument, rng.uniform(0.4, 4), rng)[0], rng), True)
    return {
        "kind": fit(examples.joined(stretches), None if genetic else KIND, rng),
        "entropy": fit(examples.joined(whole), None, rng),
    }


def note_networks(
    rows: tuple[Examples, Examples], genetic: bool, rng: Generator
) -> dict[str, Network]:
    recipe = None if genetic else NOTES._replace(steps=min(NOTES.steps, len(rows[1].wanted) // 10))
    return {
        name: fit(each, recipe, rng) for name, each in zip(("pitch", "onset"), rows, strict=True)
    }
