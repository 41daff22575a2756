"""CPU time and peak memory of the commands on one day of meter logs and on ten.

    python benchmarks/soundscape_days.py

A log starts at noon and repeats the last minute of the one before. The clocks go back on day 4.
"""

import json
import os
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from pulsear.golden.soundscape import bands
from pulsear.host.soundscape import scenes

DAY, OVERLAP, DAYS = 86_400, 60, 10
ZONE = ZoneInfo("Europe/Brussels")
START = int(datetime(2024, 10, 23, 12, tzinfo=ZONE).timestamp())


def write_logs(folder: Path) -> list[Path]:
    rng, logs, lines = np.random.default_rng(0), [], list[str]()
    header = ",".join(["Date", "Time", *(f"LZeq {hz:g} Hz" for hz in bands.NOMINAL)])
    form = "{:%d/%m/%Y,%H:%M:%S}" + ",{:.1f}" * bands.COUNT
    for day in range(DAYS):
        rows = enumerate(scenes.traffic(rng, DAY).tolist(), START + day * DAY)
        lines = lines[-OVERLAP:] + [
            form.format(datetime.fromtimestamp(t, ZONE), *r) for t, r in rows
        ]
        logs.append(folder / f"{day}.csv")
        logs[-1].write_text("\n".join([header, *lines]))
    return logs


def run(folder: Path, *args: object) -> tuple[float, float]:
    """Seconds and megabytes. A small go-between starts it, as a fork inherits the parent's peak."""
    command = [str(Path(sys.executable).with_name("pulsear")), "soundscape", *map(str, args)]
    between = (
        "import resource as r, subprocess as s, sys;"
        "s.run(sys.argv[2:], stdout=open(sys.argv[1], 'w'), stderr=s.DEVNULL, check=True);"
        "u = r.getrusage(r.RUSAGE_CHILDREN); print(u.ru_utime + u.ru_stime, u.ru_maxrss / 1024)"
    )
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    words = subprocess.check_output(
        [sys.executable, "-c", between, folder / "out.json", *command], env=one_thread
    ).split()
    return float(words[0]), float(words[1])


def main(folder: Path) -> None:
    logs, model, page = write_logs(folder), folder / "map.npz", folder / "report.html"
    for name, options in (
        ("train", ["--out", model]),
        ("analyse", ["--model", model, "--report", page]),
    ):
        (one, small), (ten, large) = (run(folder, name, *logs[:n], *options) for n in (1, DAYS))
        print(f"{name}: 1 day {one:.1f} s, {small:.0f} MB; {DAYS} days {ten:.1f} s, {large:.0f} MB")
        if name == "train":
            run(folder, "analyse", *logs[2:5], "--model", model, "--format=json")
            read = len(json.loads((folder / "out.json").read_text()))
            print(f"three days around the change: {read:,} s read of {3 * DAY + OVERLAP:,}")
    print(f"the report of {DAYS} days: {page.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
