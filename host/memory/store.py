"""Binary patterns in text files, and memories in model files."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.memory.recall import Model
from pulsear.golden.params import require
from pulsear.host import model_file, tables
from pulsear.host.files import PathLike

VALUE = re.compile(r"(?:[+-]?1|0)(?:\.0+(?:[eE]\+00)?)?|[+-]")


def read_patterns(path: PathLike) -> NDArray[np.int8]:
    """A pattern on each line, as 1 and 0, 1 and -1, or + and -. A line may be a # comment."""
    rows: list[list[int]] = []
    for number, line in enumerate(tables.text(Path(path)).splitlines(), 1):
        if line.split()[:1] == ["#"]:  # with its space, unlike a spreadsheet's #N/A
            continue
        place, stray = f"{path}, line {number}", re.sub(r'[\s,;|"]', "", VALUE.sub("", line))
        require(not stray, f"{place}: a pattern is 1 and 0, 1 and -1, or + and -")
        if row := [-1 if value[0] in "-0" else 1 for value in VALUE.findall(line)]:
            rows.append(row)
            require(len(row) == len(rows[0]), f"{place}: {len(row)} values, after {len(rows[0])}")
    require(rows, f"{path}: holds no patterns")
    return np.array(rows, np.int8)


def save(model: Model, path: PathLike) -> None:
    model_file.write(path, model.core, {"power": model.power}, {"patterns": model.patterns})


def load(path: PathLike) -> Model:
    with model_file.opened(path, Model.core) as (header, arrays):
        return Model(arrays["patterns"].astype(np.int8, casting="no"), int(header["power"]))
