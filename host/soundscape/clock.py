"""Dates and times as meters and spreadsheets write them. A time is in seconds since 1970."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from dateutil import parser

from pulsear.golden.errors import InputError

HOUR, DAY = 3600, 86400
EPOCH = datetime(1970, 1, 1)
SPREADSHEET_EPOCH = -25569 * DAY  # from which a spreadsheet counts its days
ORDERS = "dmy", "mdy", "ymd"
NUMERIC_DATE = re.compile(r"(?<![\d.:])(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})(?![\d:])")
NAMED_DATE = re.compile(r"\d\W*[^\W\d]{3,}\W*\d|[^\W\d]{3,}\W+\d+\W+\d")
TIME = re.compile(
    r"(?<![\d:])(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,:](\d+))?)?\s*(?:([ap])\.?\s?m\.?)?"
    r"\s*(Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)


def wall(year: int, month: int, day: int, hour: int = 0, minute: int = 0, second: int = 0) -> int:
    return int((datetime(year, month, day, hour, minute, second) - EPOCH).total_seconds())


def moment(time: float) -> datetime:
    return EPOCH + timedelta(seconds=float(time))


def shown(time: float) -> str:
    return moment(time).isoformat(" ", "seconds")


def time_of_day(text: str) -> tuple[float, int | None]:
    """Seconds since midnight, and the offset from UTC if one is written."""
    if not (found := TIME.search(text)):
        raise ValueError(text)
    hours, minutes, seconds, fraction, half, utc, zone, zone_minutes = found.groups()
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    time = hour * HOUR + int(minutes) * 60 + int(seconds or 0)
    if time > DAY or minutes > "59":
        raise ValueError(text)
    offset = int(zone) * HOUR + int(zone[0] + (zone_minutes or "0")) * 60 if zone else 0
    return time + (float("." + fraction) if fraction else 0), offset if utc or zone else None


@lru_cache(4096)
def midnight(text: str, order: str) -> int:
    """The start of a date. `order` matters only if it is in numbers, without the year first."""
    if found := NUMERIC_DATE.search(text):
        fields = dict(zip("ymd" if len(found[1]) > 2 else order, found.group(1, 3, 4), strict=True))
        year = int(fields["y"]) + 2000 * (len(fields["y"]) <= 2)
        if not 1900 <= year < 2200:
            raise ValueError(text)
        return wall(year, int(fields["m"]), int(fields["d"]))
    if found := re.fullmatch(r"(\d{5})(?:[.,]0*)?", text.strip()):
        return SPREADSHEET_EPOCH + int(found[1]) * DAY
    if not (NAMED_DATE.search(text) or re.fullmatch(r"\d{8}T?", text.strip())):
        raise ValueError(text)
    return wall(*parser.parse(text.strip(" T"), default=EPOCH, ignoretz=True).timetuple()[:3])


def orders_of(date: str, others: Iterable[str] = ()) -> list[str]:
    """The orders that `date` may be in, given other dates from the same place.

    Those that are written like it must be dates too, and the order that makes the most of them
    follow one another wins. Orders that give `date` the same meaning count as one.
    """
    found = NUMERIC_DATE.search(date)
    if not found or len(found[1]) > 2:
        return ["ymd"]
    # No custom puts the month first with dots, or a short year first without dashes.
    customs = {".": ORDERS[:1], "/": ORDERS[:2], "-": ORDERS}[found[2]]
    alike = {date, *(text for text in others if found[2] in text)}
    scores = {}
    for order in customs:
        with suppress(ValueError):
            days = {midnight(text, order) for text in alike}
            scores[order] = sum(day + DAY in days for day in days)
    best = [order for order, score in scores.items() if score == max(scores.values())]
    meanings = {tuple(midnight(text, order) for text in alike): order for order in best}
    return list(meanings.values())


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(f"{name!r} is not a time zone, such as Europe/Paris or UTC") from None


def local(utc: float, zone: ZoneInfo) -> tuple[float, int]:
    """What the zone's clocks read at a time in UTC, and their offset from it."""
    offset = (datetime.fromtimestamp(utc, zone).utcoffset() or timedelta()).total_seconds()
    return utc + offset, int(offset)


def saving_step(before: float, after: float, zone: ZoneInfo | None) -> int:
    """How far daylight saving set a clock between two rows. With no zone, only back is plain."""
    if zone is None:
        return -HOUR * (abs(after - before + HOUR) <= 2)
    first = moment(before).replace(tzinfo=zone).timestamp()
    passed = moment(after).replace(tzinfo=zone, fold=1).timestamp() - first
    return round(after - before - passed) if 0 < passed <= 2 else 0
