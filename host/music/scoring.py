"""How well notes were recognised."""

from collections.abc import Sequence
from pathlib import Path

from pulsear.golden.errors import InputError
from pulsear.golden.music.notes import Note
from pulsear.host import tables

TOLERANCE = 0.05  # seconds, of an onset


def matches(true: Sequence[Note], found: Sequence[Note]) -> int:
    """The most pairs of one pitch whose starts agree. In time order, the first to fit is best."""
    unused = sorted(found)
    for note in sorted(true):
        for other in unused:
            if other.midi == note.midi and round(abs(other.start_s - note.start_s), 4) <= TOLERANCE:
                unused.remove(other)
                break
    return len(found) - len(unused)


def f_measure(true: Sequence[Note], found: Sequence[Note]) -> float:
    return 2 * matches(true, found) / max(1, len(true) + len(found))


def annotated(table: Path) -> list[tuple[Path, list[Note]]]:
    """Recordings and their notes: a table of `file` and `notes`, itself a table for each."""
    found = []
    for place, row in tables.rows(table, [("file", "notes")], {}):
        sound, listed = (tables.file_beside(table, row[name], place) for name in ("file", "notes"))
        notes = []
        for line, cells in tables.rows(listed, [("onset_s", "offset_s", "midi")], {}):
            try:
                notes.append(
                    Note(float(cells["onset_s"]), float(cells["offset_s"]), int(cells["midi"]))
                )
            except ValueError:
                raise InputError(
                    f"{line}: expected two times in seconds and a MIDI number"
                ) from None
        found.append((sound, notes))
    return found
