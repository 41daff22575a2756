"""Time the commands and their Python functions, warm, on a small and a large generated input.

python benchmarks/speed.py [--write]
"""

import os
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from figures import publish

from pulsear import api
from pulsear.golden.approach.detector import Detector
from pulsear.host import audio
from pulsear.host.approach.scenes import noises, sources
from pulsear.host.approach.scenes.motion import Track, move

PROGRAM = Path(sysconfig.get_path("scripts"), "pulsear")
RATE = 16_000
LENGTHS = {"4 s": 4, "5 s": 5, "1 min": 60, "10 min": 600, "1 h": 3600, "10 h": 36_000}
Row = tuple[str, str, str, str, str, str]


def write_sounds() -> None:
    rng = np.random.default_rng()  # a new street on every run, so nothing is tuned to it
    car = move(sources.vehicle(rng, 20 * RATE, RATE, 14), RATE, Track(14, 3, 3))
    street = 0.05 * car / car.std() + 0.005 * noises.traffic(rng, 20 * RATE, RATE)
    for name, seconds in LENGTHS.items():
        with soundfile.SoundFile(f"{name}.wav", "w", RATE, 1, "PCM_16") as file:
            for start in range(0, seconds, 20):
                file.write(street[: (seconds - start) * RATE])
        Path(f"{name}.csv").write_text(f"file,source\n{name}.wav,vehicle\n")


def clocked(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def command(words: list[str]) -> tuple[float, float]:
    """Seconds and peak megabytes. GNU time starts it, so this process's memory is not counted."""
    timed = ["time", "-f", "%M", "-o", "peak", PROGRAM, *words]
    seconds = clocked(partial(subprocess.run, timed, check=True, capture_output=True))
    return seconds, int(Path("peak").read_text()) / 1024


def rows(words: str, function: Callable[[str], object] | None, *sizes: str) -> Iterator[Row]:
    """`{}` in `words` is the input's name. The first size is repeated, to warm the caches."""
    for n, size in enumerate(sizes or ["-"]):
        arguments = [word.format(size) for word in words.split()]
        quick = LENGTHS.get(size, 0) < 10 and "verify" not in words
        seconds, peak = min(command(arguments) for _ in range(3 if quick else 1 + (n == 0)))
        inside = None
        if function and size != "10 h":
            inside = min(clocked(partial(function, size)) for _ in range(1 + (n == 0)))
        speed = f"{LENGTHS[size] / seconds:.4g}x" if size in LENGTHS else ""
        shown = " ".join(word for word in words.split() if "{}" not in word)
        row = (
            f"`{shown}`",
            size,
            f"{seconds:.2f}",
            speed,
            f"{peak:.0f}",
            f"{inside:.3f}" if inside else "",
        )
        print(*row, flush=True)
        yield row


def golden() -> Iterator[tuple[str, str]]:
    for name in "paper", "street":
        model = api.load_model(name)
        samples = audio.quantise(audio.read("1 min.wav", model.sample_rate))
        seconds = min(clocked(partial(Detector(model), samples)) for _ in range(3))
        yield f"`{name}`", f"{60 / seconds:.0f}x"


def main() -> None:
    write_sounds()
    publish("golden", ["Golden model", "Times real time, on one core"], golden())
    api.soundscape.train("10 min.wav", "map.npz")
    table = [
        *rows("--help", None),
        *rows("show street", lambda _: api.describe()),
        *rows("detect {}.wav", lambda n: api.detect(f"{n}.wav"), "5 s", "1 h", "10 h"),
        *rows(
            "detect {}.wav --model paper",
            lambda n: api.detect(f"{n}.wav", "paper"),
            "5 s",
            "10 min",
        ),
        *rows("verify {}.wav", lambda n: api.verify(f"{n}.wav"), "4 s"),
        *rows("verify {}.wav --model paper", lambda n: api.verify(f"{n}.wav", "paper"), "4 s"),
        *rows("evaluate {}.csv", lambda n: api.evaluate(f"{n}.csv"), "5 s", "10 min"),
        *rows("build --out built", lambda _: api.build(out="built")),
        *rows(
            "soundscape train {}.wav --out new.npz",
            lambda n: api.soundscape.train(f"{n}.wav"),
            *("10 min", "1 h"),
        ),
        *rows(
            "soundscape analyse {}.wav --model map.npz",
            lambda n: api.soundscape.analyse(f"{n}.wav", "map.npz"),
            *("5 s", "1 h"),
        ),
        *rows("music kind {}.wav", lambda n: api.music.kind(f"{n}.wav"), "5 s", "10 min"),
        *rows("music notes {}.wav", lambda n: api.music.notes(f"{n}.wav"), "5 s", "10 min"),
    ]
    header = ["Command", "Sound", "Seconds", "Times real time", "Peak MB", "Seconds from Python"]
    publish("commands", header, table)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
