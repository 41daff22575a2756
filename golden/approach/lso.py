"""The LSO arrays, equations (5) to (8): each compares two pulse trains by their leaky traces.

A neuron weighs one trace by 1 and the other by -w, so it fires when their ratio passes w (on the
positive side) or 1/w (on the negative side). Those ratios, sorted, are a ladder, and the number of
rungs that the ratio has passed, its position, gives the firing of the whole array.
"""

from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from pulsear.golden.kernel import kernel
from pulsear.golden.leaky import LeakyDesign, leak
from pulsear.golden.params import Frozen, param, require
from pulsear.golden.stage import Frame, StageDesign, Weights

RUNG_SHIFT = 12
POSITION_BITS = 6
MOST_ROWS = 512
Seconds = Annotated[float, Field(ge=0, le=60)]
Rung = Annotated[int, Field(ge=1, lt=1 << 15)]
Index = Annotated[int, Field(ge=0, lt=1024)]


class LsoDesign(StageDesign):
    """Each row of `compare` is an array in every channel: a trace, the trace that it is weighed
    against, and how many channels further up that one lies. The edge channels stand in for any
    beyond them.
    """

    component: ClassVar = "pulsear.hdl.approach.lso:Lso"

    channels: int = Field(ge=1, le=64)
    traces: int = Field(ge=1, le=16)  # for each channel
    compare: tuple[tuple[Index, Index, int], ...] = Field(min_length=1)
    ladder: tuple[Rung, ...] = Field(min_length=1, max_length=(1 << POSITION_BITS) - 1)
    all_at_once: bool  # whether a step refreshes every array, or one in turn

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        named = max(max(row[:2]) for row in self.compare)
        require(named < self.traces, "an LSO array names a trace that does not exist")
        require(
            self.arrays_in_all <= MOST_ROWS, f"lso.compare: more than {MOST_ROWS} arrays in all"
        )
        require(list(self.ladder) == sorted(self.ladder), "the LSO's ladder is not in order")
        return self

    @property
    def arrays_in_all(self) -> int:
        return self.channels * len(self.compare)

    @property
    def per_step(self) -> int:
        return self.arrays_in_all if self.all_at_once else 1

    @property
    def rows(self) -> list[tuple[int, int]]:
        """For each array of each channel, the numbers of its two traces among all of them."""
        return [
            (c * self.traces + a, min(max(c + up, 0), self.channels - 1) * self.traces + b)
            for c in range(self.channels)
            for a, b, up in self.compare
        ]

    @property
    def takes(self) -> Frame:
        return Frame(1, self.channels * self.traces)

    @property
    def gives(self) -> Frame:
        return Frame(1, self.per_step)

    def golden(self, weights: Weights) -> "Lso":
        return Lso(self)


class LsoParams(Frozen):
    delay: tuple[Seconds, ...] = param(
        (0.0, 0.4), "each trace's delay in s", min_length=1, max_length=16
    )
    tau: tuple[Seconds, ...] = param(
        (0.1,), "time constant in s: one for all traces, or one each", min_length=1
    )
    compare: tuple[tuple[Index, Index, int], ...] = param(
        ((0, 1, 0),),
        "the arrays of each channel: [trace, against trace, of the channel this far up]",
        min_length=1,
    )
    side: int = param(25, "K: neurons on each side of the centre", ge=2, le=32)
    inner: int = param(5, "b: the first outer neuron", ge=1)
    alpha: float = param(60.0, "outer neurons per tenfold ratio; at 60, one is 1 dB", gt=0)
    gamma: float = param(60.0, "inner neurons per tenfold ratio", gt=0)

    @field_validator("tau", mode="before")
    @classmethod
    def _one_for_all(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else (value,)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count = len(self.delay)
        require(len(self.tau) in (1, count), f"tau needs 1 or {count} values")
        require(max(max(row[:2]) for row in self.compare) < count, f"there are {count} traces")
        require(self.inner <= self.side, "inner must be at most side")
        span = max((self.inner - 1) / self.gamma, (self.side - self.inner) / self.alpha)
        require(span < 0.9, "alpha and gamma must keep every weight between 1/7.9 and 7.9")
        return self

    def trace_design(self, channels: int, step_rate: float, count_bits: int) -> LeakyDesign:
        taus = np.broadcast_to(self.tau, len(self.delay))
        leaks = [leak(tau, step_rate) for tau in taus]
        return LeakyDesign.of("lso.tau", leaks, channels, signed=False, input_bits=count_bits)

    def rungs(self) -> NDArray[np.int64]:
        """For neurons -K..K, the ratio at which each changes; 0 for the silent centre."""
        i = np.arange(1, self.side + 1)
        weight = 10 ** np.where(i < self.inner, i / self.gamma, (i - self.side) / self.alpha)
        ratios = np.concatenate([1 / weight[::-1], [0], weight])
        return np.rint(ratios * (1 << RUNG_SHIFT)).astype(np.int64)

    def ladder(self) -> NDArray[np.int64]:
        return np.unique(self.rungs())[1:]

    def firing(self) -> NDArray[np.bool_]:
        """(positions, 2K + 1): which neurons fire at each position."""
        ladder = self.ladder()
        passed = np.arange(len(ladder) + 1)[:, None] > np.searchsorted(ladder, self.rungs())
        neuron = np.arange(-self.side, self.side + 1)
        return np.where(neuron > 0, passed, ~passed & (neuron < 0))

    def design(self, channels: int, all_at_once: bool) -> LsoDesign:
        ladder = self.ladder()
        require(len(ladder) < 1 << POSITION_BITS, "lso.side: more than 63 different ratios")
        return LsoDesign.parse(
            {
                "channels": channels,
                "traces": len(self.delay),
                "compare": self.compare,
                "ladder": ladder.tolist(),
                "all_at_once": all_at_once,
            }
        )


@kernel
def _compare(x: NDArray, rows: NDArray, row: int, per_step: int, passed: NDArray) -> NDArray:
    """a > rung * b for the rungs up to (a - 1) // b, and `passed` counts those."""
    out = np.empty((len(x), per_step), np.uint8)
    for t in range(len(x)):
        for k in range(per_step):
            a, b = x[t, rows[row, 0]] << RUNG_SHIFT, x[t, rows[row, 1]]
            ratio = np.uint32(a - 1) // np.uint32(b) if b else np.uint32(1 << 15)
            out[t, k] = passed[min(ratio, np.uint32(1 << 15))] if a else 0
            row = row + 1 if row + 1 < len(rows) else 0
    return out


class Lso:
    """(steps, traces) in, (steps, per_step) of positions out."""

    def __init__(self, design: LsoDesign) -> None:
        self.per_step = design.per_step
        self.rows = np.array(design.rows, np.uint16)
        self.passed = np.bincount(design.ladder, minlength=(1 << 15) + 1).cumsum().astype(np.uint8)
        self.row = 0

    def __call__(self, traces: NDArray[np.int16]) -> NDArray[np.uint8]:
        out = _compare(traces, self.rows, self.row, self.per_step, self.passed)
        self.row = (self.row + out.size) % len(self.rows)
        return out
