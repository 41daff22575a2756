"""A sound level meter's third-octave log, as levels a second at a time."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.golden.soundscape import bands
from pulsear.host import tables
from pulsear.host.soundscape import clock, header, stamps
from pulsear.host.soundscape.dates import Calendar
from pulsear.host.soundscape.source import Source, seconds

SUFFIXES = {".csv", ".tsv", ".txt", ".log", ".dat", ".rnd"}
WORKBOOKS = {".xls", ".xlsx", ".xlsm", ".ods", ".numbers"}
HEAD_LINES = 400  # within which the table must start
ROWS = 4096  # at a time
LEVELS = -100, 194  # dB; meters write values outside these for "no reading"
LATEST = 1 << 33  # seconds
SECTION = re.compile(r"#.*results", re.IGNORECASE)  # an XL2 log also has a table of totals
Row = tuple[float, int | None, list[float]]  # time, any offset from UTC, levels
Steadied = tuple[float, float, list[float]]  # clock time, time without daylight saving, levels


@lru_cache(1 << 15)  # a log has few different cells, so most are only looked up
def _level(cell: str) -> float:
    level = stamps.number(cell)
    return level if LEVELS[0] < level < LEVELS[1] else math.nan


class Log:
    """Rows that cannot be read are left out, as gaps, and named in `notes`."""

    def __init__(
        self, path: Path, calendar: Calendar, weighting: str | None, zone: ZoneInfo | None
    ) -> None:
        self.path, self.zone, self.notes = path, zone, list[str]()
        require(path.suffix.lower() not in WORKBOOKS, f"{path}: save the workbook as CSV first")
        # A line that had to be cut is no header, and would be slow to search.
        lines = islice(tables.stream(path), HEAD_LINES)
        head = [line * (len(line) < tables.LONGEST_LINE) for line in lines]
        self.header = table = header.find(head, str(path))
        self.weighting = weighting or header.weighting(table, head, str(path))
        if not self.weighting:
            self.notes.append("bands name no weighting and are read as unweighted (--weighting)")
        elif self.weighting != "Z":
            self.notes.append(f"bands are {self.weighting}-weighted; the weighting was taken off")
        if statistic := re.search("max|min|peak", table.label):
            self.notes.append(f"bands are {statistic[0]} levels, so LAeq is not an average")
        self.section = [line for line in head[: table.line] if SECTION.match(line)][-1:]
        self.stamped_at_end = any(line.startswith("XL2") for line in head[: table.line])

        rows = enumerate(tables.split(head, table.separator), 1)
        for line, row in islice(rows, table.line + 1, None):
            levels = (row[column] for column in table.columns if column < len(row))
            if 2 * sum(bool(re.match(r"\W*\d", cell)) for cell in levels) > len(table.columns):
                try:
                    order_of = partial(calendar.order_of, path)
                    self.stamps = stamps.find(table.names, table.others, row, order_of)
                except InputError as error:
                    raise InputError(f"{path}, line {line}: {error}") from None
                return
        raise InputError(f"{path}: there are no levels under its header")

    def _table(self, lines: Iterable[str]) -> Iterator[str]:
        """Lines outside the table, or its repeats in a joined file, come as empty ones."""
        inside, heading = True, ""
        for at, line in enumerate(lines):
            if at == self.header.line:
                heading = line
            elif self.section and at > self.header.line and SECTION.match(line):
                inside = line.split() == self.section[0].split()
            yield line if inside and at > self.header.line and line != heading else ""

    def _rows(self) -> Iterator[Row]:
        table, good, bad, first_fault = self.header, 0, 0, ""
        pick, width = itemgetter(*table.columns), len(table.names)
        rows = tables.split(self._table(tables.stream(self.path)), table.separator)
        for line, cells in enumerate(rows, 1):
            cells += [""] * (width - len(cells))
            try:
                require(not "".join(cells[width:]).strip(), "more cells than the header")
                if math.isnan(sum(levels := list(map(_level, pick(cells))))):
                    at = int(np.isnan(levels).argmax())
                    cell, hz = pick(cells)[at].strip()[:20], bands.NOMINAL[table.bands[at]]
                    fault = f"{cell!r} is not a level" if cell else "no level"
                    raise InputError(f"{fault} at {hz:g} Hz")
                time, offset = self.stamps.read(cells)
                require(0 <= time < LATEST, "no readable time")
            except (ValueError, OverflowError) as error:
                if sum(any(map(str.isdigit, cell)) for cell in cells) >= 2:  # not a caption
                    cause = error if isinstance(error, InputError) else "no readable time"
                    bad, first_fault = bad + 1, first_fault or f"line {line}: {cause}"
            else:
                good += 1
                yield time, offset, levels
        require(good > bad, f"{self.path}, {first_fault or 'line 1: no rows'}")
        if bad:
            self.notes.append(f"{bad:,} of its rows were left out; the first is {first_fault}")

    def _steadied(self, rows: Iterable[Row]) -> Iterator[Steadied]:
        """Each row's clock time, and that time without the steps of daylight saving."""
        days = shift = 0
        last, last_offset = None, None
        for wall, offset, levels in rows:
            if self.zone and self.stamps.dated and offset is not None:
                wall, offset = clock.local(wall - offset, self.zone)
            wall += days
            step = 0 if last is None else wall - last
            if self.stamps.wraps and abs(step) > clock.DAY / 2:
                turn = clock.DAY if step < 0 else -clock.DAY
                days, wall = days + turn, wall + turn
            elif offset is not None and last_offset is not None:
                shift -= offset - last_offset
            elif abs(step) > 60 and (saving := clock.saving_step(wall - step, wall, self.zone)):
                shift -= saving
                self.notes.append(f"daylight saving sets its clock to {clock.shown(wall)}")
            elif not self.zone and abs(step - clock.HOUR) <= 2:
                self.notes.append("an hour is missing: if that is daylight saving, give --timezone")
            last, last_offset = wall, offset
            yield wall, wall + shift, levels

    def _grid(self, times: NDArray) -> float:
        """What to add to a time before rounding it down to its second."""
        steps = np.abs(np.diff(times))
        interval = float(np.median(steps[steps > 1e-6])) if (steps > 1e-6).any() else 1.0
        frozen = len(times) > 1 and not steps.any()
        require(
            interval < 1.2 and not frozen,
            f"{self.path}: its times have no seconds: format that column as hh:mm:ss"
            if frozen or (interval == 60 and (steps == 0).any())
            else f"{self.path}: its rows are {interval:g} s apart, and 1 s or less is needed",
        )
        require(interval > 1e-3, f"{self.path}: its time column is not in seconds")
        # Slow rows keep their own phase, so that jitter does not push two into one second.
        phase = times[0] - np.floor(times[0] + 0.05) if interval > 0.75 else 0
        return float(interval / 2 - phase - interval * self.stamped_at_end)

    def blocks(self) -> Iterator[NDArray]:
        """Rows that follow one another within a second are averaged by energy."""
        rows, held, grid = self._steadied(self._rows()), list[Steadied](), None
        correction = bands.weighting(self.weighting or "Z")[self.header.bands]
        while batch := held + (new := list(islice(rows, ROWS))):
            wall, time, levels = map(np.array, zip(*batch, strict=True))
            grid = self._grid(time) if grid is None else grid
            wall, time = np.floor([wall + grid, time + grid]).astype(np.int64)
            starts = np.flatnonzero(np.diff(time, prepend=time[0] - 1))
            end = starts[-1] if len(new) == ROWS else len(batch)  # a second may run on
            require(end, f"{self.path}: over {ROWS} rows in turn have the same time")
            held, starts = batch[end:], starts[starts < end]
            power = np.add.reduceat(bands.energy(levels[:end] - correction), starts)
            full = np.full((len(starts), bands.COUNT), bands.SILENT)
            full[:, self.header.bands] = bands.decibels(
                power / np.diff(starts, append=end)[:, None]
            )
            yield seconds(wall[starts], time[starts], full)


def read(path: Path, calendar: Calendar, weighting: str | None, zone: ZoneInfo | None) -> Source:
    log = Log(path, calendar, weighting, zone)
    return Source(str(path), log.header.bands, False, log.stamps.dated, log.blocks(), log.notes)
