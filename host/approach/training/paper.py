"""Labelled clips as examples for a model with no layers, which learns by the paper's rule."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np
from numpy.random import default_rng

from pulsear.golden.approach.model import Class, Model
from pulsear.golden.approach.params import Params
from pulsear.host import audio
from pulsear.host.approach import competitive
from pulsear.host.approach.labels import MOTIONS, OTHER, Clip
from pulsear.host.approach.training import targets

MOST_SECONDS = 600  # the rule runs on every sample, and its few neurons gain nothing from more
EXCERPT_SECONDS = 10
SETTLING_SECONDS = 0.6  # until the delay has filled

log = logging.getLogger(__name__)


def classes_of(clips: Sequence[Clip]) -> list[Class]:
    """The classes that the labels name. A clip with no motion is taken to be steady."""
    return sorted(
        {
            Class(clip.source, motion)
            for clip in clips
            if clip.source != OTHER
            for motion in ([clip.motion or "steady"] if clip.closest_s is None else MOTIONS[:2])
        }
    )


def _examples(
    params: Params, classes: Sequence[Class], clips: Sequence[Clip]
) -> Iterator[competitive.Clip]:
    rate, tick = params.sample_rate, params.design().tick_samples
    for clip in clips:
        sound = audio.read(clip.path, rate)
        start = max(clip.start_s, (clip.closest_s or 0) - EXCERPT_SECONDS / 2)
        sound = sound[round(start * rate) : round(min(clip.end_s, start + EXCERPT_SECONDS) * rate)]
        time = np.arange(1, len(sound) // tick + 1) * tick / rate
        if clip.closest_s is None:
            answers = targets.given(clip.motion or "steady", len(time))
        else:
            answers = targets.around_closest(start + time - clip.closest_s)
        truth = np.full(len(time), 0 if clip.source == OTHER else -1, np.int8)
        for n, (source, motion) in enumerate(classes, 1):
            if source == clip.source:
                truth[answers == targets.bit(motion)] = n
        truth[time < SETTLING_SECONDS] = -1
        if len(time):
            yield audio.quantise(sound), truth


def fit(params: Params, clips: Sequence[Clip], seed: int, start: Model | None = None) -> Model:
    """Train on clips of each class in turn, until MOST_SECONDS are used."""
    classes = list(dict.fromkeys([*(start.classes if start else ()), *classes_of(clips)]))
    queues: dict[object, list[Clip]] = {}
    for n in default_rng(seed).permutation(len(clips)):
        clip = clips[n]
        queues.setdefault((clip.source, clip.motion, clip.closest_s is None), []).append(clip)
    in_turn = [clip for clip in chain(*zip_longest(*queues.values())) if clip]
    examples, samples = [], 0
    for example in _examples(params, classes, in_turn):
        examples.append(example)
        samples += len(example[0])
        if samples >= MOST_SECONDS * params.sample_rate:
            break
    log.info("Learning from %d of %d clips", len(examples), len(clips))
    return competitive.fit(params, classes, examples, seed, start)
