"""Notes as a MIDI file."""

from collections.abc import Sequence
from pathlib import Path

import mido

from pulsear.golden.music.notes import Note
from pulsear.golden.params import require
from pulsear.host.files import PathLike, atomic, check_writable

MIDI_SUFFIXES = (".mid", ".midi")
TICKS = 1000  # a second, at MIDI's default of 120 beats a minute


def check(path: PathLike, suffixes: Sequence[str] = MIDI_SUFFIXES) -> None:
    check_writable(path)
    require(Path(path).suffix.lower() in suffixes, f"{path}: should end in {' or '.join(suffixes)}")


def write_midi(notes: Sequence[Note], path: PathLike, program: int = 0) -> None:
    # At equal times "note_off" sorts first, so a repeated note is not cut short.
    events = sorted(
        (round(time * TICKS), kind, note.midi)
        for note in notes
        for time, kind in ((note.start_s, "note_on"), (note.end_s, "note_off"))
    )
    track, now = mido.MidiTrack([mido.Message("program_change", program=program)]), 0
    for tick, kind, midi in events:
        track.append(mido.Message(kind, note=midi, velocity=80, time=tick - now))
        now = tick
    with atomic(path) as scratch:
        mido.MidiFile(type=0, ticks_per_beat=TICKS // 2, tracks=[track]).save(scratch)
