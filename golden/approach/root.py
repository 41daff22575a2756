"""Equation (4): the cube root, with the negative half at a quarter.

The top 24 bits of the magnitude are shifted up three at a time until one of the top three is set.
The number of shifts and the top seven bits address a table.
"""

from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.approach import filterbank
from pulsear.golden.kernel import kernel
from pulsear.golden.params import Frozen, param
from pulsear.golden.stage import Frame, StageDesign, Weights

MAGNITUDE_BITS = 24
DROPPED = filterbank.BITS - 1 - MAGNITUDE_BITS
MANTISSA_BITS = 7
MOST_SHIFTS = 7
TABLE_BITS = 12
OUTPUT_SHIFT = 2  # of the positive half; the negative half is the one's complement of the table


class RootDesign(StageDesign):
    component: ClassVar = "pulsear.hdl.approach.root:Root"

    channels: int = Field(ge=1, le=64)
    table: tuple[Annotated[int, Field(ge=0, lt=1 << TABLE_BITS)], ...] = Field(
        min_length=1024, max_length=1024
    )

    @property
    def takes(self) -> Frame:
        return Frame(1, self.channels)

    def golden(self, weights: Weights) -> "Root":
        return Root(self)


class RootParams(Frozen):
    dead_zone: float = param(
        1 / 256,
        "magnitudes below this share of the input's last bit give 0, so silence stays silent",
        ge=0,
        le=1024,
    )

    def design(self, channels: int) -> RootDesign:
        shifts, mantissa = np.divmod(np.arange(1024), 1 << MANTISSA_BITS)
        step = 2.0 ** (MAGNITUDE_BITS - MANTISSA_BITS - 3 * shifts)
        least = mantissa * step
        middle = (least + np.maximum(step, 1) / 2) / (1 << MAGNITUDE_BITS)
        table = np.minimum(np.rint(np.cbrt(middle) * (1 << TABLE_BITS)), (1 << TABLE_BITS) - 1)
        table[least < self.dead_zone * 2 ** (filterbank.FRACTION - DROPPED)] = 0
        return RootDesign(channels=channels, table=tuple(map(int, table)))


def address(magnitude: NDArray[np.int64]) -> NDArray[np.int64]:
    limits = 1 << (MAGNITUDE_BITS - 3 * np.arange(1, MOST_SHIFTS + 1))
    shifts = (magnitude[:, None] < limits).sum(axis=1)
    return shifts << MANTISSA_BITS | magnitude << 3 * shifts >> (MAGNITUDE_BITS - MANTISSA_BITS)


# A float32 holds a magnitude exactly, and its top bits are the exponent and the leading digits.
FLOAT_SHIFT = 24 - MANTISSA_BITS
STRETCH = 2048  # values at a time, so that they stay in the processor's nearest cache


@kernel
def _root(x: NDArray, table: NDArray) -> NDArray[np.int16]:
    out, magnitude = np.empty(len(x), np.int16), np.empty(STRETCH, np.float32)
    index = magnitude.view(np.uint32)
    for start in range(0, len(x), STRETCH):
        values, roots = x[start : start + STRETCH], out[start : start + STRETCH]
        for n in range(len(values)):  # the one's complement needs no adder
            magnitude[n] = np.int32(np.int32(values[n] ^ (values[n] >> 31)) >> DROPPED)
        for n in range(len(values)):
            index[n] = index[n] >> FLOAT_SHIFT << 1 | (values[n] < 0)
        for n in range(len(values)):
            roots[n] = table[index[n]]
    return out


class Root:
    """31-bit values in, 15-bit ones out: 2^14 is the root of twice full scale."""

    def __init__(self, design: RootDesign) -> None:
        end = int(np.float32(1 << MAGNITUDE_BITS).view(np.uint32))
        magnitudes = np.arange(0, end, 1 << FLOAT_SHIFT, dtype=np.uint32).view(np.float32)
        table = np.array(design.table, np.int16)[address(magnitudes.astype(np.int64))]
        self.table = np.stack([table << OUTPUT_SHIFT, ~table], axis=1).ravel()

    def __call__(self, x: NDArray[np.int32]) -> NDArray[np.int16]:
        return _root(x.ravel(), self.table).reshape(x.shape)
