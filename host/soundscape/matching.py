"""Each second of a block against a map."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.soundscape import bands, som
from pulsear.golden.soundscape.model import Model
from pulsear.host.soundscape.timeline import Block


class Matched(NamedTuple):
    block: Block
    squared: NDArray[np.int32]  # (seconds, nodes)
    unit: NDArray[np.int64]
    least: NDArray[np.int32]
    rare: NDArray[np.bool_]

    def rows(self) -> list[dict[str, Any]]:
        block, source = self.block, self.block.source
        stamps = np.datetime_as_string(block.wall.astype("datetime64[s]"))
        clocks = np.char.replace(stamps, "T", " ") if source.dated else np.full(len(stamps), None)
        columns = {
            "time_s": block.time_s,
            "clock": clocks,
            "unit": self.unit,
            "distance": som.distance(self.least).round(4),
            "rare": self.rare,
            "laeq": bands.laeq(block.levels).round(1),
        }
        values = zip(*(column.tolist() for column in columns.values()), strict=True)
        return [{"file": source.name, **dict(zip(columns, row, strict=True))} for row in values]


def match(model: Model, block: Block) -> Matched:
    squared = som.squared_distances(model.habituation(block.features), model.weights)
    least = squared.min(axis=1)
    return Matched(block, squared, squared.argmin(axis=1), least, least > model.thresholds.rare)
