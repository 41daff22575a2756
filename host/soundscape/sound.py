"""A sound file as third-octave levels."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from pulsear.golden.params import require
from pulsear.golden.soundscape import bands
from pulsear.host import audio
from pulsear.host.soundscape import clock
from pulsear.host.soundscape.source import Source, seconds

RATES = range(2000, 768_001)
BLOCK_SAMPLES = 1 << 20
# As Song Meter, AudioMoth and most other recorders name their files: 20190522_063000.
STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_]?(\d\d)[-_]?(\d\d)[-_T$ ]?(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)(?!\d)"
)


def started(path: Path) -> int | None:
    """The clock time in a file's name."""
    try:
        return clock.wall(*map(int, found.groups())) if (found := STAMP.search(path.stem)) else None
    except ValueError:
        return None


def _whole_seconds(path: Path, rate: int) -> Iterator[NDArray[np.float32]]:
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


def read(path: Path, calibration: float) -> Source:
    """A last part of a second is left out."""
    rate, _ = audio.measure(path)
    require(rate in RATES, f"{path}: its sample rate, {rate} Hz, is not within 2 to 768 kHz")
    start, notes = started(path), []

    def blocks() -> Iterator[NDArray]:
        count = silent = 0
        for sound in _whole_seconds(path, rate):
            times = (start or 0) + count + np.arange(len(sound))
            yield seconds(times, times, bands.levels(sound, calibration))
            count, silent = count + len(sound), silent + int((~sound.any(axis=1)).sum())
        require(count, f"{path}: is shorter than one second")
        if silent:
            notes.append(f"{silent:,} s are digital silence")

    return Source(str(path), bands.carried_at(rate), True, start is not None, blocks(), notes)


def excerpt(path: str, start_s: int, length_s: int) -> tuple[NDArray[np.float32], int]:
    """The loudest channel of part of a file, and its sample rate."""
    with soundfile.SoundFile(path) as file:
        file.seek(start_s * file.samplerate)
        sound = file.read(length_s * file.samplerate, "float32", always_2d=True)
        return sound[:, np.square(sound).sum(axis=0).argmax()], file.samplerate
