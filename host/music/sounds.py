"""Whole sound files, for the analyses that look both ways in time."""

import soxr

from pulsear.golden.music import paper
from pulsear.golden.music.frames import RATE
from pulsear.golden.params import require
from pulsear.host import audio
from pulsear.host.audio import Sound
from pulsear.host.files import PathLike

MOST_MINUTES = 60


def read(path: PathLike) -> Sound:
    most, name = MOST_MINUTES * 60 * RATE, audio.name_of(path)
    sound = audio.read(path, RATE, most + 1)
    require(len(sound), f"{name}: holds no sound")
    require(len(sound) <= most, f"{name}: longer than {MOST_MINUTES} minutes; cut it into parts")
    return sound


def at_papers_rate(sound: Sound) -> Sound:
    return soxr.resample(sound, RATE, paper.RATE)
