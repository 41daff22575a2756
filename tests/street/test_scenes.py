import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng

from pulsear.host.approach.scenes import signals, sources
from pulsear.host.approach.scenes.motion import Track, move
from pulsear.host.approach.scenes.rides import Ride, arrivals
from pulsear.host.approach.training.material import OTHERS

RATE = 16_000


def sine(hz, seconds):
    return np.sin(2 * np.pi * hz * np.arange(seconds * RATE) / RATE)


def around(sound, second, width=0.1):
    return sound[round((second - width / 2) * RATE) : round((second + width / 2) * RATE)]


def pitch(sound):
    return abs(np.fft.rfft(sound * np.hanning(len(sound)), 4 * RATE)).argmax() / 4


def db(sound):
    return 20 * np.log10(sound.std() * np.sqrt(2))


def test_a_pass_has_the_doppler_shift_of_a_moving_source():
    heard = move(sine(1000, 8), RATE, Track(20, 2, 4))
    assert pitch(around(heard, 1)) == pytest.approx(1000 * 343 / 323, abs=1)
    assert pitch(around(heard, 7)) == pytest.approx(1000 * 343 / 363, abs=1)


@pytest.mark.parametrize(("hz", "per_km"), [(250, 1.1), (4000, 22.9)])
def test_the_level_falls_with_distance_and_in_the_air(hz, per_km):
    heard = move(sine(hz, 1), RATE, Track(0.001, 200, 0.5))
    assert db(around(heard, 0.5)) == pytest.approx(-0.2 * per_km, abs=0.15)
    passing = move(sine(250, 4), RATE, Track(10, 5, 1))
    assert db(around(passing, 3)) == pytest.approx(-20 * np.log10(np.hypot(19.6, 5) / 5), abs=0.2)


def test_the_road_cancels_the_pitch_whose_detour_is_half_a_wave():
    track = Track(0.001, 5, 0.5, height=1, ear_height=1, ground=1)
    notch = 343 / (2 * (np.hypot(5, 2) - 5))
    assert db(around(move(sine(notch, 1), RATE, track), 0.5)) < -20
    assert db(around(move(sine(2 * notch, 1), RATE, track), 0.5)) > 5


@given(st.floats(1, 40), st.floats(1, 50), st.sampled_from(["pass", "stop", "start"]))
def test_sound_left_the_source_as_long_ago_as_its_path_takes(speed, distance, manoeuvre):
    track, time = Track(speed, distance, 5, manoeuvre), np.linspace(0, 10, 101)
    path = track.path(time)
    assert path == pytest.approx(np.hypot(track.along(time - path / 343), distance), abs=0.01)
    assert path[50] == pytest.approx(distance, abs=0.01)
    assert (path[0] > path[50] + 1e-3) == (manoeuvre != "start")
    assert (path[-1] > path[50] + 1e-3) == (manoeuvre != "stop")


def test_levels_are_a_weighted():
    assert signals.a_weighting(np.array([100, 1000, 4000])) == pytest.approx([-19.1, 0, 1], abs=0.1)
    assert signals.at_level(sine(1000, 1), RATE, 94).std() == pytest.approx(0.05, rel=0.01)


@pytest.mark.parametrize("pattern", sources.SIRENS)
def test_a_siren_is_tonal_and_changes_its_pitch(pattern):
    sound = sources.siren(default_rng(0), 6 * RATE, RATE, pattern)
    power = abs(np.fft.rfft(sound.reshape(-1, 320) * np.hanning(320))) ** 2
    power = power[power.sum(1) > 0.1 * power.sum(1).mean()]
    assert np.median(power.max(1) / power.sum(1)) > 0.08  # white noise has 0.03
    assert np.ptp(power.argmax(1)) >= 1


@given(
    st.sampled_from([*OTHERS, sources.engine, sources.horn]),
    st.integers(0, 1000),
)
def test_a_seed_gives_one_audible_sound(make, seed):
    first, again, other = (make(default_rng(s), 4000, RATE) for s in (seed, seed, seed + 1))
    assert first.shape == (4000,) and 0 < first.std() < np.inf
    assert (first == again).all() and (first != other).any()


def test_a_loop_has_no_click_and_no_padding():
    loop = signals.looped(np.concatenate([sine(33.3, 1), np.zeros(RATE)]), 4 * RATE, RATE)
    assert abs(np.diff(loop)).max() < 0.03
    assert min(part.std() for part in loop.reshape(8, -1)) > 0.5


def test_a_ride_is_loudest_as_its_car_passes():
    ride = Ride(minutes=1, per_minute=2, seed=1)
    (sound,), (track,) = ride.render(8000), ride.tracks()
    levels = [signals.level(part, 8000) for part in sound.reshape(240, -1)]
    assert np.argmax(levels) / 4 == pytest.approx(track.closest_s, abs=0.4)
    assert np.median(levels) == pytest.approx(53.6, abs=2)


def test_every_car_of_a_busy_ride_is_heard_across_the_minutes():
    ride = Ride(minutes=2, per_minute=8, background=20, wind=20, traffic=20)
    sound, tracks = np.concatenate(list(ride.render(8000))), ride.tracks()
    assert len(sound) == 120 * 8000 and len(tracks) > 8
    for track in tracks:
        heard = signals.level(sound[round(track.closest_s * 8000) - 400 :][:800], 8000)
        assert heard > 62 + 20 * np.log10(7.5 / track.distance)


@given(st.floats(1, 25), st.integers(0, 1000))
def test_cars_arrive_at_their_rate_and_keep_their_distance(per_minute, seed):
    times = arrivals(default_rng(seed), 36_000, per_minute, 1.5)
    assert len(times) == pytest.approx(600 * per_minute, rel=0.15)
    assert np.diff(times).min() >= 1.5 and 0 <= times[0] < times[-1] < 36_000


@pytest.mark.parametrize("seed", range(8))
def test_a_horn_starts_at_once_and_is_made_of_steady_tones(seed):
    sound = sources.horn(default_rng(seed), 3 * RATE, RATE)
    assert abs(sound[: RATE // 10]).max() > 0.3
    power = np.sort(abs(np.fft.rfft(sound[: RATE // 2], 2 * RATE)) ** 2)
    assert power[-len(power) // 20 :].sum() > 0.6 * power.sum()  # white noise has 0.2
