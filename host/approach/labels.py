"""Labelled sound, from a CSV, from class folders, or from recordings with Audacity labels."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, cast, get_args

from pulsear.golden.approach.model import Motion
from pulsear.golden.params import require
from pulsear.host import audio, tables
from pulsear.host.batch import Files, paths

OTHER = "other"  # the source of sound that should raise no event
SIREN, VEHICLE = "siren", "vehicle"  # the sources that scenes can be generated for
MOTIONS: tuple[Motion, ...] = get_args(Motion)
HEADINGS = {"filename": "file", "path": "file", "label": "source", "class": "source"}
PASS_SECONDS = 4.0  # on each side of a point label
SHORTEST_SECONDS = 0.1  # a shorter gap between labels is no clip


class Clip(NamedTuple):
    """A file, or part of one, that holds one source. Times are from the start of the file."""

    path: Path
    source: str
    group: str  # clips of one group are never split between training and validation
    kind: str = ""
    motion: Motion | None = None
    closest_s: float | None = None
    start_s: float = 0.0
    end_s: float = math.inf


def _name(text: str) -> str:
    return " ".join(text.lower().split())


def _label(text: str, place: str) -> tuple[str, Motion | None]:
    """A source, and the motion if the last word is one."""
    source, motion = _name(text), None
    if found := re.fullmatch(rf"(.*?)[\s_:/,-]+({'|'.join(MOTIONS)})", source):
        source, motion = found[1], cast(Motion, found[2])
    require(source and source not in MOTIONS, f"{place}: the label names no source")
    require(source.isprintable() and len(source) <= 64, f"{place}: not a usable name for a source")
    return (OTHER, None) if source in (OTHER, "background", "none") else (source, motion)


def _seconds(text: str, place: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    require(0 <= value < math.inf, f"{place}: {text!r} is not a time in seconds, such as 2.5")
    return value


def _from_csv(path: Path) -> Iterator[Clip]:
    for place, row in tables.rows(path, [("file", "source")], HEADINGS):
        file = tables.file_beside(path, row["file"], place)
        source, motion = _label(row["source"], place)
        if given := _name(row.get("motion", "")):
            require(given in MOTIONS, f"{place}: the motion is one of {', '.join(MOTIONS)}")
            motion = cast(Motion, given)
        closest = row.get("closest_s") or row.get("closest")
        yield Clip(
            file,
            source,
            _name(row.get("group", "")) or str(file),
            _name(row.get("kind", "")),
            motion,
            _seconds(closest, place) if closest and source != OTHER else None,
        )


def _from_audacity(sound: Path, track: Path) -> Iterator[Clip]:
    """A region holds its source, a point is a pass at its closest, and the rest is `other`."""
    clips, rest = [], Clip(sound, OTHER, str(sound))
    for line, text in enumerate(tables.text(track).splitlines(), 1):
        if not text.strip() or text.startswith("\\"):  # a spectral selection's frequencies
            continue
        place, cells = f"{track}, line {line}", text.split(maxsplit=2)
        require(len(cells) == 3, f"{place}: expected a start, an end and a label")
        start, end = (_seconds(cell, place) for cell in cells[:2])
        require(start <= end, f"{place}: the label ends before it starts")
        source, motion = _label(cells[2], place)
        clip = rest._replace(source=source, motion=motion, start_s=start, end_s=end)
        if start == end:
            around = max(0.0, start - PASS_SECONDS), start + PASS_SECONDS
            clip = clip._replace(motion=None, closest_s=start, start_s=around[0], end_s=around[1])
        if source != OTHER:
            clips.append(clip)
    for clip in sorted(clips, key=lambda clip: clip.start_s):
        if clip.start_s > rest.start_s:
            yield rest._replace(end_s=clip.start_s)
        yield clip
        rest = rest._replace(start_s=max(rest.start_s, clip.end_s))
    yield rest


def _from_folder(folder: Path) -> Iterator[Clip]:
    for sound in audio.files_in(folder):
        parts = sound.relative_to(folder).parts[:-1] or (folder.resolve().name,)
        if (track := sound.with_suffix(".txt")).exists():
            yield from _from_audacity(sound, track)
        else:
            source, motion = _label("/".join(parts[:2]), str(sound))
            if motion is None:
                source, motion = _label(parts[0], str(sound))
            yield Clip(sound, source, str(sound), _name("/".join(parts[1:])), motion)


def _clips(path: Path) -> Iterator[Clip]:
    require(path.exists(), f"{path}: there is no such file or folder")
    if path.is_dir():
        return _from_folder(path)
    if path.suffix.lower() in audio.SUFFIXES:
        track = path.with_suffix(".txt")
        require(track.exists(), f"{path}: its Audacity labels should be beside it, in {track.name}")
        return _from_audacity(path, track)
    if path.suffix.lower() == ".txt":
        for sound in sorted(path.parent.iterdir()):
            if sound.stem == path.stem and sound.suffix.lower() in audio.SUFFIXES:
                return _from_audacity(sound, path)
    return _from_csv(path)


def _as_other(path: Path) -> Iterator[Clip]:
    if path.suffix.lower() in audio.SUFFIXES:
        return iter([Clip(path, OTHER, str(path))])
    if path.is_dir():
        return (Clip(sound, OTHER, str(sound)) for sound in audio.files_in(path))
    return (
        c._replace(source=OTHER, kind=c.kind or c.source, motion=None, closest_s=None)
        for c in _clips(path)
    )


def read(labels: Files, other: Files = (), known: Collection[str] | None = None) -> list[Clip]:
    """The clips of each path. Those of `other` should raise no event, whatever their labels."""
    clips: list[Clip] = []
    for files, reader in ((labels, _clips), (other, _as_other)):
        for path in paths(files):
            found = list(reader(Path(path)))
            require(found, f"{path}: holds no labelled sound")
            clips += found
    require(clips, "no labels were given")
    return clips


def by_file(clips: Iterable[Clip]) -> dict[Path, list[Clip]]:
    files: dict[Path, list[Clip]] = {}
    for clip in clips:
        files.setdefault(clip.path, []).append(clip)
    return files
