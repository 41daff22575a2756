"""Which nodes stimulate LEGION. The paper gives lambda and h; the rule is reconstructed.

A node is stimulated when its similarity, the inverse of its distance, exceeds lambda times the mean
of the best similarity over the last h vectors.
"""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.params import SYNTHESIS, Frozen, UInt15, param
from pulsear.golden.soundscape.som import BEST, DISTANCE_BITS
from pulsear.golden.stage import Frame, Golden, StageDesign, Weights

MANTISSA_BITS = 5  # under the leading one: the similarity is within 0.8%, and half a unit
MOST_SHIFTS = DISTANCE_BITS - MANTISSA_BITS - 1
SIMILARITY_BITS = 15
BEST_SIMILARITY = 1 << SIMILARITY_BITS  # the same mark as on a distance


def similarity_table() -> NDArray[np.int64]:
    """2^18 over the distance, by the shifts that normalise its square and the bits that follow."""
    shifts, mantissa = np.divmod(np.arange((MOST_SHIFTS + 1) << MANTISSA_BITS), 1 << MANTISSA_BITS)
    squared = (mantissa + (1 << MANTISSA_BITS) + 0.5) * 2.0 ** (MOST_SHIFTS - shifts)
    return np.minimum(np.rint((1 << 18) / np.sqrt(squared)), BEST_SIMILARITY - 1).astype(np.int64)


TABLE = similarity_table()


def similarity(marked: NDArray[np.int32]) -> NDArray[np.int32]:
    """Of squared distances. Any under 64 has the greatest."""
    squared = marked & (BEST - 1)
    shifts = np.minimum(DISTANCE_BITS - np.frexp(squared)[1], MOST_SHIFTS)
    mantissa = squared >> (MOST_SHIFTS - shifts) & ((1 << MANTISSA_BITS) - 1)
    mark = np.where(marked & BEST, BEST_SIMILARITY, 0)
    return (TABLE[shifts << MANTISSA_BITS | mantissa] | mark).astype(np.int32)


class SimilarityDesign(StageDesign):
    """Squared distances in, similarities out. The mark of the best passes through."""

    component = "pulsear.hdl.soundscape.similarity:Similarity"

    def golden(self, weights: Weights) -> Golden:
        return similarity


class BinariseRule(Frozen):
    order: int = Field(ge=1, le=16)
    weight: UInt15  # lambda over h


class BinariseParams(Frozen):
    share: float = param(0.92, "lambda: of the best similarity", SYNTHESIS, gt=0, le=0.999)
    order: int = param(3, "h: vectors in the moving average", SYNTHESIS, ge=1, le=16)

    def design(self) -> BinariseRule:
        weight = int(self.share / self.order * (1 << SIMILARITY_BITS))
        return BinariseRule(order=self.order, weight=weight)


class Binarise:
    """(vectors, 1 + nodes) of similarities, the best first, to (vectors, nodes) of 0 and 1."""

    def __init__(self, rule: BinariseRule) -> None:
        self.rule = rule
        self.past: NDArray | None = None

    def __call__(self, similar: NDArray[np.int32]) -> NDArray[np.uint8]:
        if not len(similar):
            return similar[:, 1:].astype(np.uint8)
        order, best = self.rule.order, similar[:, 0].astype(np.int64) - BEST_SIMILARITY
        history = np.concatenate([best[:1].repeat(order) if self.past is None else self.past, best])
        self.past = history[-order:]
        level = np.convolve(history[1:], [self.rule.weight] * order, "valid") >> SIMILARITY_BITS
        return (similar[:, 1:] > level[:, None]).astype(np.uint8)


class BinariseDesign(StageDesign):
    """A vector's best similarity and then each node's in; a bit for each node out."""

    component = "pulsear.hdl.soundscape.binarise:Binarise"

    rule: BinariseRule
    nodes: int = Field(ge=1, le=256)

    @property
    def takes(self) -> Frame:
        return Frame(1 + self.nodes, 1)

    @property
    def gives(self) -> Frame:
        return Frame(1, self.nodes)

    def golden(self, weights: Weights) -> Golden:
        return Binarise(self.rule)
