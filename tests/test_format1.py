"""Files that the first release wrote open whole, and do what they did then."""

import zlib
from pathlib import Path

import numpy as np
import pytest

from pulsear.api.cores import open_core
from pulsear.golden.soundscape.features import Features
from pulsear.golden.soundscape.listener import words

TIME = np.arange(6000)
SOUND = (TIME**2 * (TIME // 500 % 3) % 4001 - 2000).astype(np.int16)


def stimulus(model):
    if model.core == "soundscape":
        levels = 50 + SOUND[500:780].reshape(-1, 28) / 100
        return words(model.habituation(Features(model.params.features)(levels)))
    if model.core == "music":
        return model.records("kind", SOUND[500:900] / 1000).ravel()
    return SOUND if model.core == "approach" else SOUND[500:520]


@pytest.mark.parametrize(
    ("core", "name", "shape", "image", "output"),
    [
        ("approach", "sparse", "acb7b524", 3366002391, 19854829),
        ("approach", "dense", "49acbfe2", 5430401, 3069964660),
        ("soundscape", "map", "16e7a744", 1248409288, 3813681419),
        ("music", "music", "80f18998", 694357679, 948753821),
        ("memory", "memory", "032c5b62", 683498347, 3325314328),
    ],
)
def test_a_file_of_format_1(core, name, shape, image, output):
    """The shape and the image are what a flashed board depends on."""
    entry, model = open_core(core, Path(__file__).with_name("format1") / f"{name}.npz")
    assert (model.shape.hex(), zlib.crc32(model.image())) == (shape, image)
    assert zlib.crc32(entry.golden(model)(stimulus(model)).astype("<u2").tobytes()) == output
