"""Files that any release wrote open whole, and do what they did then."""

import zlib
from pathlib import Path

import numpy as np
import pytest

from pulsear.api.cores import open_core
from pulsear.golden.soundscape.features import Features
from pulsear.golden.soundscape.som import words
from pulsear.host.approach import store

TESTS = Path(__file__).parent
TIME = np.arange(60_000)
SOUND = (TIME**2 * (TIME // 500 % 3) % 4001 - 2000).astype(np.int16)


def stimulus(model):
    if model.core == "soundscape":
        levels = 50 + SOUND[500:780].reshape(-1, 28) / 100
        return words(model.habituation(Features(model.params.features)(levels)))
    if model.core == "music":
        return model.records("kind", SOUND[500:900] / 1000).ravel()
    return SOUND[:6000] if model.core == "approach" else SOUND[500:520]


def every_stream(model):
    traced = model.golden().trace(SOUND)
    return zlib.crc32(b"".join(n.encode() + x.astype("<i4").tobytes() for n, x in traced.items()))


@pytest.mark.parametrize(
    ("core", "name", "output"),
    [
        ("approach", "sparse", 19854829),
        ("approach", "dense", 3069964660),
        ("soundscape", "map", 3813681419),
        ("music", "music", 948753821),
        ("memory", "memory", 3325314328),
    ],
)
def test_a_file_of_format_1(core, name, output):
    _, model = open_core(core, TESTS / "format1" / f"{name}.npz")
    assert zlib.crc32(model.golden()(stimulus(model)).astype("<u2").tobytes()) == output


@pytest.mark.parametrize(
    ("name", "settings", "streams"),
    [
        ("sparse", {}, 2746179021),
        ("sparse", {"network.weight_bits": 4, "conp.beta": 0.1}, 651275040),
        ("learning", {}, 1702988819),
        ("dense", {}, 3580895085),
        ("street", {}, 3987812670),
        ("street", {"network.sensitivity": 3, "events.stop": 1}, 1116543624),
    ],
)
def test_a_migrated_detector_gives_the_first_releases_bits_on_every_stream(
    tmp_path, name, settings, streams
):
    model = store.load(TESTS / "format1" / f"{name}.npz").changed(settings)
    assert every_stream(model) == streams
    store.save(model, tmp_path / "again.npz")
    assert every_stream(store.load(tmp_path / "again.npz")) == streams


@pytest.mark.parametrize("name", ["sparse", "dense", "street", "learning"])
def test_a_migrated_detector_has_the_stages_that_its_parameters_give(name):
    model = store.load(TESTS / "format1" / f"{name}.npz")
    migrated, derived = (
        [
            (stage.name, type(stage.design), stage.inputs, stage.streams, stage.shares)
            for stage in stages
        ]
        for stages in (model.design.stages, model.params.design().stages)
    )
    assert migrated == derived


def test_a_detector_of_format_2():
    """It has two CONP groups, a skip connection and shared stages. Its fingerprint and its image
    are what a flashed board depends on.
    """
    model = store.load(TESTS / "format2" / "detector.npz")
    assert (model.fingerprint.hex(), zlib.crc32(model.image())) == ("c8626f77", 2464850242)
    assert every_stream(model) == 1658466036
