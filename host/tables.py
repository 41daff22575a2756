"""Tables of labels, as people and spreadsheets save them."""

import csv
import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pulsear.golden.errors import InputError
from pulsear.golden.params import require

MOST_BYTES = 16 << 20


def text(path: Path, save_as: str = "CSV UTF-8") -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            found = file.read(MOST_BYTES + 1)  # a pipe or a device has no size to ask for
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        found = "\0"
    require(len(found) <= MOST_BYTES, f"{path}: a text file is at most 16 MB")
    require("\0" not in found, f"{path}: not UTF-8 text; save it as {save_as}")
    return found


def rows(
    path: Path, needs: Sequence[Sequence[str]], headings: Mapping[str, str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """The place and cells of each row under a header with all the columns of one of `needs`.

    The header also shows the separator. `headings` maps other names of columns to ours.
    """
    content = text(path)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(content), delimiter=separator, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None
        for at, (_, header) in enumerate(lines):
            names = [re.sub(r"\W+", "_", cell.lower()).strip("_") for cell in header]
            names = [n if headings.get(n) in names else headings.get(n, n) for n in names]
            if any(set(columns) <= set(names) for columns in needs):
                for line, cells in lines[at + 1 :]:
                    place = f"{path}, line {line}"
                    require(not any(cells[len(names) :]), f"{place}: more cells than the header")
                    if any(cells) and cells != header:
                        yield (
                            place,
                            dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)),
                        )
                return
    wanted = ", or ".join(" and ".join(f"`{name}`" for name in columns) for columns in needs)
    raise InputError(f"{path}: no header row with the columns {wanted}")


def file_beside(table: Path, name: str, place: str) -> Path:
    """The file that a cell names, from the table's own folder."""
    file = table.parent / name.replace("\\", "/")
    require(os.path.isfile(file), f"{place}: there is no file {name!r}")  # noqa: PTH113
    return file
