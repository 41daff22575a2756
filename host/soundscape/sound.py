"""A sound file as third-octave levels."""

import re
from collections.abc import Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.params import require
from pulsear.golden.soundscape import bands
from pulsear.host import audio
from pulsear.host.soundscape import clock
from pulsear.host.soundscape.source import Source, seconds

RATES = range(2000, 768_001)
BLOCK_SAMPLES = 1 << 20
# As Song Meter, AudioMoth and most other recorders name their files: 20190522_063000. Some put
# milliseconds after it.
STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_]?(\d\d)[-_]?(\d\d)[-_T$ ]?(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)"
    r"(?:\d{3})?(?!\d)"
)
# A SoundTrap's serial number, and the time with a year of two digits: 1234.190522063000.
SHORT_STAMP = re.compile(r"\d+\." + 6 * r"(\d\d)")
# An early AudioMoth's seconds since 1970, in hexadecimal: 5CE4EC68. These span 2016 to 2038.
HEX_STAMP = re.compile(r"(5[7-9A-F]|[67][\dA-F])[\dA-F]{6}\.WAV")


def started(path: Path, zone: ZoneInfo | None = None) -> int | None:
    """The clock time in a file's name. Only a hexadecimal one is surely UTC, and put in `zone`."""
    try:
        if found := SHORT_STAMP.fullmatch(path.stem):
            year, *rest = map(int, found.groups())
            return clock.wall(2000 + year, *rest)
        if found := STAMP.search(path.stem):
            return clock.wall(*map(int, found.groups()))
    except ValueError:
        return None
    if not HEX_STAMP.fullmatch(path.name):
        return None
    with path.open("rb") as file:  # a name of digits alone may be just a number
        sure = not path.stem.isdigit() or b"AudioMoth" in file.read(512)
    return int(clock.local(int(path.stem, 16), zone or ZoneInfo("UTC"))[0]) if sure else None


def _whole_seconds(path: str, rate: int) -> Iterator[NDArray[np.float32]]:
    held, count = [], 0
    for block in audio.stream(path, rate):
        held.append(block)
        count += len(block)
        if count >= max(rate, BLOCK_SAMPLES):
            sound, whole = np.concatenate(held), count - count % rate
            yield sound[:whole].reshape(-1, rate)
            held, count = [sound[whole:]], count - whole
    if count >= rate:
        yield np.concatenate(held)[: count - count % rate].reshape(-1, rate)


def read(path: Path, calibration: float, channel: int | None, zone: ZoneInfo | None) -> Source:
    """A last part of a second is left out."""
    rate = audio.rate_of(path)
    require(rate in RATES, f"{path}: its sample rate, {rate} Hz, is not within 2 to 768 kHz")
    start, notes = started(path, zone), []
    name = audio.on_channel(str(path), channel)  # so that an excerpt is of the same channel

    def blocks() -> Iterator[NDArray]:
        count = silent = 0
        for sound in _whole_seconds(name, rate):
            times = (start or 0) + count + np.arange(len(sound))
            yield seconds(times, times, bands.levels(sound, calibration))
            count, silent = count + len(sound), silent + int((~sound.any(axis=1)).sum())
        require(count, f"{path}: is shorter than one second")
        if silent:
            notes.append(f"{silent:,} s are digital silence")

    return Source(name, bands.carried_at(rate), True, start is not None, blocks(), notes)
