"""Many files as one run of seconds, in order of time, with overlaps and gaps accounted for.

Levels wait in a spool, so memory does not grow with the input.
"""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.golden.soundscape import bands
from pulsear.golden.soundscape.features import FeatureParams, Features
from pulsear.host import audio, folders
from pulsear.host.batch import Files, OnError, each_file, paths
from pulsear.host.files import PathLike
from pulsear.host.soundscape import clock, meter, sound
from pulsear.host.soundscape.dates import Calendar
from pulsear.host.soundscape.header import NoTable
from pulsear.host.soundscape.source import SECOND, Source
from pulsear.host.soundscape.spool import Piece, Spool
from pulsear.host.soundscape.tally import Tally

log = logging.getLogger(__name__)

MOST_NOTES = 40
NEITHER = "neither a third-octave log, nor named like sound, such as .wav, .flac, .mp3 or .m4a"


class Reading(NamedTuple):
    """What the user can say about the inputs."""

    calibration: float  # the sound level of audio whose RMS is full scale
    weighting: str | None = None  # of the bands in logs
    dates: str | None = None  # the order of day, month and year in logs
    channel: int | None = None  # of sound files, counting from 1
    timezone: str | None = None  # of the place, such as Europe/Paris


class Block(NamedTuple):
    """Up to an hour of one file."""

    source: Source
    time_s: NDArray[np.int64]  # from the file's first second
    wall: NDArray[np.int64]
    levels: NDArray[np.float32]
    follows: NDArray[np.bool_]  # whether each second comes straight after the one before
    features: NDArray[np.int16]


@dataclass
class Spooled:
    source: Source
    hours: dict[int, list[Piece]] = field(default_factory=lambda: defaultdict(list))
    start: int = 1 << 62


def _is_log(path: Path) -> bool:
    return path.suffix.lower() not in audio.SUFFIXES


def _expand(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    found, rest = folders.find(place, audio.SUFFIXES | meter.SUFFIXES)
    folders.mention(place, rest, "hidden, or not named like sound or a log")
    require(found, f"{place}: holds no sound files or logs")
    return found


class Timeline:
    """Reads every file at once, so that a bad one is met before any result is given.

    Attributes:
        seconds: how many there are, without repeats.
        bands: those that every file has.
        gain: decibels to add to every level.
        notes: what was found and done, for the user.
    """

    def __init__(
        self, files: Files, reading: Reading, on_error: OnError = None, quiet: bool = False
    ) -> None:
        require(reading.weighting in (None, "A", "C", "Z"), "the weighting is A, C or Z")
        zone = None if reading.timezone is None else clock.zone_named(reading.timezone)
        named = {Path(path): audio.channel_of(path) or reading.channel for path in paths(files)}
        channels = {path: n for place, n in named.items() for path in _expand(place)}
        found = {os.path.realpath(path): path for path in channels}
        calendar = Calendar(list(filter(_is_log, found.values())), reading.dates)
        self.gain = 0
        self._spool, self._notes = Spool(), defaultdict[str, list[str]](list)

        def spool(file: PathLike) -> Spooled | None:
            path = Path(file)
            require(path.is_file(), f"{path}: there is no such file or folder")
            if not _is_log(path):
                return self._spooled(sound.read(path, reading.calibration, channels[path], zone))
            try:
                return self._spooled(meter.read(path, calendar, reading.weighting, zone))
            except NoTable:
                require(path.suffix.lower() in meter.SUFFIXES, f"{path}: {NEITHER}")
                if path in named:
                    raise
                self._notes["not a third-octave log, and passed over"].append(str(path))
                return None

        try:
            errors: list[InputError] = []
            self.files = list(filter(None, each_file(spool, list(found.values()), errors.append)))
            if not self.files and not errors:
                errors.append(InputError("there are no sound files or third-octave logs to read"))
            for error in errors:
                if not on_error or (not self.files and error is errors[-1]):
                    raise error
                on_error(error)
            self.files.sort(key=lambda file: (0, file.start) if file.source.dated else (1, 0))
            self.bands = bands.shared([file.source.bands for file in self.files])
            self.seconds = self._settle()
        except BaseException:
            self.close()
            raise
        lines = [
            f"{names[0]}{f' and {len(names) - 1} more' * (len(names) > 1)}: {note}"
            for note, names in self._notes.items()
        ]
        more = len(lines) - MOST_NOTES
        self.notes = lines[:MOST_NOTES] + [f"and {more:,} more notes"] * (more > 0)
        for line in () if quiet else self.notes:
            log.warning("%s", line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._spool.file.close()

    def _spooled(self, source: Source) -> Spooled:
        file = Spooled(source)
        for block in source.blocks:
            hours = block["time"] // clock.HOUR
            for hour in np.unique(hours).tolist():
                file.hours[hour].append(self._spool.put(block[hours == hour]))
            file.start = min(file.start, int(block["time"].min()))
        return file

    def _settle(self) -> int:
        """Put each hour in order, drop what a log repeats, and count what is left."""
        logged: dict[int, list[Piece]] = defaultdict(list)  # by hour of the wall clock
        latest = None
        for file in self.files:
            source, tally = file.source, Tally()
            comparable, settled = source.dated and not source.audio, []
            for hour in sorted(file.hours):
                block = np.concatenate([self._spool.get(piece) for piece in file.hours[hour]])
                block = block[np.argsort(block["time"], kind="stable")]
                earlier = logged[block["wall"][0] // clock.HOUR] if comparable else []
                block = tally.add(block, map(self._spool.get, earlier))
                file.hours[hour] = [self._spool.put(block)] if len(block) else []
                settled.append((earlier, file.hours[hour]))
            for earlier, pieces in settled:
                earlier += pieces
            notes = source.notes + tally.notes(source.dated)
            if source.dated:
                if latest is not None and file.start > latest + 1:
                    notes.append("starts after a gap")
                elif latest is not None and file.start <= latest and source.audio:
                    notes.append("overlaps another file; both were kept")
                latest = max(latest or 0, int(tally.last["wall"]))
            for note in notes:
                self._notes[note].append(source.name)
        return sum(n for file in self.files for pieces in file.hours.values() for _, n in pieces)

    def require_bands(self, span: range) -> None:
        for file in self.files:
            has = file.source.bands
            if has.start > span.start or has.stop < span.stop:
                raise InputError(
                    f"{file.source.name}: bands are missing: it has {bands.named(has)} and the map"
                    f" needs {bands.named(span)}; train a map with such a file among its inputs"
                )

    def hours(self) -> Iterable[tuple[Spooled, NDArray]]:
        for file in self.files:
            for hour in sorted(file.hours):
                yield from ((file, self._spool.get(piece)) for piece in file.hours[hour])

    def blocks(self, params: FeatureParams, span: range) -> Iterator[Block]:
        """With the features of the bands in `span`. They start afresh after each gap."""
        features, last_file, last = Features(params), None, np.zeros((), SECOND)
        for file, block in self.hours():
            follows = np.diff(block["time"], prepend=last["time"]) == 1
            if file is not last_file:
                dated = bool(last_file and last_file.source.dated and file.source.dated)
                follows[0] = dated and block["wall"][0] == last["wall"] + 1
            last_file, last, parts = file, block[-1], []
            starts = np.flatnonzero(~follows[1:]) + 1
            levels = block["levels"] + self.gain
            runs = np.split(bands.limited(levels, span), starts)
            for start, run in zip([0, *starts], runs, strict=True):
                if not follows[start]:
                    features.restart()
                parts.append(features(run))
            measured = bands.limited(levels, file.source.bands)
            time_s = block["time"] - file.start
            yield Block(
                file.source, time_s, block["wall"], measured, follows, np.concatenate(parts)
            )
