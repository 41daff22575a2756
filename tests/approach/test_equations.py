"""The golden model against the floating-point equations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from pulsear import api
from pulsear.golden.approach import learning, neurons
from pulsear.golden.approach.conp import ConpParams
from pulsear.golden.approach.decimator import FRACTION, Decimator
from pulsear.golden.approach.detector import Detector
from pulsear.golden.approach.filterbank import INPUT_SHIFT, FilterBank
from pulsear.golden.approach.presets import PAPER, STREET
from pulsear.golden.approach.root import Root
from pulsear.golden.approach.synapses import UNIT
from pulsear.golden.chain import Chain
from pulsear.golden.leaky import Leaky, LeakyDesign, leak
from pulsear.host import audio
from pulsear.host.approach import iwasa
from tests.approach import oracle
from tests.approach.models import rough_sound, untrained

RATE = oracle.RATE


def moving(source, level_db=-6.0):
    sound = iwasa.pass_by(iwasa.standing(source, RATE, np.random.default_rng(7)), RATE)
    return audio.quantise(sound / abs(sound).max() * 10 ** (level_db / 20))


def test_each_filter_is_within_a_tenth_of_a_decibel_of_butterworth():
    impulse = np.zeros(1 << 14, np.int32)
    impulse[0] = 1 << 23
    response = FilterBank(untrained("paper").design.bank)(impulse) / (1 << 23 + INPUT_SHIFT)
    for centre, sos, taps in zip(oracle.CENTRES, oracle.filters(), response.T, strict=True):
        passband = centre * oracle.HALF_BAND ** np.linspace(-1, 1, 21)
        got = signal.freqz(taps, worN=passband, fs=RATE)[1]
        wanted = signal.sosfreqz(sos, worN=passband, fs=RATE)[1]
        assert abs(20 * np.log10(abs(got / wanted))).max() < 0.1


def test_the_street_filters_have_unit_gain_and_cross_at_half_power():
    bank, design = STREET.bank, untrained("street").design.bank
    omega = 2 * np.pi * bank.centres / STREET.bank_rate
    assert abs(design.response(omega)).diagonal() == pytest.approx(1, abs=0.01)
    # Near half the rate a band leans a little, as a section has no zero there.
    between = 20 * np.log10(abs(design.response(np.sqrt(omega[1:] * omega[:-1]))))
    assert np.r_[between.diagonal(), between.diagonal(-1)] == pytest.approx(-3, abs=1.5)


def test_the_decimator_is_flat_and_stops_aliases():
    def gain(hertz):
        tone = audio.quantise(0.9 * np.sin(2 * np.pi * hertz / RATE * np.arange(6000)))
        out = Decimator(untrained("street").design.decimator)(tone)[100:] / (1 << FRACTION)
        return 20 * np.log10(2 * out.std() / tone.std())

    assert [gain(f) for f in (200, 3000, 5900)] == pytest.approx([0, 0, 0], abs=0.1)
    assert max(gain(f) for f in (9700, 12_000, 15_000, 21_000)) < -50


@given(st.integers(1 << 12, (1 << 30) - 1))
def test_the_root_follows_equation_4(magnitude):
    up, down = Root(untrained("paper").design.root)(np.array([magnitude, -magnitude], np.int32))
    assert up == pytest.approx((1 << 14) * np.cbrt(magnitude / (1 << 30)), rel=0.02)
    assert down == pytest.approx(-up / 4, rel=0.02, abs=1)


@given(st.floats(0.0002, 2), st.integers(0, 99))
def test_a_trace_follows_equation_3(tau, seed):
    x = np.random.default_rng(seed).integers(-16384, 16384, (40, 1)).repeat(500, 0).astype(np.int16)
    got = Leaky(LeakyDesign.of("tau", [leak(tau, RATE)], 1, signed=True))(x)
    wanted = oracle.potential(x.astype(float), tau) * leak(tau, RATE)
    assert abs(got - wanted).max() <= 2 + 0.005 * 16384


def test_a_pulsed_neuron_follows_equations_1_to_3():
    rng, rate = np.random.default_rng(0), 1000
    inputs = rng.random((4000, 3)) < np.sin(np.arange(4000) / 150)[:, None] ** 2
    weights = np.array([0.5, 1, -0.25])
    wanted = oracle.neuron(inputs, weights, 0.02, 12, 0.01, rate)
    params = ConpParams(neurons=2, tau=0.02, threshold=12, refractory=0.01, gate=0)
    drive = (inputs @ weights * 4096).astype(np.int16)[:, None].repeat(3, 1)
    firing = neurons.Neurons(params.design(rate, 4096, 4096, 8191).neurons)(drive)
    got = np.flatnonzero(firing[:, 1] & neurons.FIRED)
    assert len(wanted) > 100 and len(got) == pytest.approx(len(wanted), abs=2)
    assert np.isin(got, wanted).mean() > 0.8


def test_the_ladder_and_the_lm2_table_are_the_arrays_of_table_1():
    design = untrained("paper").design
    ratios = 10 ** ((np.arange(-21, 21) + 0.5) / 60)  # one between each two rungs
    wanted = oracle.lso(1000 * ratios, np.full(42, 1000))
    assert wanted.shape == (42, 51) and (PAPER.lso.firing() == wanted).all()
    table = np.eye(49, dtype=bool)[np.array(design.lm2.table)].any(axis=1)
    table[:, 24] = False
    assert (table == oracle.lm2(wanted)).all()


@pytest.mark.parametrize("level_db", [0, -30, -60])
@pytest.mark.parametrize("source", iwasa.SOURCES)
def test_lso_boundaries_are_within_one_neuron(source, level_db):
    samples = moving(source, level_db)
    positions = Detector(untrained("paper")).trace(samples)["lso"][:, 0]
    close = oracle.lso_agreement(samples, PAPER.lso.firing()[positions])
    assert len(close) > 100 and close.mean() >= 0.99


@pytest.mark.parametrize(("preset", "seconds"), [("paper", 1), ("street", 2)])
@given(st.integers(0, 999))
def test_digital_silence_makes_no_pulses(preset, seconds, seed):
    chain, silence = Chain(untrained(preset).design.ear), np.zeros(RATE, np.int16)
    assert not chain(silence[:5000]).any()
    chain(rough_sound(2000 + seed, seed))
    chain(np.tile(silence, seconds))  # street's lowest band is 6 Hz wide, and rings for a second
    assert not chain(silence[:10_000]).any()


def firings_of(model, samples):
    stages = Detector(model).trace(samples)
    return stages, np.nonzero(stages["conp"][:, 1:] & neurons.FIRED)


def test_conp_follows_equation_12():
    """The oracle gets every array's LM2 firing on every step; golden takes one array a step."""
    model, samples = api.load_model("paper"), moving("ambulance")[RATE : 5 * RATE // 2]
    stages, got = firings_of(model, samples)
    steps = np.arange(len(samples))[:, None]
    held = stages["lm2"][np.maximum(steps - (steps - np.arange(13)) % 13, 0)]
    inputs = np.eye(49, dtype=bool)[held].any(axis=2)
    inputs[:, :, 24] = False
    weights = model.weights["conp.weights"].reshape(30, 637) / UNIT
    wanted = oracle.conp(inputs.reshape(-1, 637), weights)
    bins = np.arange(0, len(samples) + 1, RATE // 10), np.arange(31)
    got, wanted = (np.histogram2d(*firings, bins)[0] for firings in (got, wanted))
    assert wanted.sum() > 90
    assert np.minimum(got, wanted).sum() > 0.85 * max(got.sum(), wanted.sum())


def test_the_control_neurons_do_the_regulating():
    model, samples = api.load_model("paper"), moving("scooter")

    def alone(model):
        return (firings_of(model, samples)[0]["conp"][RATE:, 1:] & 1).sum(axis=1) == 1

    assert alone(model).mean() > 2 * alone(model.changed({"conp.control": 0})).mean()


def test_the_gate_keeps_conp_quiet_without_input():
    model = api.load_model("paper").changed({"conp.threshold": -1})
    stages, (steps, _) = firings_of(model, np.zeros(RATE, np.int16))
    assert (stages["conp"][:, 1:] & neurons.ABOVE).all() and not len(steps)


@given(st.integers(0, 99), st.sampled_from([-1, 1]))
def test_learning_adds_the_traces_and_restores_the_length(seed, sign):
    rng = np.random.default_rng(seed)
    before = rng.random(637) ** 8
    weights = np.rint(before / np.linalg.norm(before) * 32768).astype(np.int16)
    traces = (rng.random(637) ** 12 * learning.ONE).astype(np.int16)
    wanted = weights + sign * 500 / 65536 * traces
    learning.teach(weights, traces, sign * 500)
    assert abs(weights - wanted / np.linalg.norm(wanted) * 32768).max() < 10
