"""Random melodies in braille, written by music21, to test the reader against another's writing."""

from fractions import Fraction

import numpy as np
from music21 import key, meter, note, stream
from music21.braille import translate
from numpy.random import Generator

from pulsear.golden.braille.melody import Melody

Played = list[tuple[int | None, Fraction]]  # MIDI number or None for a rest, and quarter notes
SIMPLE: list[list[float]] = [
    [1],
    [1],
    [0.5, 0.5],
    [0.75, 0.25],
    [0.25] * 4,
    [0.5, 0.25, 0.25],
    [2],
    [1.5, 0.5],
    [3],
    [4],
]
COMPOUND: list[list[float]] = [[1.5], [0.5] * 3, [1, 0.5], [0.75, 0.25, 0.5], [0.25] * 6, [3]]
METERS = {
    "2/4": SIMPLE,
    "3/4": SIMPLE,
    "4/4": SIMPLE,
    "2/2": SIMPLE,
    "6/8": COMPOUND,
    "3/8": COMPOUND,
}


def compose(rng: Generator, bars: int = 12) -> stream.Part:
    """Steps and leaps in any key, with rests, dotted notes and accidentals."""
    name, signature = rng.choice(list(METERS)), key.KeySignature(int(rng.integers(-6, 7)))
    time, degree = meter.TimeSignature(name), int(rng.integers(22, 40))
    part = stream.Part([signature, time])
    for _ in range(bars):
        left = time.barDuration.quarterLength
        while left:
            figures = [figure for figure in METERS[name] if sum(figure) <= left]
            for quarters in figures[rng.integers(len(figures))]:
                left -= quarters
                degree = int(np.clip(degree + round(rng.laplace(0, 2)), 15, 48))
                element = note.Note(quarterLength=quarters)
                element.pitch.diatonicNoteNum = degree
                element.pitch.accidental = signature.accidentalByStep(element.step)
                if rng.random() < 0.12:
                    element.pitch.accidental = int(rng.integers(-1, 2))
                part.append(note.Rest(quarterLength=quarters) if rng.random() < 0.08 else element)
    return part.makeNotation(cautionaryNotImmediateRepeat=False)


def in_braille(part: stream.Part, columns: int = 32) -> list[str]:
    return translate.partToBraille(part, maxLineLength=columns).splitlines()


def written(part: stream.Part) -> Played:
    elements = part.flatten().notesAndRests
    return [(e.pitches[0].midi if e.isNote else None, Fraction(e.quarterLength)) for e in elements]


def decoded(melody: Melody) -> Played:
    return [(event.midi, event.quarters) for bar in melody.bars for event in bar.events]
