"""Training, updating and opening maps."""

import logging
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.params import require
from pulsear.golden.soundscape import bands, training
from pulsear.golden.soundscape.features import SIZE
from pulsear.golden.soundscape.model import Model, Params
from pulsear.host import kinds
from pulsear.host.batch import Files, paths
from pulsear.host.files import PathLike, check_output
from pulsear.host.settings import Settings, gather
from pulsear.host.soundscape import store
from pulsear.host.soundscape.header import LEAST_BANDS
from pulsear.host.soundscape.timeline import Reading, Timeline

log = logging.getLogger(__name__)

MOST_SECONDS = 86_400  # in static training; more are sampled down to this
SHORT_SECONDS = 120
# LAeq of a place's quiet seconds: digital silence, too faint to be true, and what it is raised to.
NOTHING_DB, FAINT_DB, QUIET_DB = -40, 25, 35


class Trained(NamedTuple):
    model: Model
    seconds: int


def load_map(
    model: Model | PathLike, settings: Settings = (), config: PathLike | None = None
) -> Model:
    found = model if isinstance(model, Model) else store.load(model)
    return found.changed(gather(settings, config))


def calibrated(calibration: float | None) -> dict[str, float]:
    return {} if calibration is None else {"calibration": calibration}


def sampled(timeline: Timeline, params: Params, seed: int = 0) -> NDArray[np.int16]:
    """At most a day of features, in order. At random, so as not to beat with a daily rhythm."""
    count = min(timeline.seconds, MOST_SECONDS)
    chosen = np.sort(np.random.default_rng(seed).choice(timeline.seconds, count, replace=False))
    features, at = np.empty((count, SIZE), np.int16), 0
    for block in timeline.blocks(params.features, timeline.bands):
        first, last = np.searchsorted(chosen, [at, at + len(block.features)])
        features[first:last] = block.features[chosen[first:last] - at]
        at += len(block.features)
    return features


def _lift(timeline: Timeline) -> int:
    """Decibels that keep faint, uncalibrated audio above the threshold of hearing."""
    if not all(file.source.audio for file in timeline.files):
        return 0
    levels = (bands.laeq(block["levels"]) for _, block in timeline.hours())
    quiet = [
        np.quantile(each[each > NOTHING_DB], 0.1) for each in levels if each.max() > NOTHING_DB
    ]
    level = float(np.median(quiet or [QUIET_DB]))
    return round(QUIET_DB - level) if level < FAINT_DB else 0


def _fresh(timeline: Timeline, params: Params, seed: int) -> Model:
    require(len(timeline.bands) >= LEAST_BANDS, "the inputs have too few bands in common")
    if len(timeline.bands) < bands.COUNT:
        log.warning("The map keeps to %s: other bands are missing", bands.named(timeline.bands))
    if timeline.seconds < SHORT_SECONDS:
        log.warning("%d s is little to learn a place from", timeline.seconds)
    return training.train(sampled(timeline, params, seed), params, timeline.bands, seed)


def train(
    files: Files,
    out: PathLike | None = None,
    *,
    start: Model | PathLike | None = None,
    calibration: float | None = None,
    weighting: str | None = None,
    dates: str | None = None,
    channel: int | None = None,
    timezone: str | None = None,
    seed: int = 0,
    settings: Settings = (),
    config: PathLike | None = None,
) -> Trained:
    """Learn what is usual in sound files, meter logs or folders of them.

    With `start`, that map goes on by dynamic learning instead. `calibration` is the sound level in
    dB of audio whose RMS is full scale, and is kept with the map. `weighting` (A, C or Z) and
    `dates` (dmy, mdy or ymd) are for logs that leave them in doubt. `channel` chooses one channel
    of every sound, counting from 1. `timezone`, such as "Europe/Paris", is the place's: it tells
    daylight saving from a gap, and turns times in UTC into local ones.
    """
    files = paths(files)
    if out is not None:
        check_output(out, kinds.model(Model.core), [*files, config])
    require(seed >= 0, "a seed is not negative")
    changes = gather(settings, config) | calibrated(calibration)
    old = None if start is None else load_map(start, changes)
    params = old.params if old else Params().changed(changes)
    reading = Reading(params.calibration, weighting, dates, channel, timezone)
    with Timeline(files, reading) as timeline:
        if not old and "calibration" not in changes and (gain := _lift(timeline)):
            timeline.gain = gain
            params = params.changed(calibrated(params.calibration + gain))
            log.warning("So faint a sound is taken with --calibration %g", params.calibration)
        log.info("Learning from %s s", f"{timeline.seconds:,}")
        if old:
            timeline.require_bands(old.bands)
            blocks = (block.features for block in timeline.blocks(params.features, old.bands))
            model = training.update(old, blocks, timeline.seconds)
        else:
            model = _fresh(timeline, params, seed)
    if out is not None:
        store.save(model, out)
    return Trained(model, timeline.seconds)
