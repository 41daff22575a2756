"""A log's lines, in whatever encoding the meter wrote them."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import charset_normalizer

from pulsear.golden.errors import InputError

LONGEST_LINE = 1 << 16


@contextmanager
def lines_of(path: Path) -> Iterator[Iterator[str]]:
    with path.open("rb") as file:
        guess = charset_normalizer.from_bytes(file.read(LONGEST_LINE), steps=2).best()
    with path.open(encoding=guess.encoding if guess else "utf-8", errors="replace") as text:
        yield (line.lstrip("\ufeff") for line in iter(partial(text.readline, LONGEST_LINE), ""))


@contextmanager
def tidy_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (csv.Error, UnicodeError) as error:
        raise InputError(f"{path}: not a readable table ({error})") from None
