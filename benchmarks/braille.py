"""The shipped braille reader on held-out photos, rendered melodies and pictures without braille.

python benchmarks/braille.py DATA/braille/train.csv [--pages 40] [--seed 2]
"""

import argparse
import time
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from pulsear.golden.braille.music import decode
from pulsear.host.braille import pages, reading, render, store, tunes


def agreement(true: tunes.Played, found: tunes.Played) -> int:
    """The notes and rests with the right pitch and value, less any that were added."""
    blocks = SequenceMatcher(None, true, found, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) - max(0, len(found) - len(true))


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


if __name__ == "__main__":
    main()
