"""A generated street, heard by the default model and by its simulated gateware."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulsear.api.detection import plot
from pulsear.api.verification import verify
from pulsear.host import audio, plots
from pulsear.host.approach.scenes import noises, sources
from pulsear.host.approach.scenes.motion import Track, move
from pulsear.host.approach.scenes.signals import at_level
from pulsear.host.files import PathLike, check_output, marked

RATE = 46_875
SECONDS = 22
CAR = Track(speed=50 / 3.6, distance=3, closest_s=5)
SIREN = Track(speed=60 / 3.6, distance=6, closest_s=17)
STORY = "A car passes at 5 s, at 50 km/h. A siren starts at 11 s and passes at 17 s."
TITLE = "The pulsear demo"  # written into demo.wav, to tell it from a recording of that name
SOUND = marked("the demo's sound", b"RIFF.{0,200}" + TITLE.encode())


def street() -> NDArray[np.int16]:
    rng, samples = np.random.default_rng(0), SECONDS * RATE
    car = move(sources.vehicle(rng, samples, RATE, CAR.speed), RATE, CAR)
    siren = move(sources.siren(rng, samples, RATE, "hi-lo"), RATE, SIREN)
    siren[: 11 * RATE] = 0
    sound = at_level(noises.traffic(rng, samples, RATE), RATE, 48)  # dB(A), over the whole scene
    return audio.quantise(sound + at_level(car, RATE, 68) + at_level(siren, RATE, 80))


def demo(out: PathLike = "build/demo", seconds_verified: float = 4) -> dict[str, Any]:
    """Write demo.wav and demo.png to `out`; return the `events`, and `verify`'s counts."""
    folder, samples = Path(out), street()
    folder.mkdir(parents=True, exist_ok=True)
    check_output(folder / "demo.wav", SOUND)
    plots.check(folder / "demo.png")
    audio.write(folder / "demo.wav", samples, RATE, TITLE)
    events = plot(folder / "demo.wav", folder / "demo.png")
    with TemporaryDirectory() as scratch:
        audio.write(Path(scratch, "start.wav"), samples[: round(seconds_verified * RATE)], RATE)
        [result] = verify(Path(scratch, "start.wav"))
    counts = {key: result[key] for key in ("compared", "mismatches")}
    return {"scene": STORY, "events": events, "plot": str(folder / "demo.png"), **counts}
