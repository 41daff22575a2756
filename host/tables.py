"""Tables in text files, as people, spreadsheets and instruments save them."""

import codecs
import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import product, zip_longest
from operator import length_hint
from pathlib import Path
from typing import TYPE_CHECKING

from pulsear.golden.errors import InputError
from pulsear.golden.params import require

if TYPE_CHECKING:
    from _csv import Reader

MOST_BYTES = 16 << 20
LONGEST_LINE = 1 << 16
HEADER_LINES = 8  # at most, when its cells are wrapped
SEPARATORS = "\t;,|"
FILE_HEADINGS = dict.fromkeys(("path", "filepath", "file_path", "filename", "file_name"), "file")


class NoHeader(InputError):
    """A text file in which no row names the columns that were asked for."""


@contextmanager
def tidy_errors(path: Path) -> Iterator[None]:
    """Whatever goes wrong in reading a table becomes one line for the user."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (csv.Error, UnicodeError) as error:
        raise InputError(f"{path}: not a readable table ({error})") from None


def text(path: Path, save_as: str = "CSV UTF-8") -> str:
    """A whole file of Unicode. Older encodings are refused, since a wrong guess changes names."""
    with tidy_errors(path), path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)  # a pipe or a device has no size to ask for
    require(len(content) <= MOST_BYTES, f"{path}: a text file is at most 16 MB")
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # Excel's "Unicode Text"
    try:
        found = content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeError:
        found = "\0"
    require("\0" not in found, f"{path}: not UTF-8 text; save it as {save_as}")
    return re.sub(r"\r\n?", "\n", found)


def stream(path: Path) -> Iterator[str]:
    """The lines of a meter's log, of any size. It holds numbers, so its encoding is guessed."""
    from charset_normalizer import from_bytes

    with tidy_errors(path), path.open("rb") as file:
        guess = from_bytes(file.read(LONGEST_LINE), steps=2).best()
        file.seek(0)
        with io.TextIOWrapper(file, guess.encoding if guess else "utf-8", "replace") as log:
            yield from (s.lstrip("\ufeff") for s in iter(partial(log.readline, LONGEST_LINE), ""))


def _reader(lines: Iterable[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """One row for each line, whatever quotes it leaves open. A space stands for any blanks."""
    for line in lines:
        if separator == " ":
            yield line.split()
        elif '"' in line:
            yield next(_reader([line.rstrip("\r\n")], separator))
        else:
            yield line.rstrip("\r\n").split(separator)


def _names(header: Sequence[str], headings: Mapping[str, str]) -> list[str]:
    """Our names for the columns. Of several that could have one, the first in `headings` does."""
    names = [re.sub(r"\W+", "_", cell.lower()).strip("_") for cell in header]
    if not headings.keys().isdisjoint(names):
        for theirs, ours in headings.items():
            if theirs in names and ours not in names:
                names[names.index(theirs)] = ours
    return names


def _body(
    path: Path, lines: Sequence[str], at: int, separator: str
) -> Iterator[tuple[str, list[str]]]:
    """The place and cells of the rows from line `at` on. A quoted cell may span lines."""
    remaining = iter([*lines[at:], "\n"])  # only a quote that is never closed takes this last line
    for cells in _reader(remaining, separator):
        place, at = f"{path}, line {at + 1}", len(lines) + 1 - length_hint(remaining)
        require(at <= len(lines) or not cells, f"{place}: a quote is never closed")
        yield place, [cell.strip() for cell in cells]


def rows(
    path: Path, needs: Sequence[Sequence[str]], headings: Mapping[str, str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """The place and cells of each row under a header with all the columns of one of `needs`.

    The header also shows the separator. `headings` maps other names of columns to ours.
    """
    lines = io.StringIO(text(path)).readlines()
    with tidy_errors(path):
        for at, separator in product(range(len(lines)), SEPARATORS):
            reader = _reader(lines[at : at + HEADER_LINES], separator)
            header = [cell.strip() for cell in next(reader)]
            names = _names(header, headings)
            if any(set(columns) <= set(names) for columns in needs):
                for place, cells in _body(path, lines, at + reader.line_num, separator):
                    require(not any(cells[len(names) :]), f"{place}: more cells than the header")
                    if any(cells) and cells != header:
                        yield place, dict(zip_longest(names, cells[: len(names)], fillvalue=""))
                return
    wanted = ", or ".join(" and ".join(f"`{name}`" for name in columns) for columns in needs)
    raise NoHeader(f"{path}: no header row with the columns {wanted}")


def file_beside(table: Path, name: str, place: str, folders: Sequence[Path] = ()) -> Path:
    """The file that a cell names, from the table's own folder or else the first of `folders`."""
    # A name that looks like a formula is saved behind an apostrophe.
    spellings = name, re.sub(r"^'(?=[=+@-])", "", name)
    for folder, spelling in product((table.parent, *folders), spellings):
        file = folder / spelling.replace("\\", "/")
        if os.path.isfile(file):  # noqa: PTH113
            return file
    raise InputError(f"{place}: there is no file {name!r}")
