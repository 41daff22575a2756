"""Training a music model."""

from pathlib import Path

import numpy as np

from pulsear.golden.music.kind import KINDS
from pulsear.golden.music.model import Model
from pulsear.golden.music.network import Network
from pulsear.golden.params import require
from pulsear.host import audio, folders, kinds
from pulsear.host.batch import Files, paths
from pulsear.host.files import PathLike, check_output
from pulsear.host.music import examples, store, training
from pulsear.host.music import labels as label_files


def train(
    labels: Files,
    out: PathLike,
    start: store.Source = None,
    genetic: bool = False,
    melodies: int = training.MELODIES,
    seed: int = 0,
    *,
    channel: int | None = None,
) -> tuple[Model, list[str]]:
    """Fit the networks that the labels bear on, and return the model and their names.

    The others are those of `start`, by default the shipped model. `genetic` chooses the paper's
    learning rules. `melodies` is how many are played on the labelled notes. `channel` chooses one
    channel of every sound, counting from 1.
    """
    labels = paths(labels)
    check_output(out, kinds.model(Model.core), labels)
    require(
        10 <= melodies <= 10_000 and seed >= 0, "melodies is 10 to 10,000, and a seed 0 or more"
    )
    for folder in filter(Path.is_dir, map(Path, labels)):
        rest = [path for path in sorted(folder.iterdir()) if path.name.lower() not in KINDS]
        folders.mention(folder, rest, "not in a subfolder for other sounds, speech or music")
    clips, singles = (audio.clips_on_channel(each, channel) for each in label_files.read(labels))
    both = {clip.label for clip in clips} >= {"speech", "music"}
    require(both or not clips, "training needs both speech and music")
    kept = store.load(start).networks
    samples = training.read_samples(singles)
    fitted: dict[str, Network] = {}
    for_kind, for_notes, for_songs = np.random.default_rng(seed).spawn(3)
    if clips:
        fitted |= training.kind_networks(training.read_clips(clips), samples, genetic, for_kind)
    if samples:
        pitches, onsets = examples.of_notes(samples, melodies, training.MADE_UP, for_notes)
        rows = pitches, training.with_singing(onsets, clips, melodies, for_songs)
        fitted |= training.note_networks(rows, genetic, for_notes)
    model = Model({**kept, **fitted})
    store.save(model, out)
    return model, list(fitted)
