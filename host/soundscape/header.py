"""Finding a log's table, its third-octave columns and their frequency weighting."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.golden.soundscape import bands
from pulsear.host import tables

SEPARATORS = tables.SEPARATORS + " "
LEAST_BANDS = 6
BAND_OF_1_KHZ = bands.NOMINAL.index(1000)
# How meters spell a frequency, and the plain way.
SPELLINGS = (
    (r"(?<![\d.,])(1?\d|20)[.,' \u00a0\u202f](\d\d0)(?!\d|\s*k)", r"\1\2"),  # 1,250 or 1 250
    (r"(?<=\d)k(\d+)", r".\1k"),  # 1k25
    (r"(?<=\d)[,_p](?=\d)", "."),  # 31,5 or 31_5 or 31p5
)
FREQUENCY = re.compile(r"(\d+(?:\.\d+)?)[\s_]*(k?)[\s_]*(hz)?")
LEVEL_NAME = re.compile(r"(?<![a-z])l_?([acz]),?[fsi]?,?(?:eq|max|min|(?![a-z]))|db[ _(]*([acz])\b")
STATED = re.compile(r"\b([acz])\W?(?:weight|bewert)|(?:weighting|bewertung)\W+([acz])\b")
ABOUT_BANDS = re.compile(r"band|o[ck]ta|terz|\brta\b|spectr")
STATISTIC = re.compile(r"max|min|peak|\d")
Groups = dict[str, list[tuple[int, int]]]  # for each label, its columns' bands and places


class NoTable(InputError):
    """A text file with no columns of bands."""


class Header(NamedTuple):
    line: int  # from 0
    separator: str
    names: list[str]
    bands: range
    columns: list[int]  # of each band
    others: list[int]  # the columns that hold no band
    label: str  # what the band's names say besides their frequency


def _band(name: str) -> tuple[int | None, str] | None:
    """For a name with a number in it: the band, counted from 25 Hz, and the rest of the name."""
    if len(name) > 80 or not re.search(r"\d", name):
        return None
    for spelling, plain in SPELLINGS:
        name = re.sub(spelling, plain, name)
    last = max(FREQUENCY.finditer(name), key=lambda found: (bool(found[3]), found.start()))
    hz = float(last[1]) * (1000 if last[2] else 1)
    place = 10 * math.log10(max(hz, 1e-3) / 1000)
    label = " ".join(f"{name[: last.start()]} {name[last.end() :]}".split()).strip("_ ")
    return round(place) + BAND_OF_1_KHZ if abs(place - round(place)) < 0.13 else None, label


def _groups(names: Sequence[str], above: Sequence[str]) -> Groups:
    """A heading over a band's column belongs to the labels from there on."""
    found: dict[str, list[tuple[int | None, int]]] = defaultdict(list)
    heading = ""
    for column, name in enumerate(names):
        if parts := _band(name):
            over = above[column] if column < len(above) else ""
            heading = over if LEVEL_NAME.search(over) else heading
            found[f"{heading} {parts[1]}".strip()].append((parts[0], column))
    # A row of levels also has numbers that pass for frequencies, but only one in four does.
    return {
        label: [(band, column) for band, column in columns if band is not None]
        for label, columns in found.items()
        if len({band for band, _ in columns} - {None}) >= LEAST_BANDS
        and sum(band is None for band, _ in columns) <= 0.1 * len(columns)
    }


def _letter(pattern: re.Pattern[str], text: str) -> set[str]:
    return {(first or second).upper() for first, second in pattern.findall(text)}


def _choose(groups: Groups, name: str) -> tuple[str, range, list[int]]:
    """Equivalent levels before maxima and the like, and unweighted before weighted."""

    def rank(label: str) -> tuple[bool, ...]:
        weighted = bool(_letter(LEVEL_NAME, label) - {"Z"})
        return "eq" not in label, bool(STATISTIC.search(label.replace("1/3", ""))), weighted

    label = min(groups, key=lambda label: (rank(label), -len(groups[label])))
    found = [(band, column) for band, column in groups[label] if 0 <= band < bands.COUNT]
    columns = dict(found)
    require(len(columns) == len(found), f"{name}: a band has two columns with the same name")
    require(len(columns) >= LEAST_BANDS, f"{name}: has too few bands within 25 Hz to 12.5 kHz")
    require(
        len({band % 3 for band in columns}) > 1,
        f"{name}: has octave bands only, and loudness needs thirds: log in 1/3 octaves",
    )
    span = range(min(columns), max(columns) + 1)
    missing = ", ".join(f"{bands.NOMINAL[band]:g}" for band in span if band not in columns)
    require(not missing, f"{name}: bands are missing: it has no column for {missing} Hz")
    return label, span, [columns[band] for band in span]


def find(lines: Sequence[str], name: str) -> Header:
    lines = [line.lower() for line in lines]
    for at, line in enumerate(lines):
        for separator in SEPARATORS:
            rows = tables.split([lines[at - 1] if at else "", line], separator)
            above, names = ([cell.strip() for cell in row] for row in rows)
            if groups := _groups(names, above):
                label, span, columns = _choose(groups, name)
                taken = {column for group in groups.values() for _, column in group}
                others = [column for column in range(len(names)) if column not in taken]
                return Header(at, separator, names, span, columns, others, label)
    raise NoTable(f"{name}: no header row names third-octave bands, such as 25 Hz, 31.5 Hz, 40 Hz")


def weighting(header: Header, lines: Sequence[str], name: str) -> str | None:
    """A, C or Z, if the bands' names, their units or a title about them says which."""
    before = [line.lower() for line in lines[: header.line]]
    below = next(tables.split(lines[header.line + 1 :][:1], header.separator), [])
    units = " ".join(below[header.columns[0] :][:1]).lower()
    titles = " ".join(line for line in before if ABOUT_BANDS.search(line))
    for text in header.label, units, titles:
        if len(letters := _letter(LEVEL_NAME, text) | _letter(STATED, text)) == 1:
            return letters.pop()
    # Most meters weight their broadband level and not their bands, but not all.
    doubt = letters | _letter(STATED, " ".join(before))
    require(
        doubt <= {"Z"},
        f"{name}: mentions {min(doubt, default='')}-weighting, but not whether its bands have it:"
        " say which with --weighting A, C or Z",
    )
    return "Z" if doubt else None
