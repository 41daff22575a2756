"""Cut more `other` sounds for training, from the music and animal calls of some Debian packages.

    apt install wesnoth-1.16-music supertuxkart-data widelands-data tuxpaint-stamps-default
    python benchmarks/street_extras.py DATA/extras

The street data sets hold too little music, and what they lack is then taken for a horn. This writes
short clips and `train.csv`, which `pulsear train --other` takes.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from street import RATE

from pulsear.host import audio
from pulsear.host.approach.labels import OTHER
from pulsear.host.approach.scenes.signals import Wave

SECONDS = 5
PLACES = 0.15, 0.45, 0.75  # where a track's clips begin, as shares of its length
SHORTEST_TRACK = 40  # s; shorter ones are jingles
TUNES = (
    "games/wesnoth/1.16/data/core/music",
    "games/supertuxkart/data/music",
    "games/widelands/data/music",
)
CALLS = "tuxpaint/stamps/animals", "games/widelands/data/sound/animals"


def sounds(share: Path, folders: tuple[str, ...]) -> Iterator[tuple[Path, Wave]]:
    for folder in folders:
        # Tux Paint keeps each animal's spoken name beside its call.
        found = sorted(p for p in (share / folder).rglob("*.ogg") if "_desc" not in p.name)
        if not found:
            raise SystemExit(f"no sounds in {share / folder}: is its package installed?")
        for path in found:
            yield path, audio.read(audio.on_channel(path, 1), RATE)


def clips(share: Path) -> Iterator[tuple[str, Path, Wave]]:
    """Each one's kind, the file that it is from, and its sound."""
    for path, track in sounds(share, TUNES):
        if len(track) >= SHORTEST_TRACK * RATE:
            for place in PLACES:
                yield "tunes", path, track[int(place * len(track)) :][: SECONDS * RATE]
    for path, call in sounds(share, CALLS):
        yield "calls", path, call[: SECONDS * RATE]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--share", type=Path, default="/usr/share", help="where the packages are")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    rows = [("file", "source", "kind", "group")]
    audible = (clip for clip in clips(args.share) if clip[2].any())
    for n, (kind, path, sound) in enumerate(audible):
        name = f"{kind}{n:03}.wav"
        audio.write(args.out / name, audio.quantise(0.5 * sound / np.abs(sound).max()), RATE)
        rows.append((name, OTHER, kind, path.stem))
    with (args.out / "train.csv").open("w", newline="") as table:
        csv.writer(table).writerows(rows)


if __name__ == "__main__":
    main()
