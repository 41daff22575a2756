"""The self-organising map at work: the search for the best-matching unit, and dynamic learning."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.chain import WholeRows
from pulsear.golden.kernel import kernel
from pulsear.golden.params import SYNTHESIS, Frozen, param
from pulsear.golden.soundscape.features import SIZE
from pulsear.golden.soundscape.grid import REACH, Grid
from pulsear.golden.soundscape.habituation import SPREAD
from pulsear.golden.stage import Array, Frame, Golden, StageDesign, Weights

WORDS = SIZE // 2  # of input for one vector: two features each, the first in the low byte
DISTANCE_BITS = 26  # of a squared distance
BEST = 1 << DISTANCE_BITS  # marks the first of a vector's distances, a copy of the least
RATE_SHIFT = 8
MATCH_BYTES = 6  # the squared distance in four, the unit's code, and whether it learns
SPARE = (1, 3)  # empty slots before and after the nodes, in which the gateware's pipeline drains
Rate = Annotated[int, Field(ge=0, le=1 << (RATE_SHIFT - 1))]
Squared = Annotated[int, Field(ge=0, lt=BEST)]


class Thresholds(Frozen):
    """Squared distances."""

    start: Squared  # T1: above this, learning starts
    stop: Squared  # T2: at or below this, it stops
    rare: Squared


class SomDesign(StageDesign):
    """Words of two features in; after each vector, its least squared distance and every node's.

    Port `match` gives a vector's `MATCH_BYTES`, and `weights` the map that it was compared with.
    """

    component = "pulsear.hdl.soundscape.som:Som"

    grid: Grid
    # By the squared spacing from the best-matching unit.
    rates: tuple[Rate, ...] = Field(min_length=REACH**2 + 1, max_length=REACH**2 + 1)
    anchors: bool

    def rate_at(self, spacing: NDArray[np.int64], row: NDArray[np.int64]) -> NDArray[np.int16]:
        """The rate of a node in `row`, at this squared spacing from the best-matching unit."""
        rates = np.array([*self.rates, 0], np.int16)[np.minimum(spacing, len(self.rates))]
        return rates * ~(self.anchors & (row % 2 == 0) & (spacing > 0))

    @property
    def slots(self) -> int:
        return self.grid.nodes + sum(SPARE)

    @property
    def takes(self) -> Frame:
        return Frame(1, WORDS)

    @property
    def gives(self) -> Frame:
        """The distances pass through the next stages one by one, so each is a row."""
        return Frame(1 + self.grid.nodes, 1)

    def arrays(self) -> dict[str, Array]:
        return {"thresholds": Array((2,), np.int32), "map": Array((self.grid.nodes, SIZE))}

    def image(self, weights: Weights) -> bytes:
        """T1 and T2, then the map, word by word and then slot by slot. One slot is in flight."""
        pairs = weights["map"].reshape(-1, WORDS, 2).swapaxes(0, 1)
        ring = np.pad(pairs, [(0, 0), SPARE, (0, 0)]).tobytes()[:-2]
        return weights["thresholds"].astype("<u4").tobytes() + ring

    def golden(self, weights: Weights) -> Golden:
        start, stop = weights["thresholds"].tolist()
        thresholds = Thresholds(start=start, stop=stop, rare=0)  # only the host judges rarity
        return Search(Som(self, thresholds, weights["map"]), self.grid)


class LearningParams(Frozen):
    rate: float = param(
        0.25, "how far the best unit moves to the input", SYNTHESIS, ge=0.004, le=0.5
    )
    radius: float = param(1.4, "the neighbourhood's sigma, in nodes", SYNTHESIS, ge=0.1, le=2)
    # Without them a day of new sound drags the whole map away, one neighbour after another.
    anchors: bool = param(True, "nodes in even rows move only as the best unit", SYNTHESIS)

    def design(self, grid: Grid) -> SomDesign:
        rates = self.rate * neighbourhood(np.arange(REACH**2 + 1), self.radius)
        scaled = tuple(round(rate * (1 << RATE_SHIFT)) for rate in rates)
        return SomDesign(grid=grid, rates=scaled, anchors=self.anchors)


def neighbourhood(spacing: NDArray, radius: float) -> NDArray[np.float64]:
    return np.exp(-spacing / (2 * radius**2))


def distance(squared: NDArray | int) -> NDArray[np.float64]:
    """As it is reported: 1 is how far the training sound lay from its own mean."""
    return np.sqrt(np.divide(squared, SIZE)) / SPREAD


def squared_of(reported: float) -> int:
    return int(min(reported * SPREAD, 255) ** 2 * SIZE)


def squared_distances(vectors: NDArray[np.int8], weights: NDArray[np.int8]) -> NDArray[np.int32]:
    """(vectors, nodes). Sums of 768 products of bytes are exact in single precision."""
    x, w = vectors.astype(np.float32), weights.astype(np.float32)
    lengths = [np.einsum("ij,ij->i", each, each).astype(np.int32) for each in (x, w)]
    return lengths[0][:, None] + lengths[1] - 2 * (x @ w.T).astype(np.int32)


@kernel
def _learn(
    vectors: NDArray, weights: NDArray, rates: NDArray, limits: NDArray, learning: bool
) -> tuple[NDArray, NDArray]:
    squared = np.empty((len(vectors), len(weights)), np.int32)
    learnt = np.empty(len(vectors), np.bool_)
    for t in range(len(vectors)):
        x = vectors[t]
        for node in range(len(weights)):
            w = weights[node]
            total = np.int32(0)
            for k in range(SIZE):
                error = np.int16(np.int16(x[k]) - np.int16(w[k]))
                total = np.int32(total + np.int32(error) * np.int32(error))
            squared[t, node] = total
        best = squared[t].argmin()
        learning = squared[t, best] > (limits[1] if learning else limits[0])
        learnt[t] = learning
        for node in range(len(weights) if learning else 0):
            w, rate = weights[node], rates[best, node]
            if rate:
                for k in range(SIZE):
                    step = rate * (np.int32(x[k]) - np.int32(w[k]))
                    w[k] += (step + (1 << (RATE_SHIFT - 1))) >> RATE_SHIFT
    return squared, learnt


class Matches(NamedTuple):
    squared: NDArray[np.int32]  # (vectors, nodes), before learning from each
    learning: NDArray[np.bool_]


class Som:
    """A map that learns from T1 down to T2. The first of equally good units is the best."""

    def __init__(self, design: SomDesign, thresholds: Thresholds, weights: NDArray) -> None:
        grid = design.grid
        self.rates = design.rate_at(grid.spacing(), np.arange(grid.nodes) // grid.columns)
        self.limits = np.array([thresholds.start, thresholds.stop])
        self.weights = np.array(weights, np.int8, order="C")
        self.learning = False

    def __call__(self, vectors: NDArray[np.int8]) -> Matches:
        vectors = np.ascontiguousarray(vectors)
        matches = Matches(*_learn(vectors, self.weights, self.rates, self.limits, self.learning))
        self.learning = bool(matches.learning[-1]) if len(vectors) else self.learning
        return matches


def words(vectors: NDArray[np.int8]) -> NDArray[np.int16]:
    """Rows of features as the core takes them."""
    return np.ascontiguousarray(vectors).view("<i2")


def mark_best(squared: NDArray[np.int32]) -> NDArray[np.int32]:
    """(vectors, nodes) to (vectors, 1 + nodes), the least first."""
    return np.column_stack([squared.min(axis=1) | BEST, squared])


class Search:
    """A `Som` as a stage: it takes words, and gives what the gateware does on each port."""

    def __init__(self, som: Som, grid: Grid) -> None:
        self.som, self.codes, self.rows = som, grid.codes(), WholeRows(WORDS, np.int16)

    def __call__(self, block: NDArray[np.int16]) -> dict[str, NDArray]:
        vectors, nodes = self.rows(block).view(np.int8), len(self.codes)
        maps = np.empty((len(vectors), WORDS, nodes), np.int16)
        squared = np.empty((len(vectors), nodes), np.int32)
        match = np.empty((len(vectors), MATCH_BYTES), np.uint8)
        for t, vector in enumerate(vectors):
            maps[t] = words(self.som.weights).T
            (squared[t],), (learning,) = self.som(vector[None])
            best = squared[t].argmin()
            match[t] = *int(squared[t, best]).to_bytes(4, "little"), self.codes[best], learning
        return {"weights": maps.reshape(-1, WORDS * nodes), "match": match, "o": mark_best(squared)}
