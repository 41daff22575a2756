"""What a person wants to know from a stream of frames."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach.events import LAST
from pulsear.golden.device import frames
from pulsear.golden.device.frames import Frame, Status
from pulsear.host.audio import FULL_SCALE
from pulsear.host.device.connection import faults

log = logging.getLogger(__name__)

FRAME_S = frames.SAMPLES / frames.SAMPLE_RATE
READING = 128  # frames between readings
FLOOR_DBFS = -120.0
Record = dict[str, Any]
Heard = Iterable[tuple[int, Frame]]  # each with the number of frames lost before it


def level_dbfs(samples: NDArray[np.int16]) -> float:
    """RMS without DC, against a full-scale sine, as microphone data sheets give it."""
    rms = samples.std() * math.sqrt(2) / FULL_SCALE
    return round(20 * math.log10(max(rms, 10 ** (FLOOR_DBFS / 20))), 1)


def timed(heard: Heard, seconds: float | None) -> Iterator[tuple[float, int, Frame]]:
    """Each frame with the time of its start, by the device's clock, until `seconds` have passed."""
    count = 0
    for lost, frame in heard:
        count += lost
        yield round(count * FRAME_S, 4), lost, frame
        count += 1
        if seconds is not None and count * FRAME_S >= seconds:
            return


class Health:
    """Turns the status of each frame into a record for each change."""

    def __init__(self) -> None:
        self.faults: list[str] = []

    def __call__(self, time_s: float, lost: int, frame: Frame) -> Iterator[Record]:
        if lost:
            gap = round(lost * FRAME_S, 4)
            yield {"kind": "dropout", "time_s": round(time_s - gap, 4), "seconds": gap}
        now = faults(frame)
        if Status.AUDIO not in frame.status:
            now.append("the device stopped sending sound while the host was away")
        for kind, these, those in ("fault", now, self.faults), ("cleared", self.faults, now):
            yield from (
                {"kind": kind, "time_s": time_s, "fault": f} for f in these if f not in those
            )
        self.faults = now


def watch(
    heard: Heard, classes: Mapping[bytes, Sequence[tuple[str, str]]], seconds: float | None
) -> Iterator[Record]:
    """Readings, the starts and ends of events, faults and dropouts.

    `classes` names the classes of each known model, by its checksum.
    """
    health, firings, sound = Health(), Counter[int](), []
    present, event, model = 0, dict[str, Any](), None
    for time_s, lost, frame in timed(heard, seconds):
        yield from health(time_s, lost, frame)
        ready = Status.READY in frame.status
        if ready and frame.checksum != model:
            model = frame.checksum
            if model not in classes:
                log.warning("The device holds another model: give it with --model for class names")
        for value in frame.output.tolist() if ready else [LAST]:
            if value < LAST:
                firings[value] += 1
            elif value - LAST != present:
                if present:
                    yield {"kind": "end", "time_s": time_s, **event}
                present, event = value - LAST, {}
                if present:
                    names = dict(enumerate(classes.get(frame.checksum, ()), 1))
                    source, motion = names.get(present, (f"class {present}", "unknown"))
                    event = {"source": source, "motion": motion}
                    yield {"kind": "start", "time_s": time_s, **event}
        sound.append(frame.samples)
        if len(sound) == READING:
            yield {
                "kind": "reading",
                "time_s": time_s,
                "level_dbfs": level_dbfs(np.concatenate(sound)),
                "firings": {str(neuron): firings[neuron] for neuron in sorted(firings)},
                "faults": health.faults,
                **event,
            }
            firings, sound = Counter(), []
