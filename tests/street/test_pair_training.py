"""Training for two microphones, and the scenes and rides that it is checked on."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng

from pulsear import api
from pulsear.golden.approach.model import LOGIT
from pulsear.golden.approach.mso import SILENT, TAPS
from pulsear.golden.approach.presets import STREET
from pulsear.golden.chain import Chain
from pulsear.host import audio
from pulsear.host.approach import store
from pulsear.host.approach.labels import MOTIONS, Clip
from pulsear.host.approach.scenes import signals, sources
from pulsear.host.approach.scenes.motion import Track, move
from pulsear.host.approach.scenes.pair import Pair, angles
from pulsear.host.approach.scenes.rides import Ride
from pulsear.host.approach.training import (
    batches,
    coincidences,
    material,
    pair_weights,
    recorded_pairs,
    start,
    targets,
)
from pulsear.host.approach.training.directions import Direction, on_side
from pulsear.host.approach.training.network import Network
from pulsear.host.approach.training.sounds import Passing, Sound
from tests.street.test_training import SMALL

RATE = 16_000
PAIRED = STREET.changed({"pair.spacing": 0.12})
EAR = material.BandMeter(STREET, STREET.design())


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "LANES", 4)


def measured(params, sound):
    """Golden's MSO values, about their middle, for two channels at RATE."""
    samples = audio.quantise(soxr.resample(sound, RATE, params.sample_rate))
    return Chain(params.coincidences())(samples).astype(float) - SILENT


def lead_of(values):
    """Above 0 where the front taps of the middle band agree more than the rear ones."""
    row = values.reshape(len(values), TAPS, -1)[:, :, 1].mean(0)
    return row[1] - row[-2]


@pytest.mark.parametrize(("spacing", "degrees"), [(0.05, 150), (0.12, 20), (0.2, 70)])
def test_coincidences_made_from_band_powers_are_those_of_the_mso(spacing, degrees, monkeypatch):
    """In their pattern and in their noise, for a sound with as much again of unrelated noise."""
    monkeypatch.setattr(coincidences, "OWN_SPACING", 1)
    rng, params = default_rng(0), STREET.changed({"pair.spacing": spacing})
    source, *winds = 0.03 * signals.noise(
        rng, 18 * RATE, RATE, lambda hz: -3 * np.log2(hz)
    ).reshape(3, -1)
    dry = Pair(spacing, echoes=-60, mismatch=0)
    direct = dry.hear(rng, source, RATE, np.radians(degrees))
    real = measured(params, direct + dry.together(*winds))
    power, noise = (EAR.hear([soxr.resample(x, RATE, 46_875)]) for x in (direct[:, 0], winds[0]))
    steady = np.ones(len(power), np.float32)
    direction = Direction(steady * np.float32(np.cos(np.radians(degrees))), steady, None)
    sounds, total = [(Sound(None, 0, power, None), direction)], power + noise
    made = coincidences.Coincidences(params).values(rng, sounds, total, total) - float(SILENT)
    assert abs(real.mean(0)).max() > 8
    assert made.mean(0) == pytest.approx(real.mean(0), abs=2)
    assert made.std(0).mean() == pytest.approx(real.std(0).mean(), rel=0.25)


@given(st.booleans(), st.floats(0.07, 1))
@settings(max_examples=20)
def test_a_vehicle_approaches_on_its_own_side_and_recedes_on_the_other(from_behind, pace):
    since = np.arange(-100, 75) / 25
    cosine = since / np.hypot(since, pace) * (1 if from_behind else -1)
    direction = Direction(cosine, np.ones_like(cosine), Passing(100, from_behind))
    sign = -1 if from_behind else 1
    own, other = (on_side(targets.around_closest(since), direction, s, 25) for s in (sign, -sign))
    assert own.all() and other.all()
    assert (own[(since > -1.9) & (since < -0.5)] == targets.APPROACHING).all()
    assert (other[(since > 0.6) & (since < 1.9)] == targets.RECEDING).all()
    assert not (other & targets.APPROACHING).any()
    assert (own[since > 0.6] == targets.NOTHING).all()


@pytest.fixture(scope="module")
def paired():
    """A small untrained model for two microphones, whose read-outs are random."""
    model = start.extended(start.untrained(STREET.changed(SMALL), 0), {"vehicle": MOTIONS})
    model, rng = pair_weights.with_pair(model, 0.12, 0), default_rng(1)
    for array in (
        model.weights["readout.weights"],
        *(model.pair_weights[f"sides.{name}"] for name in ("weights", "sound")),
    ):
        array[:] = rng.integers(-9, 10, array.shape)
    return model


def test_the_forward_pass_of_two_microphones_equals_goldens(paired):
    design, weights = paired.design.drive, paired.joined_weights()
    net = Network(design, weights, np.arange(design.layers[-1].units))
    inputs = default_rng(0).integers(20, 44, (40, 1, design.input.size), np.uint8)
    drive = design.golden(weights)(inputs[:, 0])["o"][:: design.repeats]
    assert np.ptp(drive[:, -4:], axis=0).min() > 20
    assert (drive == net.forward(inputs, np.ones(1, bool))[:, :, 0].T * LOGIT).all()
    stored = pair_weights.parted(paired, net.weights())
    assert stored.microphones == 1
    assert stored.changed({"pair.spacing": 0.12}).image() == paired.image()


@pytest.fixture(scope="module")
def overtaking(tmp_path_factory):
    """A recording from two microphones of a car that comes from behind, and its label."""
    rng, track = default_rng(3000), Track(14, 4, 3.5)
    car = 0.05 * move(sources.vehicle(rng, 6 * RATE, RATE, 14), RATE, track)
    path = tmp_path_factory.mktemp("pair") / "car.wav"
    sound = Pair().hear(rng, car, RATE, angles(track, np.arange(len(car)) / RATE, True))
    soundfile.write(path, sound, RATE)
    path.with_suffix(".csv").write_text("file,source,closest_s,side\ncar.wav,vehicle,3.5,behind")
    return Clip(path, "vehicle", "car", closest_s=3.5, side="behind")


def test_a_recording_keeps_its_real_coincidences_and_its_side(overtaking):
    scene = recorded_pairs.recorded_scene(EAR, PAIRED, [], overtaking.path, [overtaking])
    seen, rng, before = set(), default_rng(0), slice(55, 70)
    for _ in range(8):  # its microphones change places in some, and so must its answers
        played = recorded_pairs.excerpt([scene], rng, len(scene.counts), EAR.step_rate)
        ahead = lead_of(played.values[before] - float(SILENT)) > 0
        answers = played.answers[before][:, :: -1 if ahead else 1]
        assert (answers == [targets.APPROACHING, targets.NOTHING]).all()
        seen.add(ahead)
    assert seen == {False, True}


def test_a_spacing_adds_two_microphones_to_a_model_and_changes_nothing_else(
    pulsear, paired, overtaking, tmp_path
):
    one = pair_weights.parted(paired, paired.joined_weights())
    store.save(replace(one, pair_weights={}), tmp_path / "1.npz")
    options = "--from", tmp_path / "1.npz", "--updates", 30, "--validation", 0, "--spacing", 0.12
    labels = overtaking.path.with_suffix(".csv")
    code, _, err = pulsear("train", labels, *options, "--out", tmp_path / "2.npz")
    assert code == 0 and "Taking 1 recordings" in err
    two = api.load_model(tmp_path / "2.npz")
    assert two.image() == one.image() and two.pair_weights["sides.weights"].any()
    assert (
        pulsear("detect", overtaking.path, "--model", tmp_path / "2.npz", "--spacing", 0.1)[0] == 0
    )


def test_retraining_every_layer_retrains_the_pair_too(paired, labelled):
    """Its layers hear the others, so they would be wrong afterwards."""
    folders = [labelled.parent / name for name in ("vehicle", "other")]
    one = paired.changed({"pair.spacing": None})
    model, _ = api.train(folders, start=one, updates=30, validation=0)
    assert (model.weights["layer0.weights"] != one.weights["layer0.weights"]).any()
    assert (model.pair_weights["pair1.sound"] != one.pair_weights["pair1.sound"]).any()


@pytest.mark.parametrize(
    ("folder", "options", "message"),
    [
        ("siren", ["--spacing", "0.12"], "no clip has one"),
        ("vehicle", ["--spacing", "12"], "in metres"),
        ("vehicle", ["--spacing", "0.1", "--channel", "1"], "drop --channel"),
        ("vehicle", ["--spacing", "0.1", "--preset", "paper"], "a network like street's"),
    ],
)
def test_train_refuses_a_pair_before_it_starts(
    pulsear, labelled, tmp_path, folder, options, message
):
    code, _, err = pulsear("train", labelled.parent / folder, "--out", tmp_path / "m", *options)
    assert code == 2 and message in err


def test_a_ride_with_two_microphones_has_its_cars_on_their_sides():
    ride = Ride(minutes=1, per_minute=8, pair=Pair(), seed=5)
    values = measured(PAIRED, np.concatenate(list(ride.render(RATE))))
    steps = [round(25 * (track.closest_s - 0.5)) for track in ride.tracks()]
    heard = ["ahead" if lead_of(values[at - 4 : at + 2]) > 0 else "behind" for at in steps]
    assert heard == ride.sides() and len(set(heard)) == 2
