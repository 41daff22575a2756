"""The shipped model, on generated sounds that it was not trained on."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.random import default_rng
from scipy import signal

from pulsear import api
from pulsear.golden.approach.detector import Detector
from pulsear.golden.approach.layers import UNIT
from pulsear.golden.approach.model import LOGIT
from pulsear.golden.approach.presets import STREET
from pulsear.host import audio
from pulsear.host.approach import scoring
from pulsear.host.approach.alerts import Pin
from pulsear.host.approach.scenes import music, noises, signals, sources
from pulsear.host.approach.scenes.motion import Track, move
from pulsear.host.approach.scenes.pair import Pair, angles

RATE = 16_000
SIZE = 8 * RATE, RATE


def said(events, second):
    return [event[2:4] for event in scoring.during(events, second, second)]


def test_it_is_the_preset(street):
    assert street.params == STREET
    assert api.load_model("busy").image() == street.image()


@pytest.mark.parametrize("gain", [0.1, 0.003])
@pytest.mark.parametrize("source", ["vehicle", "wail", "yelp", "two-tone-de"])
def test_a_pass_approaches_and_then_recedes(hear, source, gain):
    rng, name = default_rng(2000), "vehicle" if source == "vehicle" else "siren"
    sound = sources.vehicle(rng, *SIZE, 14) if name == source else sources.siren(rng, *SIZE, source)
    events = hear(gain * move(sound, RATE, Track(14, 5, 4.5, ground=0.4)))
    assert said(events, 3.3) == [(name, "approaching")]
    assert said(events, 6) == [(name, "receding")]


def car(seed, closest_s, seconds=8):
    sound = sources.vehicle(default_rng(seed), seconds * RATE, RATE, 14)
    return signals.at_level(move(sound, RATE, Track(14, 4, closest_s, ground=0.4)), RATE, 75)


@pytest.mark.parametrize("gap", [3, 4])
def test_the_second_car_gets_its_own_warning(hear, gap):
    events = hear(car(2020, 4, 12) + car(2021, 4 + gap, 12))
    motions = [said(events, second) for second in (3.4, 5, 3.5 + gap, 5.2 + gap)]
    assert motions == [[("vehicle", "approaching")], [("vehicle", "receding")]] * 2


@pytest.mark.parametrize("passband", [(100, 7000), (200, 7000), (300, 3400)])
@pytest.mark.parametrize("order", [2, 8])
def test_a_car_is_warned_of_through_a_recorder_that_cuts_its_rumble(hear, passband, order):
    sections = signal.butter(order, passband, "bandpass", fs=RATE, output="sos")
    for seed in range(2026, 2030):
        events = hear(signal.sosfilt(sections, car(seed, 3, 5)))
        assert said(events, 2.5) == [("vehicle", "approaching")]


def test_the_ear_hears_a_rumble_rise_under_a_voice(street):
    """Speech has almost nothing below 100 Hz, and an engine has much."""
    rng, rate = default_rng(2025), street.sample_rate
    voice = signals.tone(np.full(2 * rate, 190.0), rate, 1 / np.arange(1, 20))
    rumble = signals.noise(rng, 2 * rate, rate, signals.hump(65, 24, 48))
    without, beside = (
        Detector(street).trace(audio.quantise(0.1 * voice + gain * rumble))["pulses"][25:].mean(0)
        for gain in (0, 0.003)
    )
    risen = beside > 1.3 * without
    assert risen.any() and street.params.bank.centres[risen].max() < 150


def test_a_car_a_siren_and_a_horn_are_reported_at_once(hear):
    rng = default_rng(2030)
    sound = car(2031, 5) + signals.at_level(sources.siren(rng, *SIZE, "yelp"), RATE, 74)
    sound[4 * RATE : 5 * RATE] += signals.at_level(sources.horn(rng, RATE, RATE), RATE, 82)
    alerts = scoring.during(filter(scoring.is_alert, hear(sound)), 4.2, 4.5)
    assert {event.source for event in alerts} == {"vehicle", "siren", "horn"}


@pytest.mark.parametrize("period", [3, 5])
def test_a_clean_wail_alerts_for_as_long_as_it_lasts(hear, period):
    pitch = 1000 + 350 * np.sin(2 * np.pi * np.arange(40 * RATE) / RATE / period)
    events = hear(0.1 * signals.tone(pitch, RATE, np.r_[1, 0.4, 0.2]))
    assert all(scoring.is_alert(event) and event.source == "siren" for event in events)
    assert events[0].start_s < 2.6 and events[-1].end_s > 39.9
    assert all(a.end_s == b.start_s for a, b in pairwise(events))


def test_the_neurons_fire_and_reset_and_most_are_silent(street):
    sound = audio.quantise(
        0.02 * sources.vehicle(default_rng(2040), 200_000, street.sample_rate, 14)
    )
    assert 0.02 < np.mean(Detector(street).trace(sound)["layers"] >= UNIT) <= 0.25
    for layer in street.design.drive.layers[:-1]:
        assert layer.reset == "subtract" and street.weights[f"{layer.name}.potential_decay"].any()


def test_silence_raises_nothing(hear):
    assert hear(np.zeros(10 * RATE)) == []


@pytest.mark.parametrize("make", [sources.engine, sources.tyres, noises.hiss])
@pytest.mark.parametrize("silence", [0, 2])
def test_a_steady_sound_that_starts_is_no_alert(hear, make, silence):
    events = hear(np.concatenate([np.zeros(silence * RATE), 0.05 * make(default_rng(2001), *SIZE)]))
    assert not any(map(scoring.is_alert, events))


@pytest.mark.parametrize("make", [music.music, noises.cries, noises.howl])
def test_tunes_cries_and_howling_wind_seldom_alert(hear, make):
    sounds = [make(default_rng(seed), *SIZE) for seed in range(2003, 2011)]
    heard = [hear(0.05 * sound / sound.std()) for sound in sounds]
    assert sum(any(map(scoring.is_alert, events)) for events in heard) <= 1


def test_a_car_is_found_as_early_after_minutes_of_background(hear):
    rng = default_rng(2002)
    background = 0.001 * noises.hiss(rng, 30 * RATE, RATE)
    scene = (
        0.05 * move(sources.vehicle(rng, *SIZE, 14), RATE, Track(14, 3, 6)) + background[: SIZE[0]]
    )
    (soon,), (settled,), (late,) = (
        scoring.disturbances(hear(np.concatenate([*[background] * n, scene]))) for n in (0, 1, 4)
    )
    assert late.start_s - 120 <= soon.start_s + 0.6 < 3
    assert late.start_s - 120 == pytest.approx(settled.start_s - 30, abs=0.3)


def in_pair(sound, closest_s, side, spacing=0.12):
    time = np.arange(len(sound)) / RATE
    angle = angles(Track(14, 4, closest_s), time, side == "behind")
    return Pair(spacing).hear(default_rng(2050), sound, RATE, angle)


def warnings(events, second):
    alerts = filter(scoring.is_alert, scoring.during(events, second, second))
    return sorted(event.side for event in alerts)


@pytest.mark.parametrize("spacing", [0.05, 0.12, 0.2])
@pytest.mark.parametrize("side", ["behind", "ahead"])
def test_two_microphones_warn_of_a_car_on_its_side(hear, street, side, spacing):
    model = street.changed({"pair.spacing": spacing})
    events = hear(in_pair(car(2051, 5), 5, side, spacing), model)
    assert [warnings(events, second) for second in (3.5, 4.5, 6, 7)] == [[side], [side], [], []]


def test_two_microphones_follow_cars_from_both_sides_at_once(hear, street):
    sound = in_pair(car(2052, 5), 5, "behind") + in_pair(car(2053, 5), 5, "ahead")
    events = hear(sound, street.changed({"pair.spacing": 0.12}))
    assert warnings(events, 4.3) == ["ahead", "behind"]


@pytest.mark.parametrize("make", [noises.hiss, noises.clatter, music.music])
def test_a_sound_that_is_ridden_past_is_no_vehicle(hear, street, make):
    rng = default_rng(2054)
    sound, angle = make(rng, *SIZE), angles(Track(5, 5, 4), np.arange(SIZE[0]) / RATE, False)
    heard = Pair().hear(rng, 0.03 * sound / sound.std(), RATE, angle)
    alerts = filter(scoring.is_alert, hear(heard, street.changed({"pair.spacing": 0.12})))
    assert "vehicle" not in {event.source for event in alerts}


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1)])
def test_a_failed_microphone_leaves_the_warning_whatever_the_sector(hear, street, gains):
    model = street.changed({"pair.spacing": 0.12, "pair.sector": (170, 180)})
    events = scoring.during(hear(np.outer(car(2055, 5), gains), model), 4, 4)
    assert [(Pin.of_model(model).raises(e), e.bearing_deg) for e in events] == [(True, None)]


def test_a_leaning_moves_only_its_own_neurons_bias(street):
    before = street.loaded_weights()["readout.bias"]
    for name, row in {"sensitivity": 1, "receding": 3, "steady": 4}.items():
        value = getattr(street.params.sources["vehicle"], name)
        change = street.changed({f"sources.vehicle.{name}": value + 1}).loaded_weights()
        moved = {n: int(by) for n, by in enumerate(change["readout.bias"] - before) if by}
        assert moved == {row: -LOGIT if name == "sensitivity" else LOGIT}
