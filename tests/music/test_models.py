"""Stored music models of each format, and the two networks that share a place in the core."""

import zlib
from pathlib import Path

import numpy as np
import pytest
import soundfile

from pulsear import api
from pulsear.golden.music import kind
from pulsear.host.music import store
from tests.music.sounds import RATE, tune

HERE = Path(__file__).parent
ROWS = np.sin(np.arange(40 * kind.FEATURES) ** 2).reshape(40, -1)


def from_core(model, name, rows):
    return model.golden()(model.records(name, rows).ravel()).astype(np.uint8).view("<i2").ravel()


@pytest.mark.parametrize("name", ["kind", "other"])
def test_the_core_answers_as_either_network_would_alone(name):
    model = store.load()
    network = model.networks[name]
    rows = network.mean + network.spread * np.vstack([ROWS, 9 * np.sign(ROWS)])  # and the corners
    assert np.array_equal(from_core(model, name, rows) / 256, network(rows))


def test_a_model_of_format_1_keeps_its_two_answers(tmp_path):
    soundfile.write(tmp_path / "a.wav", tune([60, 64, 62], 0.2), RATE)
    soundfile.write(tmp_path / "b.wav", np.random.default_rng(0).normal(0, 0.1, RATE), RATE)
    found = api.music.kind(sorted(tmp_path.iterdir()), HERE.parent / "format1" / "music.npz")
    assert [row["kind"] for row in found] == ["speech", "music"]
    assert [row["confidence"] for row in found] == pytest.approx([0.901, 0.697], abs=0.003)


def test_a_model_of_format_2():
    model = store.load(HERE / "format2.npz")
    outputs = np.concatenate([from_core(model, name, ROWS) for name in ("kind", "other")])
    assert zlib.crc32(outputs.tobytes()) == 1186300405
