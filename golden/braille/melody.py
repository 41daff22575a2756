"""A decoded piece: bars of notes and rests, and which of the bars may be wrong."""

from dataclasses import dataclass, field
from fractions import Fraction

from pulsear.golden.braille.signs import STEPS

SEMITONES = 0, 2, 4, 5, 7, 9, 11
Meter = tuple[int, int] | None  # a time signature's two numbers, if there is one


def bar_length(meter: Meter) -> Fraction:
    """In quarter notes; four without a time signature."""
    beats, unit = meter or (4, 4)
    return Fraction(4 * beats, unit)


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
    key: int  # at its start: sharps, or minus the flats
    meter: Meter
    events: list[Event]
    line: str = ""  # the sign of the bar line that ends it, if that is not a plain one

    @property
    def missing(self) -> Fraction:
        """The quarter notes by which it is short."""
        return bar_length(self.meter) - sum(event.quarters for event in self.events)


@dataclass
class Melody:
    bars: list[Bar] = field(default_factory=list)
    tempo: float | None = None  # quarters a minute
    doubts: dict[int, str] = field(default_factory=dict)  # by the bar's number, from 1
