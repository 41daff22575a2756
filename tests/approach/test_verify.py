"""The compiled simulator: it agrees with golden, and finds and places any difference."""

import json
from dataclasses import replace
from functools import cache, partial, reduce

import numpy as np
import pytest
from hypothesis import Phase, given, settings

from pulsear.api import verification
from pulsear.golden.approach.detector import Detector as Golden
from pulsear.hdl.core import Core
from pulsear.host import audio
from pulsear.host.approach import store
from pulsear.sim.comparison import Comparison
from pulsear.sim.simulator import Simulator
from pulsear.sim.verify import compare
from tests.approach.models import random_model, rough_sound, untrained
from tests.approach.strategies import legal_params
from tests.pace import most_waiting

SOUND = rough_sound(2400)


@cache
def simulator(size):
    return Simulator(Core(untrained(size).design))


def flipped(model, path, bit):
    """The model with one bit of one stored integer, or of one array's weights, turned over."""
    if path[0] in model.weights:
        array = model.weights[path[0]].copy()
        array[path[1]] ^= 1 << bit
        return replace(model, weights={**model.weights, path[0]: array})
    data = json.loads(model.design.model_dump_json())
    stages = {stage["name"]: stage["design"] for stage in data["stages"]}
    reduce(lambda part, key: part[key], path[:-1], stages)[path[-1]] ^= 1 << bit
    return replace(model, design=model.design.parse(data))


@pytest.mark.parametrize(
    ("size", "stage", "path", "bit", "channel"),
    [
        ("dense", "decimator", ("decimator", "taps", 20), 0, 0),
        ("dense", "layers", ("layer1.weights", (2, 3)), 0, 8),
        ("dense", "drive", ("readout.bias", 3), 0, 3),
        ("dense", "pulses", ("pulses", "shift"), 3, None),
        ("sparse", "dc", ("dc", "shift"), 0, 0),
        ("sparse", "bank", ("bank", "channels", 2, 1, 0), 0, 2),
        ("sparse", "root", ("root", "table", 300 + 60), 0, None),
        ("sparse", "envelope", ("envelope", "rates", 0), 0, None),
        ("sparse", "delay", ("delay", "taps", 1), 0, None),
        ("sparse", "traces", ("traces", "rates", 1), 0, None),
        ("sparse", "lso", ("lso", "ladder", 20), 6, 0),
        ("sparse", "lm2", ("lm2", "table", 21, 0), 0, 0),
        ("sparse", "drive", ("conp.weights", (3, 1, 0)), 0, 4),
        ("sparse", "conp", ("conp", "control"), 3, None),
        ("sparse", "events", ("events", "starts", 0), 0, 0),
    ],
)
def test_one_flipped_bit_is_caught_and_located(size, stage, path, bit, channel):
    model = untrained(size)
    wrong = flipped(model, path, bit)
    result = compare(partial(Golden, wrong), simulator(size), model.image(), lambda: [SOUND])
    first = result["first"]
    assert result["mismatches"] and first["stage"] == stage
    assert channel in (None, first["channel"])
    # The named sample is the first after which the two models' outputs differ.
    for length, same in (first["sample"], True), (first["sample"] + 1, False):
        good, bad = (Golden(m).trace(SOUND[:length])[stage].ravel() for m in (model, wrong))
        assert np.array_equal(good, bad) == same
    assert (first["gateware"], first["golden"]) == (good[first["index"]], bad[first["index"]])


@settings(max_examples=6, phases=[Phase.generate])
@given(legal_params())
def test_random_parameters_are_bit_exact_and_keep_their_pace(params):
    model = random_model(params)
    core = Core(model.design)
    compiled = Simulator(core)
    result = compare(partial(Golden, model), compiled, model.image(), lambda: [SOUND])
    assert result["first"] is None and result["stages"]["events"]["compared"]
    assert most_waiting(compiled, model, core.cycles, np.zeros(1000, np.int16)) <= core.backlog


@pytest.mark.parametrize("preset", ["paper", "street", "busy"])
def test_the_shipped_models_are_bit_exact_and_keep_real_time(pulsear, tmp_path, preset):
    audio.write(tmp_path / "rough.wav", rough_sound(24_000), 46_875)
    code, out, _ = pulsear("verify", tmp_path / "rough.wav", "--model", preset, "--format", "json")
    [result] = json.loads(out)
    assert (code, result["mismatches"]) == (0, 0) and result["compared"] > 100_000
    model = store.load(preset)
    core = Core(model.design)
    compiled = Simulator(core)
    silence = np.zeros(6000, np.int16)  # in which the root is at its slowest
    assert core.cycles <= 250 and core.backlog < 256
    assert most_waiting(compiled, model, core.cycles, silence) <= core.backlog
    assert most_waiting(compiled, model, core.cycles * 2 // 3, silence) > core.backlog


def test_a_mismatch_is_named_and_drawn(pulsear, tmp_path, monkeypatch):
    model = untrained("sparse")
    faulty = flipped(model, ("bank", "channels", 1, 0, 1), 0).design
    monkeypatch.setattr(verification, "Core", lambda _: Core(faulty))
    store.save(model, tmp_path / "model.npz")
    audio.write(tmp_path / "rough.wav", SOUND, model.sample_rate)
    options = "--model", tmp_path / "model.npz", "--waves", tmp_path / "fault.vcd"
    code, _, err = pulsear("verify", tmp_path / "rough.wav", *options)
    assert code == 1 and "stage bank, sample 0, channel 1: golden " in err
    gateware = int(err.split()[-1])
    assert f"b{gateware & (1 << 31) - 1:031b} " in (tmp_path / "fault.vcd").read_text()


def test_values_that_one_side_lacks_are_mismatches():
    comparison = Comparison(["a", "b"])
    comparison.add({"a": np.arange(3), "b": np.arange(2)}, {"a": np.arange(1), "b": np.arange(4)})
    assert comparison.finish() == ("a", 1, 1, None)
    assert comparison.mismatches == {"a": 2, "b": 2}


def test_a_sound_too_short_to_reach_every_stage_is_not_a_pass(pulsear, tmp_path):
    store.save(untrained("dense"), tmp_path / "model.npz")
    audio.write(tmp_path / "click.wav", SOUND[:2], 46_875)
    code, _, err = pulsear("verify", tmp_path / "click.wav", "--model", tmp_path / "model.npz")
    assert code == 2 and "click.wav: too short" in err


def test_full_size_street_for_longer_than_its_longest_delay():
    model = store.load("street")
    steps = max(model.design.delay.taps) + 8
    sound = rough_sound(steps * model.design.step_samples)
    result = compare(model.golden, Simulator(Core(model.design)), model.image(), lambda: [sound])
    assert result["first"] is None
    assert result["stages"]["pulses"]["compared"] == steps * model.design.pulses.channels
