"""CSV that a spreadsheet shows as it was meant."""

import csv
import io
from collections.abc import Iterable
from typing import Any


def readable(text: str) -> str:
    """Text that UTF-8 can hold. A byte of a file's name that is not UTF-8 becomes an escape."""
    return text.encode(errors="backslashreplace").decode()


def csv_line(values: Iterable[Any]) -> str:
    """One row, without its line end. Text that would be read as a formula gains an apostrophe."""
    line = io.StringIO()
    csv.writer(line).writerow(
        f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
        for value in values
    )
    return readable(line.getvalue().removesuffix("\r\n"))
