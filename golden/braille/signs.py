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
HYPHEN, REPEAT = "⠐", "⠶"  # the bar goes on after a break; the bar before, again

_NUMBER, _NOTE = f"[{DIGITS}]+", f"[{''.join(NOTES)}]"
_OCTAVE = "|".join(sorted(OCTAVES, key=len, reverse=True))

SIGNATURE = re.compile(
    f"(?P<naturals>⠡+|⠼[{DIGITS}]⠡)?"
    f"(?P<key>⠩{{1,3}}|⠣{{1,3}}|⠼[{DIGITS[1:8]}][⠩⠣])?"
    f"(?P<meter>⠼(?P<beats>[{DIGITS[1:]}][{DIGITS}]?)(?P<unit>⠂⠖|⠒⠆|[⠂⠆⠲⠦])|{'|'.join(METERS)})?"
)
METRONOME = re.compile(f"(?P<note>{_NOTE})(?P<dots>⠄?)⠶⠼(?P<rate>[{DIGITS[1:]}][{DIGITS}]{{1,2}})")
BAR_NUMBER = re.compile(f"⠼(?P<number>{_NUMBER})⠄?")
RESTING_BARS = re.compile(f"(?:⠼(?P<number>[{DIGITS}]{{1,3}})⠍|(?P<rests>⠍⠍⠍?))(?:⠣⠅⠄?)?")

# Signs that change neither pitch nor time: bar lines, clefs, words, articulation, slurs, fingering.
_SKIPPED = f"⠣⠅⠄?|⠣[⠶⠆⠇]|⠼[⠂⠆]⠄?|⠜[⠌⠼⠬]⠇⠄?|[⠠⠐⠨⠸⠘⠰]?⠦|⠰⠃|⠘⠆|⠉|[⠁⠃⠇⠂⠅]|⠜[^⠜⠄⠈⠘⠸⠐⠨⠰⠠⠩⠣⠡{BLANK}]*⠄?"
SIGN = re.compile(
    f"(?P<accidental>{'|'.join(ACCIDENTALS)})?(?P<octave>{_OCTAVE})?(?P<note>{_NOTE})(?P<dots>⠄*)"
    f"|(?P<rest>[{RESTS}])(?P<rest_dots>⠄*)"
    f"|(?P<tie>⠈⠉)|(?P<triplet>⠆|⠸⠒⠄)|{_SKIPPED}|(?P<unknown>.)"
)


def number(signs: str, digits: str = DIGITS) -> int:
    return int("".join(str(digits.index(sign)) for sign in signs))


def note(sign: str) -> tuple[int, int]:
    """Its row of values and its step above C."""
    return divmod("".join(NOTES).index(sign), len(STEPS))
