"""A decoded melody as MIDI or MusicXML, by way of music21."""

from pathlib import Path

from music21 import key, metadata, meter, note, pitch, stream, tempo, tie

from pulsear.golden.braille.melody import Event, Melody
from pulsear.golden.braille.signs import STEPS
from pulsear.host.files import PathLike, atomic
from pulsear.host.music.scores import MIDI_SUFFIXES

TIES = {(False, True): "start", (True, True): "continue", (True, False): "stop"}


def _element(event: Event, held: bool) -> note.GeneralNote:
    if event.degree is None:
        return note.Rest(quarterLength=event.quarters)
    octave, step = divmod(event.degree, len(STEPS))
    sound = pitch.Pitch(STEPS[step], octave=octave, accidental=event.alter or None)
    element = note.Note(sound, quarterLength=event.quarters)
    if held or event.tied:
        element.tie = tie.Tie(TIES[held, event.tied])
    return element


def as_part(melody: Melody) -> stream.Part:
    part, before, held = stream.Part(), None, False
    for number, bar in enumerate(melody.bars, 1):
        measure = stream.Measure(number=number)
        if before is None and melody.tempo:
            measure.append(tempo.MetronomeMark(number=melody.tempo))
        if before is None or bar.key != before.key:
            measure.append(key.KeySignature(bar.key))
        if bar.meter and (before is None or bar.meter != before.meter):
            measure.append(meter.TimeSignature("{}/{}".format(*bar.meter)))
        for event in bar.events:
            measure.append(_element(event, held))
            held = event.tied
        if bar.missing > 0:  # or the writer would fill it with rests
            setattr(measure, "paddingRight" if before else "paddingLeft", bar.missing)
        part.append(measure)
        before = bar
    return part


def write(melody: Melody, path: PathLike) -> None:
    score = stream.Score([as_part(melody)])
    score.metadata = metadata.Metadata(title=Path(path).stem, composer="")
    kind = "midi" if Path(path).suffix.lower() in MIDI_SUFFIXES else "musicxml"
    with atomic(path) as scratch:
        score.write(kind, scratch)
