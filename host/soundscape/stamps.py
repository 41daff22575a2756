"""Finding the columns that say when each row of a log was measured."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pulsear.golden.errors import InputError
from pulsear.host.soundscape import clock

DATE_NAME = re.compile(r"dat[eua]|fecha|\bday\b|jour|\btag\b")
TIME_NAME = re.compile(
    r"time|zeit|heure|hora|tijd|\btid|\bora\b|stamp|utc|epoch|unix|sec|elapsed|^t(?![a-z])"
)
ASIDE = re.compile(r"timer|duration|dauer|elapsed|\bend|stop")  # used if there is nothing else
MILLIONS = re.compile(r"\d{1,3}([.'\s]\d{3}){2,}")
UNIX_SECONDS, UNIX_MILLISECONDS = 1e8, 1e11  # anything greater is one of these
SPREADSHEET_DAYS = range(20_000, 80_000)


class Stamps(NamedTuple):
    read: Callable[[Sequence[str]], tuple[float, int | None]]  # a time, and any offset from UTC
    dated: bool
    wraps: bool = False  # at midnight


def number(text: str) -> float:
    """With a decimal point or comma, and any unit. What is not a number is NaN."""
    text = text.replace(",", ".").replace("\u2212", "-").strip("' \u00a0dDbB()aA")
    try:
        return float(text)
    except ValueError:  # two or more separators can only be those of thousands
        return float(re.sub(r"\D", "", text)) if MILLIONS.fullmatch(text) else math.nan


def _first(columns: list[int], names: Sequence[str], wanted: re.Pattern[str]) -> int | None:
    def rank(column: int) -> tuple[bool, bool]:
        return bool(ASIDE.search(names[column])), not wanted.search(names[column])

    return min(columns, key=rank, default=None)


def _date_text(cell: str) -> str:
    return clock.TIME.sub("", cell) if ":" in cell else cell


def find(
    names: Sequence[str], columns: list[int], row: Sequence[str], order_of: Callable[[str], str]
) -> Stamps:
    """From the first row of levels. `order_of` says how to read its date."""
    columns = [column for column in columns if column < len(row)]

    def holds_date(column: int) -> bool:
        text, named = _date_text(row[column]), DATE_NAME.search(names[column])
        plain = named and (
            re.search(r"^\s*(\d{8}T?|\d{5})\s*$", text) or clock.NAMED_DATE.search(text)
        )
        stamped = ":" in row[column] and clock.NAMED_DATE.search(text)
        return bool(clock.NUMERIC_DATE.search(text) or plain or stamped)

    date = _first(list(filter(holds_date, columns)), names, DATE_NAME)
    time = _first([c for c in columns if clock.TIME.search(row[c])], names, TIME_NAME)
    counts = [c for c in columns if c != date and 0 <= number(row[c]) < math.inf]
    named = [c for wanted in (TIME_NAME, DATE_NAME) for c in counts if wanted.search(names[c])]
    count = _first(named, names, TIME_NAME)

    if date is not None and (time is not None or (count is not None and number(row[count]) < 1)):
        order = order_of(_date_text(row[date]).strip())

        def read(cells: Sequence[str]) -> tuple[float, int | None]:
            day = clock.midnight(_date_text(cells[date]), order)
            if time is None:  # a spreadsheet's fraction of a day
                return day + number(cells[count or 0]) * clock.DAY, None
            since, offset = clock.time_of_day(cells[time])
            return day + since, offset

        return Stamps(read, dated=True)
    if time is not None:
        return Stamps(lambda cells: clock.time_of_day(cells[time]), dated=False, wraps=True)
    if count is None:
        raise InputError("no column holds a time, so gaps could not be told: add one")
    first, start, scale = number(row[count]), 0, 1.0
    if first > UNIX_MILLISECONDS or re.search(r"(?<![a-z])ms\b", names[count]):
        scale = 1e-3
    elif int(first) in SPREADSHEET_DAYS and not re.search(r"sec|(?<![a-z])s\b", names[count]):
        start, scale = clock.SPREADSHEET_EPOCH, clock.DAY
    offset = 0 if scale * first > UNIX_SECONDS else None  # Unix time is UTC
    dated = offset is not None or bool(start)
    return Stamps(lambda cells: (start + scale * number(cells[count]), offset), dated)
