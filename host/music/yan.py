"""The paper's two experiments, on the fixed-point networks."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.golden.music import kind, learning, paper
from pulsear.golden.music.notes import transcribe
from pulsear.host.music import examples, instruments, melodies, scoring, sounds, training
from pulsear.host.music.examples import Examples
from pulsear.host.music.instruments import Sample
from pulsear.host.music.training import Labelled

PIECES, SECONDS = 10, 8.0  # for each instrument


def _k_means(train: Examples, rows: NDArray, rng: Generator) -> NDArray:
    """Two clusters, each named for most of its clips."""
    x, mean, spread = training.standardised(train.features)
    centres = learning.k_means(x, 2, rng)
    votes = np.bincount(learning.nearest(centres, x), train.wanted - 0.5, 2)
    return votes[learning.nearest(centres, (rows - mean) / spread)]


def speech_or_music(
    train: Sequence[Labelled], test: Sequence[Labelled], rng: Generator
) -> Iterator[tuple[str, float]]:
    """Each method, and the percentage of whole test clips that it gets right."""

    def right(odds: NDArray | list[float]) -> float:
        return 100 * float(np.mean((np.array(odds) > 0) == [music for _, music in test]))

    network = training.kind_networks(train, [], False, rng)["kind"]
    yield "T-S on our features", right([kind.verdict(network(kind.features(s))) for s, _ in test])
    for name, describe in paper.FEATURES.items():
        seen, unseen = (
            np.array([describe(sounds.at_papers_rate(sound)) for sound, _ in clips])
            for clips in (train, test)
        )
        rows = Examples(seen, np.array([music for _, music in train], np.float32))
        yield f"genetic T-S on {name}", right(training.fit(rows, None, rng)(unseen))
        yield f"k-means on {name}", right(_k_means(rows, unseen, rng))


def pieces(
    piano: Sequence[Sample], others: Mapping[str, Sequence[Sample]], count: int, rng: Generator
) -> Iterator[tuple[str, str, float, float]]:
    """Train on `count` piano tunes. Yields the learning, instrument, recognition % and F."""
    rows = examples.of_notes(piano, count, 0, rng)
    played = {
        name: [
            melodies.perform(instruments.sampler(notes, rng), SECONDS, rng) for _ in range(PIECES)
        ]
        for name, notes in others.items()
    }
    for genetic in False, True:
        networks = training.note_networks(rows, genetic, rng)
        for name, tunes in played.items():
            right = true = found = 0
            for sound, notes in tunes:
                heard = transcribe(sound / np.float32(4), networks["pitch"], networks["onset"])
                right += scoring.matches(notes, heard)
                true, found = true + len(notes), found + len(heard)
            learnt = "genetic" if genetic else "gradient"
            yield learnt, name, 100 * right / true, 2 * right / (true + found)
