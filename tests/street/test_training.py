import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy import signal

from pulsear import api
from pulsear.golden.approach.model import LOGIT, Class
from pulsear.golden.approach.params import Params
from pulsear.golden.approach.presets import STREET
from pulsear.golden.errors import InputError
from pulsear.host import audio
from pulsear.host.approach.labels import MOTIONS, Clip
from pulsear.host.approach.scenes import noises, signals, sources
from pulsear.host.approach.training import (
    acoustics,
    batches,
    losses,
    material,
    network,
    optimisers,
    start,
    targets,
)
from pulsear.host.approach.training.judge import Judge
from pulsear.host.approach.training.mixer import Mixer
from pulsear.host.approach.training.setbacks import ROUND, Setbacks
from pulsear.host.approach.training.sounds import Sound
from pulsear.host.approach.training.split import split
from tests.approach.models import random_model

RATE = 16_000
SOURCES = "vehicle", "siren", "horn"
SMALL = {"bank.channels": 12, "network.layers": [{"units": 24, "recurrent": True}]}


def chirps(seed):
    """A sound that the shipped model does not know: two quick falling whistles a second."""
    rng, cycle = default_rng(seed), np.arange(3 * RATE) / RATE * 2 % 1
    sound = signals.tone(rng.uniform(3500, 4500) * 2 ** (-2 * cycle), RATE, np.ones(1))
    return 0.05 * sound * (cycle < 0.4) + 0.001 * noises.hiss(rng, len(cycle), RATE)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "LANES", 8)


@pytest.fixture
def birds(tmp_path):
    (tmp_path / "bird").mkdir()
    for n in range(3):
        audio.write(tmp_path / f"bird/{n}.wav", audio.quantise(chirps(n)), RATE)
    return tmp_path / "bird"


SKIPPING = STREET.changed(
    {
        "bank.channels": 12,
        "network.layers": [
            {"units": 5, "span": 3, "stride": 2, "recurrent": True, "drive_shift": 1},
            {"units": 7},
            {"units": 9, "recurrent": True, "also": ["input", "layer0"]},
        ],
    }
)


def whole_network(model):
    design = model.design.drive
    return network.Network(design, model.weights, np.arange(design.layers[-1].units))


@pytest.mark.parametrize(
    ("params", "spread"), [(None, 0), (STREET, 10), (STREET, 127), (SKIPPING, 60)]
)
def test_the_forward_pass_equals_goldens(street, params, spread):
    model = random_model(params, spread=spread) if params else street
    net, design, weights = whole_network(model), model.design.drive, model.weights
    positions = default_rng(0).integers(20, 44, (60, 2, design.input.size), np.uint8)
    positions[40:45] = 63
    # The second lane is reset half way, and the first goes on.
    parts = (positions[:25], [True, True]), (positions[25:], [False, True])
    logits = np.concatenate([net.forward(x, np.array(fresh)) for x, fresh in parts], 1)
    for lane, steps in ((0, slice(0, 60)), (1, slice(0, 25)), (1, slice(25, 60))):
        drive = design.golden(weights)(positions[steps, lane])["o"][:: design.repeats]
        assert np.ptp(drive, axis=0).max() > 50
        assert (drive == logits[:, steps, lane].T * LOGIT).all()


def test_a_network_gives_back_the_weights_that_it_took(street):
    weights = whole_network(street).weights()
    assert all((array == weights[name]).all() for name, array in street.weights.items())


def test_the_gradients_predict_what_a_change_of_each_array_does():
    """The pulses are whole numbers, so this holds only for a sum over many steps."""
    rng, model = default_rng(0), start.untrained(SKIPPING, 0)
    net, fresh = whole_network(model), np.ones(64, bool)
    net.readout.values["weights"][:] = rng.normal(0, 0.2, net.readout.values["weights"].shape)
    net.readout.values["bias"][:] = 0
    slow = np.cumsum(rng.normal(0, 4, (80, len(fresh), net.design.input.size)), 0)
    positions = np.clip(32 + slow, 0, 63).astype(np.uint8)

    def loss():
        return np.square(net.forward(positions, fresh), dtype=float).sum() / 2

    logits = net.forward(positions, fresh)
    net.backward(net.readout.backward(logits.reshape(len(logits), -1)), thrift=0)
    for layer in [*net.hidden, net.readout]:
        for name, grad in layer.grads.items():
            first = layer.values[name]
            change = np.sign(grad) * {"bias": 0.05, "weights": 1 / 128}.get(
                name, 1 / 128 * (1 + 5 * ("decay" in name))
            )
            change *= ("decay" not in name) | (first < -0.05)
            layer.values[name] = first + change
            more = loss()
            layer.values[name] = first - change
            slope, layer.values[name] = (more - loss()) / 2, first
            assert slope == pytest.approx((grad * change).sum(), rel=0.35), name


def test_a_saturated_neuron_is_pushed_down():
    net, fresh = whole_network(start.untrained(SKIPPING, 0)), np.ones(2, bool)
    net.hidden[-1].values["bias"][:] = 10
    net.forward(np.full((60, 2, net.design.input.size), 32, np.uint8), fresh)
    assert (net.features[-1] == 31).all()
    net.forward(np.full((60, 2, net.design.input.size), 32, np.uint8), ~fresh)
    net.backward(np.zeros_like(net.features), thrift=1)
    assert (net.hidden[-1].grads["bias"] > 1e-3).all()


def test_a_silent_unit_is_woken_and_a_busy_one_is_left_alone():
    net, fresh = whole_network(start.untrained(SKIPPING, 0)), np.ones(2, bool)
    layer, optimiser = net.hidden[-1], optimisers.Optimiser(net.hidden, [], 0.01)
    layer.values["bias"][:2] = -20, 20
    net.forward(np.full((60, 2, net.design.input.size), 32, np.uint8), fresh)
    for each in net.hidden:
        each.grads = {name: np.zeros_like(value) for name, value in each.values.items()}
    optimiser.step(1)
    assert layer.values["bias"][0] > -20 and layer.values["bias"][1] == 20


@given(st.integers(0, 1000))
def test_soap_learns_from_inputs_that_differ_little_where_adam_is_slow(seed):
    rng = default_rng(seed)
    inputs, wanted = 3 + 0.1 * rng.normal(size=(8, 100)), rng.normal(0, 0.3, (4, 8))

    def error_left(rule):
        weights = np.zeros(wanted.shape, np.float32)
        change = rule(weights)
        for left in np.linspace(1, 0, 120):
            grad = (weights - wanted) @ inputs @ inputs.T
            weights -= 0.1 * left * change(grad.astype(np.float32))
        return np.linalg.norm(weights - wanted)

    assert error_left(optimisers.Soap) < 0.2 * error_left(optimisers.Adam)


def test_a_gradient_that_is_no_number_moves_nothing_and_training_goes_on():
    readout = network.ReadOut(np.ones((4, 7)), np.ones(4))
    optimiser, first = optimisers.Optimiser([], [readout], 0.01), readout.values["weights"].copy()
    for grad, moves in (np.nan, False), (1.0, True):
        readout.grads = {name: np.full_like(value, grad) for name, value in readout.values.items()}
        optimiser.step(1)
        assert (
            readout.values["weights"] < first if moves else readout.values["weights"] == first
        ).all()


def test_a_loss_that_is_no_number_from_the_start_has_nowhere_to_go_back_to():
    setbacks = Setbacks()
    assert [setbacks(np.nan, {}) for _ in range(ROUND)] == [None] * ROUND


@given(st.floats(0.05, 5), st.integers(5, 30), st.sampled_from([1.6, 10, np.nan]))
def test_training_goes_back_when_the_loss_shoots_up_and_not_before(loss, calm, times):
    rng, setbacks = default_rng(0), Setbacks()
    noisy = loss * rng.uniform(0.5, 1.5, calm * ROUND)
    assert not any(setbacks(value, {"after": n}) for n, value in enumerate(noisy))
    *waiting, earlier = (setbacks(times * (loss + 0.1), {}) for _ in range(ROUND))
    assert not any(waiting) and len(noisy) - 6 * ROUND <= earlier["after"] < len(noisy) - ROUND


def test_a_network_that_is_ruined_in_training_recovers(birds, hear, monkeypatch, caplog):
    step, count = optimisers.Optimiser.step, itertools.count()

    def ruining(self, share):
        step(self, share)
        if next(count) == 390:
            self.layers[0].values["bias"][:] = 40  # every neuron gives its most pulses

    monkeypatch.setattr(optimisers.Optimiser, "step", ruining)
    monkeypatch.setattr("pulsear.host.approach.training.setbacks.ROUND", 30)
    with caplog.at_level("INFO", "pulsear"):
        model, _ = api.train(birds, settings=SMALL, updates=540, validation=0)
    assert "goes back" in caplog.text
    assert {event.source for event in hear(chirps(9), model)} == {"bird"}


@given(st.integers(0, 1000))
def test_the_losses_gradient_is_its_slope(seed):
    rng = default_rng(seed)
    logits, change = rng.normal(0, 2, (2, 4, 30, 3))
    answers = rng.choice([1, 2, 8, 9, 14], (5, 3)).repeat(6, 0)
    allowed = np.array([answers & bit > 0 for bit in (8, 1, 2, 4)])
    stakes = losses.Stakes(np.array([False, True, False, False]), 3, 2.0, 1.5, 0.5, 1.0)
    more, less = (losses.loss(logits + d * change, allowed, stakes)[0] for d in (1e-7, -1e-7))
    slope = (losses.loss(logits, allowed, stakes)[1] * change).sum()
    assert (more - less) / 2e-7 == pytest.approx(slope, abs=1e-4)


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 20))),
    st.floats(0, 0.5),
    st.integers(0, 9),
)
def test_a_split_keeps_groups_whole_and_every_source_in_training(rows, share, seed):
    clips = [Clip(Path(str(n)), source, str(group)) for n, (source, group) in enumerate(rows)]
    kept, held = split(clips, share, seed)
    assert sorted(kept + held) == sorted(clips)
    assert not {c.group for c in kept} & {c.group for c in held}
    assert {c.source for c in kept} == {c.source for c in clips}


def test_a_split_holds_back_its_share_of_each_source():
    clips = [Clip(Path(str(n)), "a" if n < 10 else "b", str(n)) for n in range(110)]
    assert "".join(c.source for c in split(clips, 0.2, 0)[1]) == "a" * 2 + "b" * 20


def test_band_powers_mix_as_sounds_do(street):
    """In their mean, and in their flutter, which would otherwise give a second car away."""
    ear, rate, rng = (
        material.BandMeter(street.params, street.design),
        street.sample_rate,
        default_rng(9),
    )
    a, b = (0.02 * noises.hiss(default_rng(0), 40 * rate, rate)).reshape(2, -1)
    mixed, heard = ear.hear([a]), ear.hear([a + b])
    plain = mixed + ear.hear([b])
    acoustics.Recorder(ear, rng).mix(rng, mixed, ear.hear([b]))
    assert abs(10 * np.log10(mixed.mean(0) / heard.mean(0))).max() < 1

    def flutter(power):
        return material.to_counts(power / heard.mean(0))[5:].std(0).mean()

    assert flutter(mixed) == pytest.approx(flutter(heard), rel=0.12)
    assert flutter(plain) < 0.8 * flutter(heard)


def test_bands_that_a_recorder_cuts_hold_what_they_would_of_a_filtered_sound(street):
    ear, rate = material.BandMeter(street.params, street.design), street.sample_rate
    sound = 0.1 * sources.tyres(default_rng(0), 20 * rate, rate)
    sections = signal.butter(8, 300, "highpass", fs=rate, output="sos")
    passband = np.square(abs(signal.sosfreqz(sections, ear.hz, fs=rate)[1])).astype(np.float32)
    heard = ear.hear([signal.sosfilt(sections, sound)])
    made = acoustics.Recorder(ear, default_rng(0)).through(ear.hear([sound]), passband)
    heard_db, made_db = (10 * np.log10(power[25:, ear.hz < 100]) for power in (heard, made))
    assert abs(made_db.mean(0) - heard_db.mean(0)).max() < 3
    assert made_db.std(0) == pytest.approx(heard_db.std(0), rel=0.3)


@pytest.fixture(scope="module")
def pieces(street):
    ear = material.BandMeter(street.params, street.design)
    return ear, material.gather(ear, [], SOURCES, 6, 0)


def test_a_sound_that_raises_false_alerts_is_mixed_in_more_often(pieces, monkeypatch):
    monkeypatch.setattr(batches, "ROUND", 10)

    def share(blamed):
        dealt, heard = (
            batches.Batches(Mixer(*pieces, SOURCES), lambda scene: scene.counts, 100, 0),
            [],
        )
        for batch in dealt:
            dealt.blamed(batch.piece, batch.piece == blamed)
            heard.append(np.mean(batch.piece == 0))
        return np.mean(heard)

    assert share(blamed=0) > 1.3 * share(blamed=1) > 0


def test_scenes_have_sources_at_once_and_always_a_right_answer(pieces):
    mixer, rng = Mixer(*pieces, SOURCES), default_rng(0)
    answers = np.concatenate([mixer.scene(rng, 300).answers for _ in range(200)])
    assert answers.all()
    assert {targets.APPROACHING, targets.RECEDING, targets.STEADY} <= set(answers[:, 0].tolist())
    due = (answers & targets.NOTHING == 0).astype(int)
    assert (due.T @ due).all(), "some two sources are never to be reported together"


def test_the_second_car_of_a_queue_approaches_while_the_first_recedes(pieces):
    ear = pieces[0]
    since = np.arange(-125, 125) / ear.step_rate
    power = np.outer(1 / (1 + (since / 0.4) ** 2), np.ones(len(ear.hz))).astype(np.float32)
    car = ear.piece(power, targets.around_closest(np.minimum(since, 3)), "vehicle", "car", "timed")
    sounds, total = (
        [Sound(car, at, car.power, car.answers) for at in (0, 75)],
        np.zeros((325, len(ear.hz)), np.float32),
    )
    for sound in sounds:
        total[sound.span] += sound.power
    answers = Judge(ear, sounds, total).answers("vehicle")  # the cars pass on steps 125 and 200
    assert answers[[105, 185]].tolist() == [targets.APPROACHING] * 2
    assert not (answers[225:275] & targets.APPROACHING).any()


def test_training_from_scratch_learns_a_users_own_sound(birds, hear):
    model, _ = api.train(birds, settings=SMALL, updates=200, validation=0)
    assert model.classes == tuple(Class("bird", motion) for motion in MOTIONS)
    assert {event.source for event in hear(chirps(9), model)} == {"bird"}
    assert hear(0.05 * noises.hiss(default_rng(9), 3 * RATE, RATE), model) == []


def test_a_seed_fixes_the_model(birds):
    first, again, other = (
        api.train(birds, settings=SMALL, updates=3, seed=seed).model.image() for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_sound_is_added_without_synthesis_or_forgetting(pulsear, birds, street, hear, tmp_path):
    out = tmp_path / "mine.npz"
    code, text, _ = pulsear(
        "train", birds, "--from", "street", "--updates", 300, "--out", out, "--format", "json"
    )
    assert code == 0 and json.loads(text)["validation"]["found"]["bird"]["share"] == 1
    model = api.load_model(out)
    assert model.design == street.design and model.classes == (*street.classes, ("bird", "steady"))
    for name, old in street.weights.items():
        rows = {"readout": 15, "labels": 12}.get(name.split(".")[0])  # of the first three groups
        assert (model.weights[name][:rows] == old[:rows]).all()
    assert {event.source for event in hear(chirps(9), model)} >= {"bird"}
    deaf = model.changed({"sources.bird.sensitivity": -8, "sources.bird.start": 3})
    assert "bird" not in {event.source for event in hear(chirps(9), deaf)}


def test_a_model_with_one_group_for_all_gets_a_second(birds, hear):
    """As a model of format 1 has."""
    params = Params.parse(
        STREET.changed(SMALL | {"conp.neurons": 8}).model_dump() | {"sources": {}}
    )
    old = random_model(params, spread=10)
    model, _ = api.train(birds, start=old, updates=5, validation=0)
    assert list(model.params.sources) == ["a and b", "bird"]
    assert [event for event in hear(chirps(9), model) if event.source != "bird"] == hear(
        chirps(9), old
    )


def test_sources_beyond_the_spare_groups_get_new_ones_up_to_the_limit(street):
    model = start.extended(street, {name: ["steady"] for name in "abcde"})
    assert list(model.params.sources) == [*SOURCES, *"abcde"]
    with pytest.raises(InputError, match="no room for f: a model has 8 sources at most"):
        start.extended(model, {"f": ["steady"]})


def test_the_paper_preset_learns_by_its_own_rule(labelled):
    settings = {"learning.epochs": 1, "learning.tuning": 1}
    model, _ = api.train(labelled.parent / "siren", preset="paper", settings=settings, validation=0)
    assert model.classes == (("siren", "steady"),) and model.weights["labels"].any()


@pytest.mark.parametrize(
    ("folder", "options", "message"),
    [
        ("other", [], "no source to learn"),
        ("siren", ["--from", "street"], "needs clips of horn, other, vehicle"),
        ("siren", ["--from", "street", "--preset", "paper"], "not both"),
        ("siren", ["--validation", "20"], "a share from 0 to 0.5"),
        ("siren", ["--out", "nowhere/model.npz"], "there is no folder"),
        (".", ["--set", "conp.neurons=3"], "needs conp.neurons=4"),
    ],
)
def test_train_refuses_before_it_starts(pulsear, labelled, tmp_path, folder, options, message):
    code, out, err = pulsear("train", labelled.parent / folder, "--out", tmp_path / "m", *options)
    assert (code, out) == (2, "") and message in err and not (tmp_path / "m").exists()
