"""Labelled clips of speech, music and other sounds, and single notes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pulsear.golden.music.kind import KINDS
from pulsear.golden.music.pitch import HIGHEST, LOWEST
from pulsear.golden.params import require
from pulsear.host import audio, tables
from pulsear.host.batch import Files, paths

HEADINGS = {**tables.FILE_HEADINGS, "kind": "label", "class": "label", "note": "midi"}
STREET_SOURCES = (
    "siren",
    "vehicle",
    "horn",
    "other",
)  # in the column `source` of a detector's labels


class Clip(NamedTuple):
    path: Path
    label: str  # one of KINDS


class Single(NamedTuple):
    path: Path
    midi: int
    instrument: str


def _from_table(path: Path) -> Iterator[Clip | Single]:
    for place, row in tables.rows(path, [("file", "label"), ("file", "midi")], HEADINGS):
        file = tables.file_beside(path, row["file"], place)
        if row.get("midi") or "label" not in row:
            whole = re.fullmatch(r"\+?(\d{1,3})([.,]0*)?", row["midi"])
            midi = int(whole[1]) if whole else 0
            require(
                LOWEST <= midi <= HIGHEST,
                f"{place}: {row['midi']!r} is not a MIDI number from {LOWEST} to {HIGHEST}",
            )
            yield Single(file, midi, row.get("instrument", "").lower())
        else:
            label = row["label"].lower()
            if row.get("source", "").lower() in STREET_SOURCES:  # with finer kinds, such as rain
                label = next((kind for kind in KINDS if kind in label), "other")
            require(
                label in KINDS,
                f"{place}: the label is speech, music or other, not {row['label']!r}",
            )
            yield Clip(file, label)


def _from_folder(folder: Path) -> Iterator[Clip]:
    for inner in sorted(folder.iterdir()):
        if inner.name.lower() in KINDS:
            yield from (Clip(file, inner.name.lower()) for file in audio.files_in(inner))


def read(labels: Files) -> tuple[list[Clip], list[Single]]:
    """From tables, and from folders that have the subfolders speech, music and other."""
    found: list[Clip | Single] = []
    for path in map(Path, paths(labels)):
        more = list(_from_folder(path) if path.is_dir() else _from_table(path))
        require(more, f"{path}: holds no labelled sound")
        found += more
    return [c for c in found if isinstance(c, Clip)], [s for s in found if isinstance(s, Single)]
