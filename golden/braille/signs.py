"""The signs of single-line braille music, as patterns over Unicode braille."""

import re

from pulsear.golden.braille.cells import BLANK

STEPS = "CDEFGAB"
DIGITS, LOWER_DIGITS = "⠚⠁⠃⠉⠙⠑⠋⠛⠓⠊", "⠴⠂⠆⠒⠲⠢⠖⠶⠦⠔"
# A sign's row gives its value: whole or 16th, half or 32nd, quarter or 64th, eighth or 128th.
NOTES = "⠽⠵⠯⠿⠷⠮⠾", "⠝⠕⠏⠟⠗⠎⠞", "⠹⠱⠫⠻⠳⠪⠺", "⠙⠑⠋⠛⠓⠊⠚"
RESTS = "⠍⠥⠧⠭"
OCTAVES = "⠈⠈", "⠈", "⠘", "⠸", "⠐", "⠨", "⠰", "⠠", "⠠⠠"
ACCIDENTALS = {"⠩⠩": 2, "⠣⠣": -2, "⠩": 1, "⠣": -1, "⠡": 0}
METERS = {"⠨⠉": (4, 4), "⠸⠉": (2, 2)}
HYPHEN = "⠐"  # the bar goes on after a break
CAPITAL = "⠠"  # in words; in music the same cell marks the seventh octave
FINAL_LINE, DOUBLE_LINE = "⠣⠅", "⠣⠅⠄"

_NOTE = f"[{''.join(NOTES)}]"
_COUNT = f"[{DIGITS[1:]}][{DIGITS}]{{0,2}}"
_OCTAVE = "|".join(sorted(OCTAVES, key=len, reverse=True))
_OCTAVE_CELLS = "⠈⠘⠸⠐⠨⠰⠠"
_CLEF = "⠜[⠌⠼⠬][⠈⠘⠸⠐⠨]?[⠇⠅]⠄?"
_FINGER = "[⠁⠃⠇⠂⠅]"

SIGNATURE = re.compile(
    f"(?:{_CLEF})?(?P<naturals>⠡+|⠼[{DIGITS}]⠡)?"
    f"(?P<key>⠩{{1,3}}|⠣{{1,3}}|⠼[{DIGITS[1:8]}][⠩⠣])?"
    f"(?P<meter>⠼(?P<beats>[{DIGITS[1:]}][{DIGITS}]?)(?P<unit>⠂⠖|⠒⠆|[⠂⠆⠲⠦])|{'|'.join(METERS)})?"
)
METRONOME = re.compile(f"(?P<note>{_NOTE})(?P<dots>⠄?)⠶⠼(?P<rate>[{DIGITS[1:]}][{DIGITS}]{{1,2}})")
BAR_NUMBER = re.compile(f"(?P<sign>⠼?)(?P<number>[{DIGITS}]{{1,4}})⠄?")
PAGE_NUMBER = re.compile(f"(?<={BLANK * 3})⠼[{DIGITS}]+$")
PLAIN_WORD = re.compile("[⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵]+[⠄⠲⠂]?")
# Several words stand between two word signs, and may run over lines. Notes cannot be mistaken for
# them, because the first note after a word sign has an octave mark.
PHRASE = re.compile(
    f"(?<![^{BLANK}\n])⠜⠠?[^⠜{_OCTAVE_CELLS}]*[^⠜{_OCTAVE_CELLS}{BLANK}\n]⠜(?![^{BLANK}\n])"
)

_SKIPPED = (  # signs that change neither pitch nor time
    _CLEF,
    "⠣⠶|⠼[⠂⠆]⠄?",  # the start of a repeated section, and its endings
    "[⠘⠰⠐⠸]?⠣⠇|⠣[⠃⠄]",  # pauses and bowing
    "[⠠⠐⠨⠸⠘⠰]?⠦",  # articulation
    "⠰⠃|⠘⠆|⠉",  # slurs
    f"(?<![{RESTS}])⠠?{_FINGER}⠄?",  # dot 6 or dot 3 stands in for one of two fingerings
    "⠠⠄|^⠄+$",  # a bracket, and a row of guide dots
)
SIGN = re.compile(
    f"(?:(?P<accidental>{'|'.join(ACCIDENTALS)})(?:⠠⠄)?)?"  # perhaps in brackets
    f"(?P<octave>{_OCTAVE})?(?P<note>{_NOTE})(?P<dots>⠄*)"
    f"|(?P<rest>[{RESTS}])(?P<rest_dots>⠄*)|⠼(?P<resting>{_COUNT})⠍"
    f"|(?P<moved>{_OCTAVE})?(?P<repeat>⠶)(?:⠼(?P<times>{_COUNT}))?"
    f"|(?P<tie>⠈⠉)|(?P<triplet>⠆)|⠸(?P<tuplet>[{LOWER_DIGITS[2:8]}])⠄"
    f"|(?P<line>⠣⠅⠄?|⠣⠆)|(?P<hand>[⠨⠸]⠜)⠄?|{'|'.join(_SKIPPED)}"
    f"|(?P<word>⠜⠶[^⠶]*⠶|⠜⠠?[^⠜⠄{_OCTAVE_CELLS}⠩⠣⠡]*⠄?)|(?P<unknown>.)"
)


def number(signs: str, digits: str = DIGITS) -> int:
    return int("".join(str(digits.index(sign)) for sign in signs))


def note(sign: str) -> tuple[int, int]:
    """Its row of values and its step above C."""
    return divmod("".join(NOTES).index(sign), len(STEPS))


def is_heading(word: str) -> bool:
    return bool(SIGNATURE.fullmatch(word) or METRONOME.fullmatch(word))
