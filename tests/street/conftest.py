import numpy as np
import pytest
import soxr

from pulsear import api
from pulsear.host import audio
from pulsear.host.approach import trial
from pulsear.host.approach.scenes import noises, sources
from pulsear.host.approach.scenes.motion import Track, move

RATE = 16_000


@pytest.fixture(scope="session")
def street():
    return api.load_model("street")


@pytest.fixture(scope="module")
def hear(street):
    """The events in a sound at RATE."""

    def run(sound, model=street):
        return trial.listen([model], [soxr.resample(sound, RATE, model.sample_rate)])[1][0]

    return run


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    """A labels CSV of two passes, two sirens and two noises. No training scene has these seeds."""
    folder, size = tmp_path_factory.mktemp("street"), (6 * RATE, RATE)
    rows = ["file,source,closest_s"]
    for n, pattern in enumerate(["wail", "hi-lo"]):
        rng = np.random.default_rng(1000 + n)
        sounds = {
            "vehicle": move(sources.vehicle(rng, *size, 14), RATE, Track(14, 4, 3.5)),
            "siren": sources.siren(rng, *size, pattern),
            "other": noises.wind(rng, *size),
        }
        for source, sound in sounds.items():
            (folder / source).mkdir(exist_ok=True)
            audio.write(folder / f"{source}/{n}.wav", audio.quantise(0.03 * sound), RATE)
            rows.append(f"{source}/{n}.wav,{source},{3.5 if source == 'vehicle' else ''}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"
