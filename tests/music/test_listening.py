"""The front ends, and the shipped model on sounds made here."""

import math
from itertools import combinations

import mir_eval
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulsear.golden.music import frames, kind, notes, paper
from pulsear.golden.music.frames import RATE
from pulsear.golden.music.notes import Note
from pulsear.golden.music.pitch import hertz
from pulsear.host.music import scoring, singing, store, synthetic
from tests.music.sounds import following, tune

NETWORKS = store.load().networks


def heard(sound):
    return notes.transcribe(sound.astype(np.float32), NETWORKS["pitch"], NETWORKS["onset"])


def numbers(sound):
    return [note.midi for note in heard(sound)]


def test_sample_entropy_follows_its_definition():
    x = np.sin(np.arange(90) / 3) + np.random.default_rng(0).normal(0, 0.1, 90)
    twos, threes = (
        sum(
            abs(x[i : i + m] - x[j : j + m]).max() <= 0.2 * x.std()
            for i, j in combinations(range(88), 2)
        )
        for m in (2, 3)
    )
    assert paper.sample_entropy(x[None]) == pytest.approx(math.log(twos / threes))


def test_the_papers_frames_and_features():
    tone = np.sin(np.arange(paper.RATE) * 0.2, dtype=np.float32)
    noise = np.random.default_rng(0).standard_normal(paper.RATE, np.float32)
    assert paper.windowed(tone).shape == (85, 256)
    assert paper.entropy(noise)[0] > 2 * paper.entropy(tone)[0]
    assert paper.energy(tone * np.linspace(0, 1, len(tone)))[1] > 10 > paper.energy(tone)[1]
    assert paper.mfcc(noise) == pytest.approx(paper.mfcc(0.1 * noise), abs=1e-2)


@pytest.mark.parametrize(
    "partials", [[1], [1, 0.6, 0.4, 0.3, 0.2], [1, 0, 0.5, 0, 0.3], [0.1, 1, 0.8, 0.5]]
)
def test_all_61_notes(partials):
    assert numbers(tune(range(36, 97), 0.25, partials)) == list(range(36, 97))


@given(
    st.lists(st.integers(55, 59), min_size=1, max_size=8), st.floats(-0.3, 0.3), st.floats(-50, 0)
)
def test_any_tune_in_any_tuning_at_any_level(played, detuned, gain):
    found = heard(tune(np.add(played, detuned), 0.3) * 10 ** (gain / 20))
    assert [note.midi for note in found] == played
    assert [note.start_s for note in found] == pytest.approx(0.3 * np.arange(len(played)), abs=0.04)


SECOND = np.arange(RATE) / RATE


@pytest.mark.parametrize(("cents", "rate"), [(50, 5), (60, 6), (75, 7), (100, 5), (100, 6.5)])
def test_a_wide_vibrato_is_one_note(cents, rate):
    swing = cents / 100 * np.sin(2 * np.pi * rate * np.arange(2 * RATE) / RATE)
    assert numbers(following(np.repeat([69, 64], RATE) + swing)) == [69, 64]


@pytest.mark.parametrize(("step", "count"), [(1, 8), (1, 12), (2, 10)])
def test_a_slurred_trill_is_kept(step, count):
    played = 69 + step * (np.arange(count) % 2)
    assert numbers(following(played[(SECOND * count).astype(int)])) == played.tolist()


@pytest.mark.parametrize(
    ("times", "pitches"),
    [
        pytest.param([0, 0.2], [55, 57], id="a scoop"),
        pytest.param([0.85, 1], [57, 55.3], id="a fall"),
        pytest.param([0, 0.3, 0.7, 1], [57.65, 57.65, 57.1, 57.1], id="a sagging pitch"),
    ],
)
def test_a_sung_slide_is_part_of_its_note(times, pitches):
    assert numbers(following(np.interp(SECOND, times, pitches))) == [57]


def test_an_offset_changes_nothing():
    assert heard(tune([60, 64]) + 0.3) == heard(tune([60, 64]))


@pytest.mark.parametrize("level", [0, 1e-5, 1e-3, 0.2])
def test_silence_and_noise_give_no_notes(level):
    assert heard(level * np.random.default_rng(0).standard_normal(3 * RATE)) == []


def test_a_long_sound_is_heard_the_same_in_pieces(monkeypatch):
    sound = tune([60, 62, 62, 67, 48])
    whole = notes.hear(sound)
    monkeypatch.setattr(frames, "PIECE", 37)
    assert np.isclose(notes.hear(sound).onset, whole.onset, atol=1e-3).mean() > 0.999


def test_the_best_path_outvotes_a_stray_frame():
    midi, scores = np.tile(np.float32([60, 72]), (30, 1)), np.tile(np.float32([2, -2]), (30, 1))
    scores[10], scores[20:] = (-2, 9), -4
    path = notes.best_path(midi, scores, np.full(30, -10, np.float32), notes.STATES)
    assert path.tolist() == [60] * 20 + [-1] * 10


def test_made_up_speech_and_music_are_told_apart():
    rng = np.random.default_rng(0)
    cases = [(synthetic.speech, -1), (synthetic.music, 1)] * 6
    odds = [
        sign * kind.overall(NETWORKS["kind"](kind.features(make(5, rng)))) for make, sign in cases
    ]
    assert np.mean(np.array(odds) > 0) > 0.8  # it has heard only real speech, and this is crude


def judged(sound):
    rows = kind.features(sound.astype(np.float32))
    return kind.verdict(NETWORKS["kind"](rows), NETWORKS["other"](rows))[0]


def test_noise_rain_and_a_siren_are_neither_speech_nor_music():
    rng, time = np.random.default_rng(0), np.arange(3 * RATE) / RATE
    hiss = 0.05 * rng.standard_normal(len(time))
    drop = np.exp(-np.arange(80) / 15) * rng.standard_normal(80)
    rain = 0.2 * hiss + np.convolve(hiss * (rng.random(len(time)) < 0.005), drop, "same")
    siren = following(80 + 6 * np.sin(1.5 * time)) + 0.2 * hiss
    assert [judged(sound) for sound in (hiss, rain, siren)] == ["other"] * 3


def test_syllables_are_music_once_they_are_sung():
    rng = np.random.default_rng(0)
    speech = synthetic.speech(4, rng)
    song, _ = singing.sing(singing.voice_of(speech), 5, rng)
    assert (judged(speech), judged(song)) == ("speech", "music")


@given(st.integers(0, 10_000))
def test_our_f_measure_is_mir_evals(seed):
    rng = np.random.default_rng(seed)
    both = [[Note(t, t + 1, int(rng.integers(60, 62))) for t in rng.random(12)] for _ in range(2)]
    arrays = [a for each in map(np.array, both) for a in (each[:, :2], hertz(each[:, 2]))]
    wanted = mir_eval.transcription.precision_recall_f1_overlap(*arrays, offset_ratio=None)[2]
    assert scoring.f_measure(*both) == pytest.approx(wanted)
