"""Fitting the networks of a music model."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.golden.music import kind, learning, paper
from pulsear.golden.music.frames import RATE, SILENCE, decibels
from pulsear.golden.music.network import REACH, Network
from pulsear.golden.params import require
from pulsear.host import audio
from pulsear.host.music import examples, instruments, singing, sounds, stretches
from pulsear.host.music.examples import Examples
from pulsear.host.music.instruments import Sample
from pulsear.host.music.labels import Clip, Single
from pulsear.host.music.stretches import Labelled

log = logging.getLogger(__name__)

MELODIES = 800
MADE_UP = 0.35  # the share of them on synthetic instruments
SUNG = 0.2  # songs for each melody
CLIP_SECONDS = 60  # of a clip that are used
GENETIC_RULES = 4  # its search does not scale to more


class Recipe(NamedTuple):
    rules: int
    steps: int
    decay: float


KIND, OTHER, NOTES = Recipe(4, 1500, 3e-3), Recipe(10, 3000, 1e-3), Recipe(16, 8000, 1e-5)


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
    for path, label in clips:
        sound = audio.read(path, RATE, CLIP_SECONDS * RATE)
        audible = len(sound) > RATE // 2 and decibels(sound.var()) > SILENCE
        require(audible, f"{path}: silent, or under 0.5 s")
        yield sound, label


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
    """`kind` and `entropy`, and `other` if some of the clips are neither speech nor music."""
    log.info("Listening to the clips")
    parts, labels, whole = [], [], []
    for sound, label in clips:
        if label != "other":
            entropy = paper.entropy(sounds.at_papers_rate(sound))
            whole.append(Examples(entropy[None], np.array([label == "music"])))
        for made, its_label in stretches.made_from((sound, label), samples, rng):
            parts.append(kind.features(made))
            labels += [its_label] * len(parts[-1])
    rows = np.concatenate(parts)
    music, other = (np.array(labels) == name for name in ("music", "other"))

    def fitted(rows: NDArray, wanted: NDArray, recipe: Recipe) -> Network:
        return fit(Examples(rows, wanted.astype(np.float32)), None if genetic else recipe, rng)

    return {
        "kind": fitted(rows[~other], music[~other], KIND),
        "entropy": fit(examples.joined(whole), None, rng),
        **({"other": fitted(rows, other, OTHER)} if other.any() else {}),
    }


def with_singing(
    onsets: Examples, clips: Sequence[Clip], melodies: int, rng: Generator
) -> Examples:
    """More examples for the onset network, sung in the voices of whichever clips are speech."""
    count = round(SUNG * melodies)
    speech = read_clips([clip for clip in clips if clip.label == "speech"][:count])
    voices = [voice for sound, _ in speech if (voice := singing.voice_of(sound)).can_sing]
    return examples.joined([onsets, examples.of_singing(voices, count, rng)]) if voices else onsets


def note_networks(
    rows: tuple[Examples, Examples], genetic: bool, rng: Generator
) -> dict[str, Network]:
    recipe = None if genetic else NOTES._replace(steps=min(NOTES.steps, len(rows[1].wanted) // 10))
    return {
        name: fit(each, recipe, rng) for name, each in zip(("pitch", "onset"), rows, strict=True)
    }
