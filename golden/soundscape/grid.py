"""The hexagonal lattice that the map and LEGION share. Odd rows lie half a step to the right."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.params import Frozen

ROW_HEIGHT = 3**0.5 / 2
SIDE_BITS = 4
REACH = 2  # rows and columns, of dynamic learning
LONGEST_SIDE = (1 << SIDE_BITS) - REACH  # so that offsets within reach are unique in four bits


class Grid(Frozen):
    """Nodes are numbered row by row."""

    rows: int = Field(ge=2, le=LONGEST_SIDE)
    columns: int = Field(ge=3, le=LONGEST_SIDE)

    @property
    def nodes(self) -> int:
        return self.rows * self.columns

    def codes(self) -> NDArray[np.int64]:
        """Each node as a byte: its row, then its column."""
        row, column = np.divmod(np.arange(self.nodes), self.columns)
        return row << SIDE_BITS | column

    def places(self) -> NDArray[np.float64]:
        """(nodes, 2) of x and y, with neighbours 1 apart."""
        row, column = np.divmod(np.arange(self.nodes), self.columns)
        return np.column_stack([column + row % 2 / 2, row * ROW_HEIGHT])

    def spacing(self) -> NDArray[np.int64]:
        """(nodes, nodes) of squared distances, which on this lattice are whole numbers."""
        places = self.places()
        return np.rint(np.square(places[:, None] - places).sum(axis=2)).astype(np.int64)

    def neighbours(self) -> NDArray[np.bool_]:
        return self.spacing() == 1
