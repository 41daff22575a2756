"""Training a music model."""

import numpy as np

from pulsear.golden.music.model import Model
from pulsear.golden.music.network import Network
from pulsear.golden.params import require
from pulsear.host.batch import Files
from pulsear.host.files import PathLike, check_writable
from pulsear.host.music import examples, store, training
from pulsear.host.music import labels as label_files


def train(
    labels: Files,
    out: PathLike,
    start: store.Source = None,
    genetic: bool = False,
    melodies: int = training.MELODIES,
    seed: int = 0,
) -> tuple[Model, list[str]]:
    """Fit the networks that the labels bear on, and return the model and their names.

    The others are those of `start`, by default the shipped model. `genetic` chooses the paper's
    learning rules. `melodies` is how many are played on the labelled notes.
    """
    check_writable(out)
    require(
        10 <= melodies <= 10_000 and seed >= 0, "melodies is 10 to 10,000, and a seed 0 or more"
    )
    clips, singles = label_files.read(labels)
    require(len({clip.music for clip in clips}) != 1, "training needs both speech and music")
    kept = {} if clips and singles and start is None else store.load(start).networks
    samples = training.read_samples(singles)
    fitted: dict[str, Network] = {}
    for_kind, for_notes = np.random.default_rng(seed).spawn(2)
    if clips:
        fitted |= training.kind_networks(training.read_clips(clips), samples, genetic, for_kind)
    if samples:
        rows = examples.of_notes(samples, melodies, training.MADE_UP, for_notes)
        fitted |= training.note_networks(rows, genetic, for_notes)
    model = Model({**kept, **fitted})
    store.save(model, out)
    return model, list(fitted)
