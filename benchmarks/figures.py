"""Printing a benchmark's table, and rewriting its place in docs/benchmarks.md."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from pulsear.host.files import atomic

PAGE = Path(__file__).resolve().parent.parent / "docs" / "benchmarks.md"


def publish(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print the table; with --write on the command line, also put it between `name`'s markers."""
    lines = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    print(table)
    if "--write" in sys.argv:
        place = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
        text = place.sub(lambda found: found[1] + table + found[2], PAGE.read_text())
        with atomic(PAGE) as scratch:
            scratch.write_text(text)
