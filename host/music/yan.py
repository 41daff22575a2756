"""The paper's two experiments, on the core's fixed-point networks and on the network as printed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
from matplotlib.figure import Figure
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.golden.music import kind, learning, paper
from pulsear.golden.music.fuzzy import PRINTED
from pulsear.golden.music.network import REACH
from pulsear.golden.music.notes import decode, hear
from pulsear.host.music import examples, instruments, melodies, scoring, sounds, training
from pulsear.host.music.examples import Examples
from pulsear.host.music.instruments import Sample
from pulsear.host.music.stretches import Labelled

Judge = Callable[[NDArray], NDArray]  # from features to log-odds
PIECES, SECONDS = 10, 8.0  # for each instrument
AS_PRINTED = "minimum and squared error"


def _as_printed(train: Examples, rng: Generator) -> Judge:
    """In floating point, since the core has only the product for "and"."""
    x, mean, spread = training.standardised(train.features)
    rules = learning.fit_genetic(x, train.wanted, training.GENETIC_RULES, rng, PRINTED)

    def judge(features: NDArray) -> NDArray:
        rows = ((features - mean) / spread).clip(-REACH, REACH).reshape(-1, len(mean))
        return rules(rows, PRINTED).reshape(features.shape[:-1]).astype(np.float32)

    return judge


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
        return 100 * float(np.mean((np.array(odds) > 0) == [label == "music" for _, label in test]))

    network = training.kind_networks(train, [], False, rng)["kind"]
    yield "T-S on our features", right([kind.overall(network(kind.features(s))) for s, _ in test])
    for name, describe in paper.FEATURES.items():
        seen, unseen = (
            np.array([describe(sounds.at_papers_rate(sound)) for sound, _ in clips])
            for clips in (train, test)
        )
        rows = Examples(seen, np.array([label == "music" for _, label in train], np.float32))
        yield f"genetic T-S on {name}", right(training.fit(rows, None, rng)(unseen))
        yield f"genetic T-S on {name}, {AS_PRINTED}", right(_as_printed(rows, rng)(unseen))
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
    heard = {
        name: [(hear(sound / np.float32(4)), notes) for sound, notes in tunes]
        for name, tunes in played.items()
    }
    learners: dict[str, Iterable[Judge]] = {
        "gradient learning": training.note_networks(rows, False, rng).values(),
        "genetic learning": training.note_networks(rows, True, rng).values(),
        f"genetic learning with {AS_PRINTED}": [_as_printed(each, rng) for each in rows],
    }
    for learnt, (pitches, starts) in learners.items():
        for name, tunes in heard.items():
            right = true = found = 0
            for frames, notes in tunes:
                decoded = decode(frames, pitches(frames.pitch), starts(frames.onset))
                right += scoring.matches(notes, decoded)
                true, found = true + len(notes), found + len(decoded)
            yield learnt, name, 100 * right / true, 2 * right / (true + found)


def figure(rows: Sequence[tuple[str, str, float, float]], source: str, paper: float) -> Figure:
    """From the rows of `pieces`, and the paper's percentage for the piano."""
    sheet = Figure(figsize=(7, 4.5), layout="constrained")
    axes = sheet.subplots()
    for n, (learnt, own) in enumerate(groupby(rows, lambda row: row[0])):
        _, names, rates, _ = zip(*own, strict=True)
        bars = axes.bar(np.arange(len(names)) + 0.27 * (n - 1), rates, 0.25, label=learnt)
        axes.bar_label(bars, fmt="%.0f")
    axes.hlines(paper, -0.45, 0.45, "black", "dashed", label="the paper's piano")
    axes.set_xticks(range(len(names)), names)
    axes.set(ylabel="notes recognised, %", ylim=(0, 108), title=f"Trained on a {source} piano")
    sheet.legend(loc="outside lower center", ncols=2)
    return sheet
