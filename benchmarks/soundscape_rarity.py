"""How many foreign sounds raise an event, and how many plain seconds are flagged.

    python benchmarks/soundscape_rarity.py DATA

DATA holds soundscape/forest, soundscape/traffic and street/test.csv. Everything goes through sound
files and the public functions, with the default settings. A map learns every other 10 s of a place,
and the rest is scored. Only the learnt half, and street/train.csv, may be used to tune anything.
"""

import csv
import logging
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

from pulsear import api
from pulsear.golden.soundscape import bands, training
from pulsear.golden.soundscape.model import Params
from pulsear.host import audio
from pulsear.host.soundscape import oldoni

RATE, CLIP_S, BURST_S, MIXES = 16_000, 10, 3, 3
TRAINING_S = 240, 3600, 21_600
# Sounds that a forest has of its own are not foreign to it.
NATURAL = {"chirping_birds", "crow", "insects", "crickets", "frog"}
NATURAL |= {"rain", "wind", "thunderstorm", "ambience"}
# Each place's goal, and its foreign sounds: their source, and whether the level is kept as it was.
PLACES = {
    "forest": (0.85, [("siren", False), ("other", False), ("vehicle", False)]),
    "traffic": (0.5, [("siren", False), ("other", False), ("siren", True)]),
}


def auc(high: list[float], low: list[float]) -> float:
    return mannwhitneyu(high, low).statistic / len(high) / len(low)


def clips(folder: Path) -> list[NDArray]:
    sounds = (audio.read(path, RATE) for path in audio.files_in(folder))
    size = CLIP_S * RATE
    return [s[at : at + size] for s in sounds for at in range(0, len(s) - size + 1, size)]


def mix(clip: NDArray, sound: NDArray, at: int, length: int, matched: bool) -> tuple[NDArray, list]:
    """The loudest part of `sound` at the clip's RMS there, and the seconds in which it is on."""
    sound = np.resize(np.trim_zeros(sound), (max(length, len(sound) // RATE), RATE))
    start = np.convolve(sound.var(axis=1), np.ones(length), "valid").argmax()
    sound, mixed = sound[start : start + length], clip.reshape(-1, RATE).copy()
    part = mixed[at : at + length]
    before = part.std(axis=1, keepdims=True)
    part += sound * (part.std() / sound.std())
    if matched:  # every second is left as loud as it was
        part *= before / part.std(axis=1, keepdims=True)
    return mixed.ravel(), (at + np.flatnonzero(sound.std(axis=1) > sound.std() / 2)).tolist()


def saved(folder: Path, sounds: list[NDArray]) -> list[Path]:
    files = [Path(tempfile.mkdtemp(dir=folder), "clip.wav") for _ in sounds]
    for file, sound in zip(files, sounds, strict=True):
        soundfile.write(file, sound, RATE, "FLOAT")
    return files


class Found(NamedTuple):
    """What became of one foreign sound."""

    seconds: list[dict[str, Any]]  # in which it is on

    @property
    def raised(self) -> bool:
        return any(second["rare"] for second in self.seconds)


def show(name: str, sounds: list[Found], plain: list[dict[str, Any]]) -> None:
    seconds = [second for sound in sounds for second in sound.seconds]
    ranks = [auc(*([s[key] for s in x] for x in (seconds, plain))) for key in ("distance", "laeq")]
    print(
        f"  {name:24} {len(sounds):6} {np.mean([sound.raised for sound in sounds]):7.2%}"
        f" {np.mean([second['rare'] for second in seconds]):8.1%} {ranks[0]:6.3f} {ranks[1]:9.3f}"
    )


def main(data: Path, scratch: Path) -> None:
    with (data / "street" / "test.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] not in NATURAL]
    rng = np.random.default_rng(0)
    for place, (goal, kinds) in PLACES.items():
        every = clips(data / "soundscape" / place)
        model, unseen = api.soundscape.train(saved(scratch, every[::2])).model, every[1::2]
        plain = api.soundscape.seconds(saved(scratch, unseen), model)
        flagged = sum(second["rare"] for second in plain)
        print(f"{place}: {flagged} of {len(plain)} plain seconds are flagged (goal: 2% at most)")
        print(f"  {'mixed in':24} sounds  raised  seconds    AUC  by level")
        everything = []
        for (source, matched), length in product(kinds, (BURST_S, CLIP_S)):
            files = [row["file"] for row in rows if row["source"] == source]
            found = []
            for clip in unseen * MIXES:
                sound = audio.read(data / "street" / rng.choice(files), RATE, 30 * RATE)
                mixed, on = mix(clip, sound, rng.integers(CLIP_S - length + 1), length, matched)
                seconds = api.soundscape.seconds(saved(scratch, [mixed]), model)
                found.append(Found([seconds[at] for at in on]))
            show(f"{source}, {length} s{', matched' * matched}", found, plain)
            everything += found
        show(f"all (goal: {goal:.0%} raised)", everything, plain)


def made_up() -> None:
    """False flags by the length of training, for which the recordings are too short."""
    places = oldoni.synthetic(Params(), TRAINING_S[-1], np.random.default_rng(0))
    for (name, place), seconds in product(zip(("park", "street"), places, strict=True), TRAINING_S):
        model = training.train(place.seen[:seconds], Params(), range(bands.COUNT))
        least = training.least_squared(model.habituation(place.unseen), model.weights)
        flagged = np.mean(least > model.thresholds.rare)
        print(f"made-up {name}, learnt for {seconds} s: {flagged:.1%} of another hour is flagged")


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
    made_up()
