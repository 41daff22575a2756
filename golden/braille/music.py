"""Lines of single-line braille music as bars of notes and rests."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from pulsear.golden.braille import signs, values
from pulsear.golden.braille.cells import BLANK
from pulsear.golden.braille.signs import STEPS
from pulsear.golden.braille.values import Written

SHARPS = "FCGDAEB"
SEMITONES = 0, 2, 4, 5, 7, 9, 11


@dataclass(frozen=True)
class Event:
    quarters: Fraction
    degree: int | None = None  # white keys above C0; None is a rest
    alter: int = 0
    tied: bool = False  # to the next

    @property
    def midi(self) -> int | None:
        if self.degree is None:
            return None
        octave, step = divmod(self.degree, len(STEPS))
        return 12 * (octave + 1) + SEMITONES[step] + self.alter


@dataclass
class Bar:
    key: int  # sharps, or minus the flats
    meter: tuple[int, int] | None
    events: list[Event]

    @property
    def quarters(self) -> Fraction:
        """As its time signature has it; four without one."""
        beats, unit = self.meter or (4, 4)
        return Fraction(4 * beats, unit)

    @property
    def missing(self) -> Fraction:
        return self.quarters - sum(event.quarters for event in self.events)


@dataclass
class Melody:
    bars: list[Bar] = field(default_factory=list)
    tempo: float | None = None  # quarters a minute
    doubts: dict[int, str] = field(default_factory=dict)  # by the bar's number, from 1


class _Decoder:
    """Holds what carries from sign to sign: the key, the time and the last note."""

    def __init__(self) -> None:
        self.melody, self.key, self.pickup = Melody(), 0, False
        self.meter: tuple[int, int] | None = None
        self.last: Event | None = None  # the last note
        self.begun = ""  # a bar that a hyphen has broken

    def doubt(self, reason: str) -> None:
        self.melody.doubts.setdefault(len(self.melody.bars) + 1, reason)

    def add(self, events: list[Event]) -> None:
        self.melody.bars.append(Bar(self.key, self.meter, events))
        self.pickup = False

    def heading(self, word: str) -> bool:
        """Take a signature or a metronome mark, if that is what the word is."""
        if found := signs.METRONOME.fullmatch(word):
            beat = Written(signs.note(found["note"])[0], len(found["dots"]), False, False)
            self.melody.tempo = float(signs.number(found["rate"]) * values.length(beat))
        elif found := signs.SIGNATURE.fullmatch(word):
            if key := found["key"]:
                count = signs.number(key[1]) if key[0] == "⠼" else len(key)
                self.key = count * signs.ACCIDENTALS[key[-1]]
            elif found["naturals"]:
                self.key = 0
            if found["beats"]:
                unit = signs.number(found["unit"], signs.LOWER_DIGITS)
                self.meter = signs.number(found["beats"]), unit
            elif found["meter"]:
                self.meter = signs.METERS[found["meter"]]
        return bool(found)

    def word(self, word: str) -> None:
        if self.heading(word):
            return
        if found := signs.RESTING_BARS.fullmatch(word):
            for _ in range(len(found["rests"] or "") or signs.number(found["number"])):
                self.bar(signs.RESTS[0])
        elif word == signs.REPEAT and self.melody.bars:
            self.add(list(self.melody.bars[-1].events))
        elif word.endswith(signs.HYPHEN):
            self.begun += word[:-1] + BLANK
        else:
            self.bar(self.begun + word)
            self.begun = ""

    def pitch(self, found: re.Match[str], altered: dict[int, int]) -> Event:
        step = signs.note(found["note"])[1]
        if found["octave"]:
            degree = signs.OCTAVES.index(found["octave"]) * len(STEPS) + step
        elif self.last is None or self.last.degree is None:
            self.doubt("its first note has no octave mark")
            degree = 4 * len(STEPS) + step
        else:  # a second or a third may cross into the next octave; a fourth or a fifth does not
            rise = step - self.last.degree % len(STEPS)
            degree = self.last.degree + (rise if abs(rise) <= 4 else (rise + 3) % 7 - 3)
        order = SHARPS.index(STEPS[step])
        alter = altered.get(degree, (order < self.key) - (6 - order < -self.key))
        if found["accidental"]:
            alter = altered[degree] = signs.ACCIDENTALS[found["accidental"]]
        elif self.last and self.last.tied and self.last.degree == degree:
            alter = self.last.alter
        return Event(Fraction(0), degree, alter)

    def bar(self, text: str) -> None:
        events: list[Event] = []
        written: list[Written] = []
        altered: dict[int, int] = {}
        triplet = 0  # notes still to come of one
        for found in signs.SIGN.finditer(text):
            if found["note"] or found["rest"]:
                rest = bool(found["rest"])
                row = signs.RESTS.index(found["rest"]) if rest else signs.note(found["note"])[0]
                dots = min(3, len(found["dots"] or found["rest_dots"] or ""))
                written.append(Written(row, dots, triplet > 0, rest))
                events.append(Event(Fraction(0)) if rest else self.pitch(found, altered))
                self.last, triplet = self.last if rest else events[-1], triplet - 1
            elif found["tie"] and events and events[-1].degree is not None:
                self.last = events[-1] = replace(events[-1], tied=True)
            elif found["triplet"]:
                triplet = 3
            elif found["unknown"] and found["unknown"] != BLANK:
                self.doubt(f"the sign {found['unknown']} is not one of single-line music")
        if not events:
            return
        whole = Bar(self.key, self.meter, []).quarters
        lengths = values.resolve(written, whole, self.pickup)
        if written == [Written(values.WHOLE, 0, False, True)]:
            lengths = [whole]  # a whole rest fills any bar
        self.add([replace(e, quarters=q) for e, q in zip(events, lengths, strict=True)])


def _first_of_music(lines: Sequence[list[str]]) -> int:
    """The line after any title and heading: it starts with a bar number, or with an octave mark."""
    for n, words in enumerate(lines):
        opens = words[1:] and signs.BAR_NUMBER.fullmatch(words[0])
        if opens or (n and signs.SIGNATURE.fullmatch(lines[n - 1][-1])):
            return n
    return 0


def decode(text: Sequence[str]) -> Melody:
    decoder = _Decoder()
    lines = [words for line in text if (words := line.replace(BLANK, " ").split())]
    first = _first_of_music(lines)
    for word in (word for words in lines[:first] for word in words):
        decoder.heading(word)
    for words in lines[first:]:
        if found := signs.BAR_NUMBER.fullmatch(words[0]):
            decoder.pickup = not decoder.melody.bars and signs.number(found["number"]) == 0
        for word in words[bool(found) :]:
            decoder.word(word)
    decoder.bar(decoder.begun)
    melody = decoder.melody
    usual = Counter(bar.missing for bar in melody.bars)
    for number, bar in enumerate(melody.bars, 1):
        at_an_end = number in (1, len(melody.bars))
        if bar.meter and (bar.missing < 0 or (bar.missing and not at_an_end)):
            melody.doubts.setdefault(number, "its notes do not add up to the time signature")
        elif not bar.meter and 2 * usual[bar.missing] < len(melody.bars):
            melody.doubts.setdefault(number, "it has no time signature, and an unusual length")
    return melody
