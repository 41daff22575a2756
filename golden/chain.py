"""The golden model of a whole graph."""

from collections import defaultdict
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.graph import INPUT, Graph
from pulsear.golden.params import require
from pulsear.golden.stage import Golden, Stage, Weights

BLOCK = 8192  # inputs at a time, so that every stage's output stays in the processor's cache
WORTH_A_CALL = 2048  # values; a stage with fewer waiting would spend its time on being called
NOTHING = np.empty(0, np.int32)


def _joined(parts: Sequence[NDArray]) -> NDArray:
    """Empty parts are left out, as their shape and type may be those of `NOTHING`."""
    if len(parts) == 1:
        return parts[0]
    filled = [part for part in parts if part.size] or parts[:1] or [NOTHING]
    return filled[0] if len(filled) == 1 else np.concatenate(filled)


class _Runner:
    """One stage's golden model, and what waits at each of its input ports."""

    def __init__(self, stage: Stage, model: Golden) -> None:
        self.model, self.streams = model, stage.streams
        self._no_port = f"{stage.name} does not have all of the ports {', '.join(self.streams)}"
        self.queues: list[list[NDArray]] = [[] for _ in stage.inputs]
        self.waiting = 0  # values, at all ports together
        # Kept until the next replaces it. If every stage let go at once, the memory would return
        # to the system after each block, and faulting it back in can double the time.
        self.given: dict[str, NDArray] = {}

    def run(self) -> dict[str, NDArray]:
        """Give it all that waits, and return what it gives on each output port."""
        result = self.model(*map(_joined, self.queues))
        for queue in self.queues:
            queue.clear()
        self.waiting = 0
        self.given = result if isinstance(result, dict) else {"o": result}
        require(self.streams.keys() <= self.given.keys(), self._no_port)
        return self.given


class Chain:
    """Runs each stage's golden model in turn. Any split of the input gives the same bits.

    A stage with several input ports gets whatever has reached each, and keeps what it cannot use
    yet. The stages of a loop run again until nothing is left in it.
    """

    def __init__(self, graph: Graph, weights: Weights = MappingProxyType({})) -> None:
        self.graph, self.streams = graph, graph.streams
        self.models = {stage.name: stage.design.golden(weights) for stage in graph.stages}
        self._runners = [_Runner(stage, self.models[stage.name]) for stage in graph.stages]
        self._takers: dict[str, list[tuple[_Runner, list[NDArray]]]] = defaultdict(list)
        for stage, runner in zip(graph.stages, self._runners, strict=True):
            for stream, queue in zip(stage.inputs, runner.queues, strict=True):
                self._takers[stream].append((runner, queue))

    def trace(self, x: NDArray) -> dict[str, NDArray]:
        """Advance over `x`, and return what moved on every stream."""
        return self._advance([x], self.streams)

    def __call__(self, x: NDArray) -> NDArray:
        """Advance over `x`, and return the output."""
        blocks = [x[at : at + BLOCK] for at in range(0, max(len(x), 1), BLOCK)]
        return self._advance(blocks, self.streams[-1:])[self.streams[-1]]

    def _advance(self, blocks: Sequence[NDArray], wanted: Sequence[str]) -> dict[str, NDArray]:
        kept: dict[str, list[NDArray]] = {name: [] for name in wanted}
        for n, block in enumerate(blocks, 1):
            self._give(INPUT, block, kept)
            self._pass(kept, WORTH_A_CALL if n < len(blocks) else 0)
        while self._pass(kept, 1):  # only a loop leaves anything waiting
            pass
        return {name: _joined(parts) for name, parts in kept.items()}

    def _pass(self, kept: dict[str, list[NDArray]], least: int) -> bool:
        """Run every stage that has at least so many values waiting, and say whether any had."""
        ran = False
        for runner in self._runners:
            if runner.waiting >= least:
                given, ran = runner.run(), True
                for port, stream in runner.streams.items():
                    self._give(stream, given[port], kept)
        return ran

    def _give(self, stream: str, values: NDArray, kept: dict[str, list[NDArray]]) -> None:
        for runner, queue in self._takers[stream]:
            queue.append(values)
            runner.waiting += values.size
        if stream in kept:
            kept[stream].append(values)


class WholeRows:
    """Gathers values, however they are split, into rows. A row's beginning waits for its end."""

    def __init__(self, columns: int, dtype: type[np.integer]) -> None:
        self.columns, self.held = columns, np.empty(0, dtype)

    def __call__(self, values: NDArray) -> NDArray:
        joined = _joined([self.held, np.ascontiguousarray(values, self.held.dtype).ravel()])
        whole = len(joined) - len(joined) % self.columns
        self.held = joined[whole:].copy()
        return joined[:whole].reshape(-1, self.columns)


def in_blocks(function: Any, x: NDArray, rows: int = BLOCK) -> NDArray:
    """`function` on so many rows of `x` at a time, joined."""
    return np.concatenate([function(x[at : at + rows]) for at in range(0, max(len(x), 1), rows)])
