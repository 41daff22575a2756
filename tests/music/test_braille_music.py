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
        ("⠼⠁ ⠸⠢⠄⠐⠽⠵⠯⠿⠷⠝⠄", "1/5 1/5 1/5 1/5 1/5 3"),
        ("⠼⠚ ⠐⠽ ⠽", "1/4 4"),
        ("⠼⠁ ⠍⠍ ⠼⠃⠍", "4 4 4 4"),
    ],
)
def test_values(music, quarters):
    found = played("⠠⠎⠕⠝⠛", "⠨⠉", music)  # under a title
    assert [length for _, length in found] == list(map(Fraction, quarters.split()))


def test_a_bar_broken_over_two_lines():
    assert played("⠼⠉⠲", "⠼⠁ ⠐⠹⠱⠐", "  ⠐⠫ ⠍") == [(60, 1), (62, 1), (64, 1), (None, 3)]


UP, ON = [60, 62, 64, 65], [67, 69, 71, 72]  # the bars ⠐⠹⠱⠫⠻ and ⠳⠪⠺⠹


@pytest.mark.parametrize(
    ("page", "numbers"),
    [
        pytest.param("⠣⠼⠉⠲ ⠐⠹⠫⠣⠅⠄⠐ ⠣⠣ ⠐⠫", [60, 64, 63], id="a key changes inside a bar"),
        pytest.param("⠼⠙⠲ ⠜⠏⠕⠉⠕ ⠍⠑⠝⠕⠜ ⠐⠹⠱⠫⠻", UP, id="a phrase"),
        pytest.param("⠼⠙⠲ ⠐⠹⠱⠐ ⠜⠗⠊⠞⠄ ⠑\n  ⠙⠊⠍⠄⠜ ⠐⠫⠻", UP, id="a phrase over two lines"),
        pytest.param("⠼⠙⠲ ⠜⠶⠍⠁⠗⠉⠄⠶⠐⠹⠱⠫⠻", UP, id="a word in brackets"),
        pytest.param("⠼⠁⠲ ⠠⠞⠥⠝⠑\n⠠⠕⠗\n⠼⠙⠲\n⠠⠁⠇⠞⠕\n⠐⠹⠱⠫⠻", UP, id="titles that add up"),
        pytest.param("⠼⠚ ⠠⠋⠇⠥⠞⠑\n⠁ ⠜⠌⠇⠣⠼⠙⠲ ⠐⠹⠱⠫⠻\n⠑ ⠐⠳⠪⠡⠺⠹", UP + ON, id="bare bar numbers"),
        pytest.param("⠼⠃⠲ ⠐⠟\n      ⠠⠞⠗⠊⠕⠲ ⠩\n⠼⠃ ⠐⠟", [65, 66], id="a heading in the middle"),
        pytest.param("⠩⠼⠃⠲ ⠐⠟⠣⠅\n      ⠼⠃⠲\n⠼⠁ ⠐⠟", [66, 65], id="a second piece, in C"),
        pytest.param("⠼⠙⠲ ⠐⠹⠱⠫⠻    ⠼⠃\n⠠⠑⠝⠙", UP, id="a page number and a last word"),
        pytest.param("⠼⠙⠲\n⠠⠹⠱⠫⠻", [96, 98, 100, 101], id="octave 7 is not a capital"),
        pytest.param("⠼⠙⠲ ⠐⠹⠱⠫⠻ ⠶⠼⠉ ⠳⠪⠺⠹", UP * 4 + ON, id="a counted repeat"),
        pytest.param("⠼⠙⠲ ⠐⠹⠱⠫⠻ ⠜⠏⠄⠶⠣⠅", UP * 2, id="a repeat before the final bar line"),
        pytest.param("⠼⠃⠲ ⠐⠹⠱ ⠨⠶ ⠏", [60, 62, 72, 74, 76], id="a repeat an octave up"),
        pytest.param("⠼⠙⠲ ⠐⠹⠠⠁⠱⠃⠄⠫⠁⠉⠇⠻⠂⠅", UP, id="two fingerings, and a change of finger"),
        pytest.param("⠼⠃⠲ ⠐⠝ ⠱⠣⠅⠄ ⠫ ⠟", UP, id="a double bar line inside a bar"),
    ],
)
def test_a_page_as_transcribers_lay_it_out(page, numbers):
    assert [midi for midi, _ in played(*page.splitlines())] == numbers


@pytest.mark.parametrize(
    ("page", "bars"),
    [
        pytest.param("⠼⠃⠲ ⠐⠝ ⠜⠏⠕⠉⠕ ⠍⠑⠝⠕ ⠐⠝ ⠝", [2], id="a phrase that is not closed"),
        pytest.param("⠼⠃⠲ ⠐⠝ ⠝\n⠞⠺⠊⠝⠅⠇⠑ ⠎⠞⠁⠗", [2], id="words, or a misread line"),
        pytest.param("⠼⠙⠲ ⠐⠽ ⠹⠱⠶", [2], id="a repeat of half a bar"),
        pytest.param("⠼⠃⠲ ⠐⠝⠬ ⠶ ⠝", [1, 2], id="a repeat of a doubtful bar"),
        pytest.param("⠩⠼⠃⠲ ⠐⠝⠣⠅⠄ ⠣ ⠐⠞⠣⠅⠄\n⠼⠉ ⠐⠞", [3], id="a change to C that cannot show"),
        pytest.param("⠼⠃⠲\n⠁ ⠨⠜⠐⠝\n  ⠸⠜⠸⠝", [1, 2], id="two hands"),
    ],
)
def test_what_could_be_read_two_ways_is_named(page, bars):
    assert sorted(decode(page.splitlines()).doubts) == bars


def test_a_repeat_leaves_out_the_last_tie_unless_it_has_its_own():
    bars = decode(["⠼⠃⠲ ⠐⠝⠈⠉ ⠶ ⠶⠼⠃⠈⠉ ⠝"]).bars
    assert [bar.events[0].tied for bar in bars] == [True, False, False, True, False]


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
