import json
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng

from pulsear import api
from pulsear.golden.approach.layers import Layers
from pulsear.golden.approach.model import LOGIT, Class
from pulsear.golden.approach.presets import STREET
from pulsear.host import audio
from pulsear.host.approach.labels import MOTIONS, Clip
from pulsear.host.approach.scenes import noises, signals
from pulsear.host.approach.training import batches, gradients, material, network
from pulsear.host.approach.training.mixer import Mixer
from pulsear.host.approach.training.split import split
from tests.approach.models import random_model

RATE = 16_000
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


@pytest.mark.parametrize("spread", [0, 10, 128])
def test_the_forward_pass_equals_goldens(street, spread):
    model = random_model(STREET, spread=spread) if spread else street
    design = model.design.network
    positions = default_rng(0).integers(20, 44, (60, 2, design.inputs), np.uint8)
    positions[40:45] = 63
    net = network.Network(design, model.weights)
    first, _, states = net(torch.from_numpy(positions[:25]), net.rest(2))
    logits = torch.cat([first, net(torch.from_numpy(positions[25:]), states)[0]]).detach().numpy()
    for lane in range(2):
        golden = Layers(design, model.weights)
        drive = golden.read_out(golden.hidden(positions[:, lane]))[:: design.rounds]
        assert np.ptp(drive, axis=0).max() > 100
        assert (logits[:, lane] * LOGIT == drive).all()
    assert all((array == model.weights[name]).all() for name, array in net.weights().items())


def test_the_compiled_gradients_equal_autograds():
    rng = default_rng(0)
    arrays = (
        rng.integers(-2000, 5000, (12, 3, 5)),
        rng.integers(-40, 40, (5, 5)),
        [9, 30, 64, 99, 127],
    )
    drive, recurrent, rate = inputs = [
        torch.tensor(a, dtype=torch.float32, requires_grad=True) for a in arrays
    ]
    cost = torch.tensor(rng.normal(size=drive.shape), dtype=torch.float32)

    def through(value, exact):
        return exact.detach() + (value - value.detach())

    potential, pulses, outputs = torch.zeros(3, 5), torch.zeros(3, 5), []
    for x in drive:
        potential = (rate * (x + pulses @ recurrent.T) + (128 - rate) * potential) / 128
        potential = through(potential, potential.floor())
        active = (potential > 0) & (potential < 4096)
        pulses = through(potential / 128 * active, (potential / 128).floor().clamp(0, 31))
        outputs.append(pulses)
    compiled = gradients.Neurons.apply(*inputs, torch.zeros(3, 5))[0]
    ours, theirs = (
        torch.autograd.grad((y * cost).sum(), inputs) for y in (compiled, torch.stack(outputs))
    )
    for a, b in zip(ours, theirs, strict=True):
        assert (a - b).norm() < 0.01 * b.norm()


def test_shared_weights_have_autograds_values_and_gradients():
    rng = default_rng(0)
    x, weights, bias = inputs = [
        torch.tensor(rng.normal(size=shape), requires_grad=True) for shape in ((7, 24), (4, 9), 4)
    ]
    ours, theirs = gradients.Synapses.apply(*inputs, 6), x.unfold(1, 9, 6) @ weights.T + bias
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad((y**3).sum(), inputs) for y in (ours, theirs)))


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


def test_band_powers_add_as_sounds_do(street):
    ear, rate = material.Listener(street.params, street.design), street.sample_rate
    a, b = (0.02 * noises.hiss(default_rng(seed), 4 * rate, rate) for seed in (0, 1))
    summed, heard = ear.hear([a]) + ear.hear([b]) / 4, ear.hear([a + b / 2])
    assert abs(10 * np.log10(summed.mean(0) / heard.mean(0))).max() < 1


@pytest.fixture(scope="module")
def pieces(street):
    ear = material.Listener(street.params, street.design)
    return ear, material.gather(ear, [], ["siren", "vehicle"], 6, 0)


def test_a_sound_that_raises_false_alerts_is_mixed_in_more_often(street, pieces):
    def share(blamed):
        mixer = Mixer(*pieces, street.classes)
        dealt, heard = batches.Batches(mixer, lambda counts: counts, 40, 0), []
        for batch in dealt:
            dealt.blamed(batch.piece, batch.piece == blamed)
            heard.append((batch.piece == 0).float().mean())
        return np.mean(heard)

    assert share(blamed=0) > 2 * share(blamed=1) > 0


def test_every_step_of_a_scene_has_a_right_answer(street, pieces):
    mixer = Mixer(*pieces, street.classes)
    allowed = np.concatenate([mixer.scene((n,), n % 2).allowed for n in range(200)])
    assert allowed.any(1).all()
    assert allowed[allowed.sum(1) == 1].any(0).all(), "some class is never the only right answer"


def test_training_from_scratch_learns_a_users_own_sound(birds, hear):
    model, _ = api.train(birds, settings=SMALL, updates=200, validation=0)
    assert model.classes == tuple(Class("bird", motion) for motion in MOTIONS)
    assert {event.source for event in hear(chirps(9), model)} == {"bird"}
    assert hear(0.05 * noises.hiss(default_rng(9), 3 * RATE, RATE), model) == []


def test_a_seed_fixes_the_model_whichever_process_mixes_the_scenes(birds, monkeypatch):
    def image(seed):
        return api.train(birds, settings=SMALL, updates=3, seed=seed).model.image()

    first, other = image(1), image(2)
    monkeypatch.setattr(batches, "FEW", 0)
    assert image(1) == first != other


def test_a_sound_is_added_without_synthesis_or_forgetting(pulsear, birds, street, hear, tmp_path):
    out = tmp_path / "mine.npz"
    code, text, _ = pulsear(
        "train", birds, "--from", "street", "--updates", 200, "--out", out, "--format", "json"
    )
    assert code == 0 and json.loads(text)["validation"]["found"]["bird"]["share"] == 1
    model = api.load_model(out)
    assert model.shape == street.shape and model.classes == (*street.classes, ("bird", "steady"))
    for name, old in street.weights.items():
        rows = {"readout": 8, "labels": 7}.get(name.split(".")[0])
        assert (model.weights[name][:rows] == old[:rows]).all()
    assert {event.source for event in hear(chirps(9), model)} == {"bird"}


def test_the_paper_preset_learns_by_its_own_rule(labelled):
    settings = {"learning.epochs": 1, "learning.tuning": 1}
    model, _ = api.train(labelled.parent / "siren", preset="paper", settings=settings, validation=0)
    assert model.classes == (("siren", "steady"),) and model.weights["labels"].any()


@pytest.mark.parametrize(
    ("folder", "options", "message"),
    [
        ("other", [], "no source to learn"),
        ("siren", ["--from", "street"], "needs clips of other, vehicle"),
        ("siren", ["--from", "street", "--preset", "paper"], "not both"),
        ("siren", ["--validation", "20"], "a share from 0 to 0.5"),
        ("siren", ["--out", "nowhere/model.npz"], "there is no folder"),
        (".", ["--set", "conp.neurons=4"], "need conp.neurons=7"),
    ],
)
def test_train_refuses_before_it_starts(pulsear, labelled, tmp_path, folder, options, message):
    code, out, err = pulsear("train", labelled.parent / folder, "--out", tmp_path / "m", *options)
    assert (code, out) == (2, "") and message in err and not (tmp_path / "m").exists()
