"""The decoder, on signs written out here and on music21's braille."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from music21 import converter
from music21.braille.text import BrailleTextException

from pulsear.golden.braille.music import decode
from pulsear.host.braille import scores, tunes


def played(*lines):
    melody = decode(lines)
    assert not melody.doubts
    return tunes.decoded(melody)


@pytest.mark.parametrize(
    ("music", "numbers"),
    [
        ("⠼⠙⠲ ⠐⠹⠱⠫⠻", [60, 62, 64, 65]),
        ("⠼⠙⠲ ⠐⠺⠱⠺⠹", [71, 74, 71, 72]),  # thirds and seconds cross the octave
        ("⠼⠙⠲ ⠐⠳⠹⠻⠨⠱", [67, 60, 65, 74]),  # fourths and fifths do not
        ("⠩⠩⠼⠃⠲ ⠐⠻⠡⠻ ⠻⠹", [66, 65, 66, 61]),  # an accidental ends with its bar
        ("⠼⠙⠣⠼⠉⠲ ⠐⠱⠩⠳⠳", [61, 68, 68]),
        ("⠼⠃⠲ ⠐⠹⠩⠹⠈⠉ ⠹⠹", [60, 61, 61, 60]),  # but a tie carries it over
        ("⠼⠃⠲ ⠜⠋⠐⠹⠉⠦⠱⠁ ⠶", [60, 62, 60, 62]),  # dynamic, slur, staccato, finger; repeat
        ("⠣⠼⠃⠲ ⠐⠞ ⠡ ⠐⠞", [70, 71]),
    ],
)
def test_pitches(music, numbers):
    assert [midi for midi, _ in played(music)] == numbers


@pytest.mark.parametrize(
    ("music", "quarters"),
    [
        ("⠼⠁ ⠐⠽", "4"),
        ("⠼⠁ ⠐⠝⠄⠙⠄⠽", "3 3/4 1/4"),
        ("⠼⠁ ⠐⠽⠑⠋⠛⠗⠧", "1/4 1/4 1/4 1/4 2 1"),
        ("⠼⠁ ⠆⠐⠙⠑⠋⠝⠄", "1/3 1/3 1/3 3"),
        ("⠼⠚ ⠐⠽ ⠽", "1/4 4"),
        ("⠼⠁ ⠍⠍ ⠼⠃⠍", "4 4 4 4"),
    ],
)
def test_values(music, quarters):
    found = played("⠠⠎⠕⠝⠛", "⠨⠉", music)  # under a title
    assert [length for _, length in found] == list(map(Fraction, quarters.split()))


def test_a_bar_broken_over_two_lines():
    assert played("⠼⠉⠲", "⠼⠁ ⠐⠹⠱⠐", "  ⠐⠫ ⠍") == [(60, 1), (62, 1), (64, 1), (None, 3)]


def test_what_cannot_be_right_is_named():
    doubts = decode(["⠼⠃⠲ ⠐⠝ ⠹⠹⠹ ⠹⠬⠹ ⠝"]).doubts
    assert "add up" in doubts[2]
    assert "⠬" in doubts[3]


@given(st.integers(0, 10_000))
def test_music21s_braille(seed):
    part = tunes.compose(np.random.default_rng(seed), bars=5)
    try:
        lines = tunes.in_braille(part, 20)
    except BrailleTextException:  # music21 cannot write a bar that is longer than a line
        reject()
    assert played(*lines) == tunes.written(part)


@given(
    st.lists(
        st.text(st.characters(min_codepoint=0x2800, max_codepoint=0x283F), max_size=40), max_size=4
    )
)
def test_any_cells_give_notes_of_some_length(lines):
    assert all(quarters > 0 for _, quarters in tunes.decoded(decode(lines)))


def test_a_score_keeps_key_time_tempo_pickup_and_ties(tmp_path):
    melody = decode(["⠹⠶⠼⠋⠚ ⠣⠼⠉⠲", "⠼⠚ ⠐⠺ ⠝⠩⠹⠈⠉ ⠹⠧⠧⠣⠅"])
    scores.write(melody, tmp_path / "a.musicxml")
    part = converter.parse(tmp_path / "a.musicxml", forceSource=True).parts[0]
    assert tunes.written(part) == [(70, 1), (72, 2), (73, 1), (73, 1), (None, 1), (None, 1)]
    flat = part.flatten()
    assert (flat.keySignature.sharps, flat.timeSignature.ratioString) == (-1, "3/4")
    assert (flat["MetronomeMark"][0].number, flat.notes[2].tie.type) == (60, "start")
