"""Training a model on labelled sound."""

import logging
from typing import Any, NamedTuple

from pulsear.api.models import load_model
from pulsear.golden.approach.model import Model
from pulsear.golden.approach.presets import PRESETS
from pulsear.golden.params import require
from pulsear.host import audio, kinds
from pulsear.host.approach import labels as label_files
from pulsear.host.approach import scoring, store, trial
from pulsear.host.approach.training import paper
from pulsear.host.approach.training.split import split
from pulsear.host.approach.training.start import untrained
from pulsear.host.batch import Files, paths
from pulsear.host.extras import require_extra
from pulsear.host.files import PathLike, check_output
from pulsear.host.settings import Settings, gather

MOST_HOURS = 50  # training keeps about 50 MB of each in memory

log = logging.getLogger(__name__)


class Trained(NamedTuple):
    model: Model
    validation: dict[str, Any] | None  # as `evaluate` gives, for the clips held back


def train(
    labels: Files,
    out: PathLike | None = None,
    preset: str | None = None,
    settings: Settings = (),
    config: PathLike | None = None,
    *,
    start: Model | PathLike | None = None,
    other: Files = (),
    updates: int | None = None,
    validation: float = 0.2,
    seed: int = 0,
    channel: int | None = None,
    spacing: float | None = None,
) -> Trained:
    """Train a `preset` ("street" unless named) from scratch, or the model `start` further.

    `other` is more sound that should raise no event. A share of `validation` of the clips, in
    whole groups, is held back and scored. The same inputs and seed give the same model.
    `channel` chooses one channel of every sound, counting from 1. With a `spacing` in metres the
    model also learns to use two microphones, and sounds with two channels are taken to be theirs.
    """
    require(start is None or preset is None, "give a preset or a model to start from, not both")
    require(preset in (None, *PRESETS), f"{preset} is not a preset: choose {' or '.join(PRESETS)}")
    require(0 <= validation <= 0.5, "validation is a share from 0 to 0.5")
    require(updates is None or updates > 0, "updates must be at least 1")
    require(seed >= 0, "seed must be at least 0")
    changes = gather(settings, config)
    spacing = changes.pop("pair.spacing", spacing)  # the model is stored for one microphone
    labels, other = paths(labels), paths(other)
    if out is not None:
        check_output(out, kinds.model(Model.core), [*labels, *other, config])
    model = None if start is None else load_model(start, changes)
    if model and model.microphones == 2:
        spacing, model = spacing or model.params.pair.spacing, model.changed({"pair.spacing": None})
    audio.check_channel(channel, microphones=1 if spacing is None else 2)
    params = model.params if model else PRESETS[preset or "street"].changed(changes)
    params.changed({"pair.spacing": spacing}).design()
    clips = audio.clips_on_channel(label_files.read(labels, other), channel)
    require(
        model or any(clip.source != label_files.OTHER for clip in clips),
        "every clip is labelled other: there is no source to learn",
    )
    clips = trial.checked(clips, MOST_HOURS)
    clips, held = split(clips, validation, seed)
    log.info("Training on %d clips, with %d held back", len(clips), len(held))
    if params.network.layers:
        require_extra("train", "threadpoolctl", "training")
        from pulsear.host.approach.training import layered

        updates = updates or (layered.FURTHER_UPDATES if model else layered.UPDATES)
        model = layered.fit(model or untrained(params, seed), clips, updates, seed, spacing)
    else:
        require(updates is None, "a model with no layers takes learning.epochs, not updates")
        model = paper.fit(params, clips, seed, model)
    if out is not None:
        store.save(model, out)
    return Trained(model, scoring.report(trial.outcomes([model], held)[0]) if held else None)
