"""The golden model of a whole graph."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.graph import INPUT, Graph
from pulsear.golden.stage import Stage, Weights

BLOCK = 12288  # inputs at a time, so that every stage's output stays in the processor's cache
WORTH_A_CALL = 2048  # values; a stage with fewer waiting would spend its time on being called


def _joined(parts: Sequence[NDArray]) -> NDArray:
    filled = [part for part in parts if part.size] or parts[:1]
    if not filled:
        return np.empty(0, np.int32)
    return filled[0] if len(filled) == 1 else np.concatenate(filled)


class Chain:
    """Runs each stage's golden model in turn. Any split of the input gives the same bits."""

    def __init__(self, graph: Graph, weights: Weights = MappingProxyType({})) -> None:
        self.graph, self.streams = graph, graph.streams
        self.models = {stage.name: stage.design.golden(weights) for stage in graph.stages}
        # What each stream has given that each of its takers has not had yet.
        self._waiting: dict[str, dict[str, list[NDArray]]] = defaultdict(dict)
        for stage in graph.stages:
            for stream in stage.inputs:
                self._waiting[stream][stage.name] = []
        self._returning = [
            parts for stream in graph.returning for parts in self._waiting[stream].values()
        ]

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
            self._pass(block, kept, 0 if n == len(blocks) or self._returning else WORTH_A_CALL)
            while any(part.size for parts in self._returning for part in parts):
                self._pass(block[:0], kept, 0)
        return {name: _joined(parts) for name, parts in kept.items()}

    def _pass(self, block: NDArray, kept: dict[str, list[NDArray]], least: int) -> None:
        """Run every stage that has at least so many values waiting."""
        self._give(INPUT, block, kept)
        for stage in self.graph.stages:
            if sum(part.size for part in self._waiting[stage.inputs[0]][stage.name]) >= least:
                self._run(stage, kept)

    def _run(self, stage: Stage, kept: dict[str, list[NDArray]]) -> None:
        inputs = []
        for stream in stage.inputs:
            parts = self._waiting[stream][stage.name]
            inputs.append(_joined(parts))
            parts.clear()
        result = self.models[stage.name](*inputs)
        for port, stream in stage.streams.items():
            self._give(stream, result[port] if isinstance(result, dict) else result, kept)

    def _give(self, stream: str, values: NDArray, kept: dict[str, list[NDArray]]) -> None:
        for parts in self._waiting[stream].values():
            parts.append(values)
        if stream in kept:
            kept[stream].append(values)


def in_blocks(function: Callable[[NDArray], NDArray], x: NDArray, rows: int = BLOCK) -> NDArray:
    """`function` on so many rows of `x` at a time, joined."""
    return np.concatenate([function(x[at : at + rows]) for at in range(0, max(len(x), 1), rows)])
