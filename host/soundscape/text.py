"""A log's lines, in whatever encoding the meter wrote them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import charset_normalizer

LONGEST_LINE = 1 << 16


@contextmanager
def lines_of(path: Path) -> Iterator[Iterator[str]]:
    with path.open("rb") as file:
        guess = charset_normalizer.from_bytes(file.read(LONGEST_LINE), steps=2).best()
    with path.open(encoding=guess.encoding if guess else "utf-8", errors="replace") as text:
        yield (line.lstrip("\ufeff") for line in iter(partial(text.readline, LONGEST_LINE), ""))
