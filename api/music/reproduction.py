"""The experiments of Yan."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from pulsear.golden.music.kind import KINDS
from pulsear.golden.params import require
from pulsear.host import plots
from pulsear.host.figure_folder import figure_files
from pulsear.host.files import PathLike
from pulsear.host.music import labels, synthetic, training, yan
from pulsear.host.music.instruments import Sample
from pulsear.host.music.stretches import Labelled

PAPER_PIANO = 90.2
Material = tuple[list[Labelled], list[Labelled], list[Sample], dict[str, list[Sample]]]


def _synthetic(clips: int, rng: Generator) -> Material:
    train, test = (
        [((synthetic.speech, synthetic.music)[n % 2](4, rng), KINDS[n % 2]) for n in range(clips)]
        for _ in range(2)
    )
    others = {name: synthetic.notes(name, rng) for name in synthetic.TIMBRES}
    return train, test, synthetic.notes("piano", rng), others


def _recorded(folder: Path) -> Material:
    """An instrument that test.csv lacks comes from train.csv, where only the piano is fitted."""
    parts = "train.csv", "test.csv"
    train, test = (labels.read(folder / "speech_music" / part)[0] for part in parts)
    seen, unseen = (labels.read(folder / "notes" / part)[1] for part in parts)
    both = {clip.label for clip in train} == {"speech", "music"}
    require(test and both, f"{folder}: needs both speech and music")

    def notes(name: str, *lists: list[labels.Single]) -> list[Sample]:
        found = next(
            filter(None, ([s for s in each if s.instrument == name] for each in lists)), []
        )
        require(found, f"{folder / 'notes'}: needs {name} notes")
        return training.read_samples(found)

    others = {n: notes(n, unseen, [] if n == "piano" else seen) for n in synthetic.TIMBRES}
    return (
        list(training.read_clips(train)),
        list(training.read_clips(test)),
        notes("piano", seen),
        others,
    )


def reproduce_yan(
    recordings: PathLike | None = None,
    melodies: int = 100,
    seed: int = 0,
    out: PathLike | None = None,
) -> list[dict[str, Any]]:
    """Train afresh and test, as `claim`, `paper` and `measured`. The paper's tables are lost.

    `recordings` holds speech_music/ and notes/, each with train.csv and test.csv. Without it the
    sounds are synthetic. The recogniser learns from `melodies` tunes on the piano alone.
    Figure 4, the notes recognised on each instrument, is saved in the folder `out`.
    """
    require(
        10 <= melodies <= 10_000 and seed >= 0, "melodies is 10 to 10,000, and a seed 0 or more"
    )
    files = figure_files(out, 4)
    rng, source = np.random.default_rng(seed), "recorded" if recordings else "synthetic"
    made = _recorded(Path(recordings)) if recordings else _synthetic(min(40, melodies), rng)
    train, test, piano, others = made
    pieces = list(yan.pieces(piano, others, melodies, rng))
    for file in files:
        plots.save(yan.figure(pieces, source, PAPER_PIANO), file)
    claims: list[dict[str, Any]] = [
        {
            "claim": f"notes recognised %, {source} {name}, {learnt} on piano",
            "paper": PAPER_PIANO if name == "piano" else None,
            "measured": round(rate, 1),
            "f_measure": round(f_measure, 3),
        }
        for learnt, name, rate, f_measure in pieces
    ]
    return claims + [
        {
            "claim": f"speech or music %, {source}, {method}",
            "paper": None,
            "measured": round(rate, 1),
        }
        for method, rate in yan.speech_or_music(train, test, rng)
    ]
