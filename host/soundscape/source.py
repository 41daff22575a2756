"""What a sound file and a meter log have in common: third-octave levels, a second at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.soundscape import bands

# `wall` is what the local clock read as the second began, in seconds since 1970. `time` is the same
# but does not follow daylight saving.
SECOND = np.dtype([("wall", np.int64), ("time", np.int64), ("levels", np.float32, bands.COUNT)])


class Source(NamedTuple):
    name: str
    bands: range
    audio: bool
    dated: bool  # if not, only differences of its times mean anything
    blocks: Iterator[NDArray]  # of SECOND
    notes: list[str]  # for the user; complete once the blocks have been read


def seconds(wall: NDArray, time: NDArray, levels: NDArray) -> NDArray:
    block = np.empty(len(levels), SECOND)
    block["wall"], block["time"], block["levels"] = wall, time, levels
    return block
