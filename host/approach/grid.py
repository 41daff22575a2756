"""The results of a sweep: a CSV that a later run resumes from, and its plot."""

import csv
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.host import tables
from pulsear.host.files import save
from pulsear.host.sheets import csv_line

Row = dict[str, Any]


def read(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows of an earlier run, if there was one. Another kind of file is never overwritten."""
    if not path.exists() or not path.stat().st_size:
        return []
    try:
        header, *lines = csv.reader(tables.text(path).splitlines())
        require(header == list(columns), "other columns")
        return [
            {name: json.loads(cell or "null") for name, cell in zip(header, line, strict=True)}
            for line in lines
            if any(line)
        ]
    except (ValueError, csv.Error):
        raise InputError(f"{path}: holds something other than this sweep; choose another") from None


def write(path: Path, columns: Sequence[str], rows: Sequence[Row]) -> None:
    def cell(value: Any) -> Any:
        return json.dumps(value) if isinstance(value, bool | list | str) else value

    lines = [csv_line(columns), *(csv_line(cell(row[name]) for name in columns) for row in rows)]
    save(path, "".join(f"{line}\n" for line in lines).encode())


def draw(rows: Sequence[Row], grid: Mapping[str, Sequence[Any]], scores: Sequence[str]) -> Figure:
    """Each score against each parameter: every run as a dot, and their mean as a line."""
    figure = Figure(figsize=(4.5 * max(1, len(grid)), 2.1 * len(scores)), layout="constrained")
    grid = grid or {"seed": sorted({row["seed"] for row in rows})}
    axes = figure.subplots(len(scores), len(grid), squeeze=False, sharex="col", sharey="row")
    for column, (name, values) in zip(axes.T, grid.items(), strict=True):
        at = np.array([list(values).index(row[name]) for row in rows])
        for panel, score in zip(column, scores, strict=True):
            y = np.array([math.nan if row[score] is None else row[score] for row in rows])
            panel.plot(at, y, ".", color="0.6")
            panel.plot([y[at == n].mean() for n in range(len(values))], "o-")
            panel.set_ylabel(f"{score.replace('_', ' ')}, %")
        column[-1].set_xticks(range(len(values)), map(str, values))
        column[-1].set_xlabel(name)
    return figure
