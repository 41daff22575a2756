"""How well foreign sounds are ranked as rare, on seconds that the map has not seen.

    python benchmarks/soundscape_rarity.py DATA

DATA holds soundscape/forest, soundscape/traffic and street/test.csv. Everything goes through sound
files and the public functions, with the default settings.
"""

import csv
import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

from pulsear import api
from pulsear.host import audio

RATE, CLIP_S, BURST_S, MIXES = 16_000, 10, 3, 3
# Sounds that a forest has of its own are not foreign to it.
NATURAL = {"chirping_birds", "crow", "insects", "crickets", "frog"}
NATURAL |= {"rain", "wind", "thunderstorm", "ambience"}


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


def main(data: Path, scratch: Path) -> None:
    with (data / "street" / "test.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] not in NATURAL]
    rng = np.random.default_rng(0)
    print("place    foreign  mixed in        seconds    AUC  by level  flagged  plain flagged")
    for place, sources in ("forest", ["siren", "other", "vehicle"]), ("traffic", ["siren"]):
        every = clips(data / "soundscape" / place)
        model, unseen = api.soundscape.train(saved(scratch, every[::2])).model, every[1::2]
        plain = api.soundscape.seconds(saved(scratch, unseen), model)
        matched = place == "traffic"
        for source, length in ((s, n) for s in sources for n in (BURST_S, CLIP_S)):
            files = [row["file"] for row in rows if row["source"] == source]
            found = []
            for clip in unseen * MIXES:
                sound = audio.read(data / "street" / rng.choice(files), RATE, 30 * RATE)
                mixed, on = mix(clip, sound, rng.integers(CLIP_S - length + 1), length, matched)
                seconds = api.soundscape.seconds(saved(scratch, [mixed]), model)
                found += [seconds[at] for at in on]
            scores = [
                auc(*([r[k] for r in x] for x in (found, plain))) for k in ("distance", "laeq")
            ]
            flagged = [np.mean([row["rare"] for row in x]) for x in (found, plain)]
            how = f"{length} s{', matched' * matched}"
            print(
                f"{place:8} {source:8} {how:15} {len(found):7} {scores[0]:6.3f} {scores[1]:9.3f}"
                f" {flagged[0]:8.1%} {flagged[1]:14.1%}"
            )


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
