"""The shipped braille reader on held-out photos, rendered pages and music21's examples.

    python benchmarks/braille.py DATA/braille/train.csv [--pages 40] [--seed 2]

It fails if an example is decoded wrongly and its first wrong bar is not named as doubtful.
"""

import argparse
import time
from collections import Counter
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path

import numpy as np
from music21.braille import test as music21_tests

from pulsear.golden.braille.music import decode
from pulsear.golden.braille.network import Weights
from pulsear.host.braille import pages, reading, render, store, tunes

SILENT = "wrong in silence"


def agreement(true: tunes.Played, found: tunes.Played) -> int:
    """The notes and rests with the right pitch and value, less any that were added."""
    blocks = SequenceMatcher(None, true, found, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) - max(0, len(found) - len(true))


def examples() -> list[tuple[str, list[str], tunes.Played]]:
    """The name, braille and notes of each test of music21 that is one line with octave marks."""
    found = []

    class Collector(music21_tests.Test):
        def runE(self) -> None:
            """Where a test would check its account in English."""

        def runB(self) -> None:
            """Where it would check its braille."""
            marked = self.stream is not None and not self.methodArgs.get("suppressOctaveMarks")
            if marked and "keyboard" not in self.method.__name__ and not self.stream["Chord"]:
                found.append((name, self.expectedBraille.splitlines(), tunes.written(self.stream)))

    for name in filter(lambda name: name.startswith("test_"), dir(Collector)):
        case = Collector(name)
        case.setUp()
        getattr(case, name)()
    return found


def outcome(lines: list[str], true: tunes.Played) -> str:
    melody = decode(lines)
    bars = [number for number, bar in enumerate(melody.bars, 1) for _ in bar.events]
    for number, found, wanted in zip_longest(bars, tunes.decoded(melody), true):
        if found != wanted:
            return "wrong, and named" if (number or len(melody.bars)) in melody.doubts else SILENT
    return "exact, but doubted" if melody.doubts else "exact"


def double_sided(weights: Weights, count: int, rng: np.random.Generator) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    for _ in range(count):
        lines, back = render.random_lines(rng, 6, 20), rng.uniform(0.2, 0.5)
        picture, placed = render.page(lines, rng, pitch=rng.uniform(8, 16), back=back)
        found = reading.read(weights, picture)
        if found.text:
            outcomes["read" if pages.f1([(placed, found.cells)]) > 0.95 else "misread"] += 1
        else:
            outcomes["said to be double-sided" if found.double_sided else "no braille found"] += 1
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--pages", type=int, default=40)
    parser.add_argument("--seed", type=int, default=2)
    args = parser.parse_args()
    weights, rng = store.load(), np.random.default_rng(args.seed)

    _, held = pages.labelled(args.photos)
    start = time.process_time()
    pairs = [(page.cells, reading.read(weights, page.picture).cells) for page in held]
    seconds = (time.process_time() - start) / len(held)
    each = ", ".join(f"{pages.f1([pair]):.3f}" for pair in pairs)
    cells = sum(len(page.cells.dots) for page in held)
    print(
        f"held-out photos: F1 {pages.f1(pairs):.4f} on {cells} cells ({each}); {seconds:.1f} s each"
    )

    pairs, total, from_text, from_page = [], 0, 0, 0
    for _ in range(args.pages):
        part = tunes.compose(rng)
        lines, true = tunes.in_braille(part), tunes.written(part)
        picture, placed = render.page(lines, rng, pitch=rng.uniform(8, 20))
        found = reading.read(weights, picture)
        pairs.append((placed, found.cells))
        total += len(true)
        from_text += agreement(true, tunes.decoded(decode(lines)))
        from_page += agreement(true, tunes.decoded(decode(found.text)))
    print(
        f"rendered melodies: cell F1 {pages.f1(pairs):.4f}; of {total} notes and rests,"
        f" {from_page / total:.2%} right from the picture and {from_text / total:.2%} from the text"
    )
    empty = sum(not reading.read(weights, render.clutter(rng)).text for _ in range(args.pages))
    print(f"pictures without braille: no cells in {empty} of {args.pages}")
    outcomes = double_sided(weights, args.pages, np.random.default_rng(args.seed))
    print(f"double-sided pages: {dict(outcomes)}")

    checked = [(name, outcome(lines, true)) for name, lines, true in examples()]
    print(f"music21's {len(checked)} examples: {dict(Counter(each for _, each in checked))}")
    if silent := [name for name, each in checked if each == SILENT]:
        raise SystemExit(f"{SILENT}: {', '.join(silent)}")


if __name__ == "__main__":
    main()
