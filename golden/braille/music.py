"""Lines of single-line braille music as bars of notes and rests."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from pulsear.golden.braille import layout, signs, values
from pulsear.golden.braille.layout import Line
from pulsear.golden.braille.melody import Bar, Event, Melody, Meter, bar_length
from pulsear.golden.braille.signs import STEPS
from pulsear.golden.braille.values import Written
from pulsear.golden.params import require

SHARPS = "FCGDAEB"
OCTAVE = len(STEPS)
MOST_BARS = 50_000  # a few cells of counted repeats stand for a thousand
WHOLE_REST = Written(values.WHOLE, 0, rest=True)


@dataclass
class _OpenBar:
    """A bar that is being read. Its pitches are known at once, but its lengths only at its end."""

    key: int = 0
    events: list[Event] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    altered: dict[int, int] = field(default_factory=dict)  # its accidentals so far, by degree
    group: list[Fraction] = field(default_factory=list)  # a scale for each note left in a triplet
    line: str = ""


class _Decoder:
    """Holds what carries from sign to sign: the key, the time and the last note."""

    def __init__(self, meter: Meter = None) -> None:
        self.melody, self.bar, self.key, self.meter = Melody(), _OpenBar(), 0, meter
        self.last: Event | None = None  # the last note
        self.pickup = False
        self.after_word = False  # no note has come since a word sign
        self.cancels_keys = True  # until a key is changed without naturals
        self.signed_at = 0  # how many bars came before the last key signature
        self.hands: set[str] = set()

    def doubt(self, reason: str) -> None:
        self.melody.doubts.setdefault(len(self.melody.bars) + 1, reason)

    def follows(self, bar_line: str) -> bool:
        return bool(self.melody.bars) and self.melody.bars[-1].line == bar_line

    def add(self, events: list[Event], key: int, times: int = 1) -> None:
        self.melody.bars += [Bar(key, self.meter, list(events)) for _ in range(times)]
        require(len(self.melody.bars) <= MOST_BARS, f"holds more than {MOST_BARS:,} bars")
        self.pickup = False

    def heading(self, word: str) -> None:
        if found := signs.METRONOME.fullmatch(word):
            beat = Written(signs.note(found["note"])[0], len(found["dots"]))
            self.melody.tempo = float(signs.number(found["rate"]) * values.length(beat))
        elif found := signs.SIGNATURE.fullmatch(word):
            if key := found["key"]:
                count = signs.number(key[1]) if key[0] == "⠼" else len(key)
                self.change_key(count * signs.ACCIDENTALS[key[-1]], bool(found["naturals"]))
            elif found["naturals"] or (found["meter"] and self.follows(signs.FINAL_LINE)):
                self.change_key(0, True)  # a new piece does not inherit the key of the last
            if found["beats"]:
                unit = signs.number(found["unit"], signs.LOWER_DIGITS)
                self.meter = signs.number(found["beats"]), unit
            elif found["meter"]:
                self.meter = signs.METERS[found["meter"]]

    def change_key(self, key: int, cancelled: bool) -> None:
        if self.key * key < 0 and not cancelled:
            self.cancels_keys = False
        self.key, self.signed_at = key, len(self.melody.bars)
        self.bar.altered.clear()

    def pitch(self, found: re.Match[str]) -> Event:
        step = signs.note(found["note"])[1]
        if found["octave"]:
            degree = signs.OCTAVES.index(found["octave"]) * OCTAVE + step
        elif self.last is None or self.last.degree is None:
            self.doubt("its first note has no octave mark")
            degree = 4 * OCTAVE + step
        else:  # a second or a third may cross into the next octave; a fourth or a fifth does not
            rise = step - self.last.degree % OCTAVE
            degree = self.last.degree + (rise if abs(rise) <= 4 else (rise + 3) % 7 - 3)
        order = SHARPS.index(STEPS[step])
        alter = self.bar.altered.get(degree, (order < self.key) - (6 - order < -self.key))
        if found["accidental"]:
            alter = self.bar.altered[degree] = signs.ACCIDENTALS[found["accidental"]]
        elif self.last and self.last.tied and self.last.degree == degree:
            alter = self.last.alter
        return Event(Fraction(0), degree, alter)

    def note_or_rest(self, found: re.Match[str]) -> None:
        bar, rest = self.bar, bool(found["rest"])
        if not bar.events:
            bar.key = self.key
        row = signs.RESTS.index(found["rest"]) if rest else signs.note(found["note"])[0]
        dots = min(3, len(found["dots"] or found["rest_dots"] or ""))
        bar.written.append(Written(row, dots, rest, bar.group.pop() if bar.group else Fraction(1)))
        if rest:
            bar.events.append(Event(Fraction(0)))
        else:
            self.last, self.after_word = self.pitch(found), False
            bar.events.append(self.last)

    def repeat(self, found: re.Match[str]) -> None:
        """The bar before, again. An octave mark moves it, and its last tie is not repeated."""
        if self.bar.events or not self.melody.bars:
            self.doubt("only whole bars are repeated, and this repeat follows none")
            return
        *events, last = self.melody.bars[-1].events
        events.append(replace(last, tied=False))
        degrees = [event.degree for event in events if event.degree is not None]
        if found["moved"] and degrees:
            rise = OCTAVE * (signs.OCTAVES.index(found["moved"]) - degrees[0] // OCTAVE)
            events = [e if e.degree is None else replace(e, degree=e.degree + rise) for e in events]
        self.last = next((e for e in reversed(events) if e.degree is not None), self.last)
        if len(self.melody.bars) in self.melody.doubts:
            self.doubt("it repeats a doubtful bar")
        self.add(events, self.key, signs.number(found["times"] or "⠁"))

    def tie(self) -> None:
        events = self.bar.events or (self.melody.bars[-1].events if self.melody.bars else [])
        if events and events[-1].degree is not None:
            self.last = events[-1] = replace(events[-1], tied=True)

    def sign(self, found: re.Match[str]) -> None:
        if found["note"] or found["rest"]:
            self.note_or_rest(found)
        elif found["resting"]:
            self.close()
            self.add([Event(bar_length(self.meter))], self.key, signs.number(found["resting"]))
        elif found["repeat"]:
            self.repeat(found)
        elif found["tie"]:
            self.tie()
        elif found["triplet"] or found["tuplet"]:
            count = signs.number(found["tuplet"] or "⠒", signs.LOWER_DIGITS)
            self.bar.group = [values.group_scale(count)] * count
        elif found["line"]:
            self.bar.line = found["line"]
        elif found["hand"]:
            self.hands.add(found["hand"])
        elif found["word"]:
            self.after_word = True
        elif found["unknown"]:
            self.doubt(f"the sign {found['unknown']} is not one of single-line music")

    def close(self) -> None:
        bar, self.bar, whole = self.bar, _OpenBar(), bar_length(self.meter)
        if set(bar.written) == {WHOLE_REST} and len(bar.written) <= 3:
            self.add([Event(whole)], bar.key, len(bar.written))  # a whole rest fills any bar
        elif bar.events:
            lengths = zip(bar.events, values.resolve(bar.written, whole, self.pickup), strict=True)
            self.add([replace(event, quarters=length) for event, length in lengths], bar.key)
        if bar.line and self.melody.bars:
            self.melody.bars[-1].line = bar.line

    def word(self, word: str) -> None:
        if signs.is_heading(word):
            self.heading(word)
        elif self.after_word and signs.PLAIN_WORD.fullmatch(word) and word.strip(signs.RESTS + "⠄"):
            self.doubt(f"{word} was taken for a word, though no word sign closes it")
        else:
            for found in signs.SIGN.finditer(word.removesuffix(signs.HYPHEN)):
                self.sign(found)
            if not word.endswith(signs.HYPHEN):
                self.close()

    def adds_up(self, line: Line) -> bool:
        """Whether half of a line's words, or more, are full bars in the present time."""
        words, full = [word for word in line.words if not signs.is_heading(word)], 0
        for word in words:
            trial = _Decoder(self.meter)
            trial.last = Event(Fraction(0), 4 * OCTAVE)
            trial.word(word)
            bars, doubts = trial.melody.bars, trial.melody.doubts
            full += bool(bars) and not doubts and not bars[0].missing
        return 2 * full >= len(words)

    def is_music(self, line: Line) -> bool:
        if layout.opens_as_music(line.words):
            return True
        if not line.capitalised:
            return self.adds_up(line)
        # The capital sign is an octave mark too, which a tune that is already high may well need.
        first = signs.SIGN.match(line.words[0])
        if line.centred or not (first and first["note"]):
            return False
        high = self.last is not None and (self.last.degree or 0) >= 6 * OCTAVE
        return (high and not self.follows(signs.FINAL_LINE)) or self.adds_up(line)

    def line(self, line: Line) -> None:
        if not self.is_music(line):
            # Titles stand before the music or start with a capital. This may be music, misread.
            if not line.capitalised and (self.melody.bars or line.number is not None):
                self.doubt(f"the line that starts {line.words[0]} was taken for words")
            for word in line.heading:
                self.heading(word)
            return
        if line.number is not None:
            self.pickup = line.number == 0
            unsigned = self.signed_at < len(self.melody.bars) and not signs.is_heading(
                line.words[0]
            )
            if self.key and unsigned and self.follows(signs.DOUBLE_LINE) and not self.cancels_keys:
                self.doubt("keys change without naturals here, so from this bar it may be in C")
        for word in line.words:
            self.word(word)


def _may_be_short(bars: Sequence[Bar], n: int) -> bool:
    """A piece may start and end with part of a bar, and a double bar line may cut one in two."""
    if n in (0, len(bars) - 1) or signs.FINAL_LINE in (bars[n - 1].line, bars[n].line):
        return True
    halves = (bars[n - 1], bars[n]), (bars[n], bars[n + 1])
    return any(a.line and a.missing + b.missing == bar_length(a.meter) for a, b in halves)


def _doubt_lengths(melody: Melody) -> None:
    usual = Counter(bar.missing for bar in melody.bars)
    for n, bar in enumerate(melody.bars):
        if bar.meter and (bar.missing < 0 or (bar.missing and not _may_be_short(melody.bars, n))):
            melody.doubts.setdefault(n + 1, "its notes do not add up to the time signature")
        elif not bar.meter and 2 * usual[bar.missing] < len(melody.bars):
            melody.doubts.setdefault(n + 1, "it has no time signature, and an unusual length")


def decode(text: Sequence[str]) -> Melody:
    """From lines of Unicode braille."""
    decoder, lines = _Decoder(), list(layout.lines(text))
    # Whatever starts with a capital above the first signature is a title, even if it adds up.
    first_signed = next((n for n, line in enumerate(lines) if line.signed), 0)
    for n, line in enumerate(lines):
        if n >= first_signed or decoder.melody.bars or not line.capitalised:
            decoder.line(line)
    decoder.close()
    melody = decoder.melody
    if melody.bars and (late := melody.doubts.pop(len(melody.bars) + 1, None)):
        melody.doubts.setdefault(len(melody.bars), late)
    _doubt_lengths(melody)
    if len(decoder.hands) > 1:
        melody.doubts = dict.fromkeys(range(1, len(melody.bars) + 1), "it is for two hands")
    return melody
