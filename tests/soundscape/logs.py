"""Meter logs to order."""

from datetime import datetime, timedelta

import numpy as np

from pulsear.golden.soundscape import bands
from pulsear.host.soundscape import clock
from pulsear.host.soundscape.timeline import Reading, Timeline

START = datetime(2024, 3, 19, 23, 59, 55)
NAMES = [f"{hz:g}Hz" for hz in bands.NOMINAL]
LEVELS = np.random.default_rng(0).uniform(20, 80, (12, bands.COUNT)).round(1)


def stamps(count, start=START, step=1.0):
    return [start + timedelta(seconds=n * step) for n in range(count)]


def table(levels=LEVELS, times=None, form="%Y-%m-%d,%H:%M:%S", head="Date,Time", names=NAMES):
    """`form` is a format of strftime, or a function."""
    show = form if callable(form) else lambda time: time.strftime(form)
    rows = zip(times or stamps(len(levels)), levels.tolist(), strict=True)
    lines = [",".join([head, *names]), *(",".join([show(t), *map(str, row)]) for t, row in rows)]
    return "\n".join(lines) + "\n"


def save(folder, text, name="log.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(files, **reading):
    """The clock times, the seconds from each file's start, the levels and the notes."""
    with Timeline(files, Reading(100, **reading)) as timeline:
        hours = [(block, block["time"] - file.start) for file, block in timeline.hours()]
    seconds, time_s = (np.concatenate(part) for part in zip(*hours, strict=True))
    times = [clock.moment(wall) for wall in seconds["wall"]]
    return times, time_s.tolist(), seconds["levels"], "\n".join(timeline.notes)
