"""The experiment behind Table 3 of Iwasa et al.: which class do the firings name?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach.model import Model
from pulsear.golden.approach.params import Params
from pulsear.golden.params import require
from pulsear.host import audio
from pulsear.host.approach import iwasa
from pulsear.host.approach.competitive import Clip, Examples, Trainer

SETTLING = 0.5  # s
WINDOW = 0.05  # s
UNSEEN = 3  # clips of each source

Sounds = Mapping[str, Sequence[NDArray[np.floating]]]  # standing sounds, by source


class Score(NamedTuple):
    matrix: NDArray[np.float64]  # percent of a row's firings, by the class that they name
    single: float  # percent of firings with no other on the same step
    covered: float  # percent of windows that hold a firing

    @property
    def recognition(self) -> float:
        return float(self.matrix.diagonal().mean())


class Trial(NamedTuple):
    model: Model
    competitive: Score
    tuned: Score
    unseen: Score | None


def examples(params: Params, sounds: Sounds) -> Examples:
    """Move each sound past the microphone: the first half approaches and the second recedes."""
    tick, clips = params.design().tick_samples, list[Clip]()
    for n, takes in enumerate(sounds.values()):
        for sound in takes:
            middles = (np.arange(len(sound) // tick) + 0.5) * tick
            truth = (2 * n + 1 + (middles > len(sound) / 2)).astype(np.int8)
            clips.append((audio.quantise(iwasa.pass_by(sound, params.sample_rate)), truth))
    return Examples(params, clips)


def score(model: Model, clips: Examples) -> Score:
    """Every firing counts, from the first sample on, as in the paper."""
    count, rate = len(model.classes), model.params.step_rate
    matrix = np.zeros((count, count + 1))
    together, filled = [], []
    for (steps, neurons, truth), (firing, _) in zip(clips.firings(model), clips.steps, strict=True):
        known = truth > 0
        np.add.at(matrix, (truth[known] - 1, model.weights["labels"][neurons[known]]), 1)
        together.append(np.unique(steps, return_counts=True)[1])
        edges = np.arange(SETTLING, len(firing) / rate + 1e-9, WINDOW)
        filled.append(np.histogram(steps / rate, edges)[0] > 0)
    percent = 100 * matrix[:, 1:] / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    at_once = np.concatenate(together)
    single = 100 * (at_once == 1).sum() / max(1, at_once.sum())
    return Score(percent, float(single), float(100 * np.concatenate(filled).mean()))


def trial(params: Params, seed: int, seen: Sounds, unseen: Sounds | None) -> Trial:
    """The paper's protocol: train on one clip of each source, and score on the same clips."""
    clips = examples(params, seen)
    trainer = Trainer(clips, iwasa.classes(list(seen)), seed)
    competitive = score(trainer.compete(), clips)
    model = trainer.tune()
    fresh = score(model, examples(params, unseen)) if unseen else None
    tuned = score(model, clips)
    return Trial(replace(model, params=params, design=params.design()), competitive, tuned, fresh)


def synthetic(params: Params, seed: int, takes: int = 1) -> Trial:
    rng = np.random.default_rng(seed)
    seen, unseen = (
        {s: [iwasa.standing(s, params.sample_rate, rng) for _ in range(n)] for s in iwasa.SOURCES}
        for n in (takes, UNSEEN)
    )
    return trial(params, seed, seen, unseen)


def sources_in(folder: Path) -> dict[str, list[Path]]:
    """Each sound file or folder of them is a source."""
    require(folder.is_dir(), f"{folder}: not a folder")
    found = {entry: audio.files_in(entry) for entry in sorted(folder.iterdir())}
    sources = {entry.name: files for entry, files in found.items() if files}
    require(2 <= len(sources) <= 15, f"{folder}: needs 2 to 15 sound files or folders of them")
    return sources


def recorded(params: Params, seed: int, sources: Mapping[str, Sequence[Path]]) -> Trial:
    """The first seconds of files drawn at random; a short one is looped."""
    rng, rate = np.random.default_rng(seed), params.sample_rate
    length = round(iwasa.SECONDS * rate)
    sounds = {
        name: [
            np.resize(audio.read(files[n], rate, length), length)
            for n in rng.permutation(len(files))[: 1 + UNSEEN]
        ]
        for name, files in sources.items()
    }
    unseen = {name: takes[1:] for name, takes in sounds.items()}
    seen = {name: takes[:1] for name, takes in sounds.items()}
    return trial(params, seed, seen, unseen if all(unseen.values()) else None)
