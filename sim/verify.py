"""Running an input through golden and the compiled gateware, and finding where they part."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pulsear.golden.chain import BLOCK, Chain
from pulsear.sim.comparison import Comparison, Mismatch
from pulsear.sim.simulator import Simulator

Blocks = Callable[[], Iterable[NDArray]]  # called again to place a mismatch
WAVE_CLOCKS = 1000  # on each side of a mismatch


def _small(blocks: Blocks) -> Iterator[NDArray]:
    for block in blocks():
        rows = max(1, BLOCK * len(block) // max(1, block.size))
        yield from (block[at : at + rows] for at in range(0, len(block), rows))


def place(golden: Callable[[], Chain], blocks: Blocks, fault: Mismatch) -> dict[str, int | None]:
    """The input on which golden produces the value, and its channel."""
    scout, follower = golden(), golden()
    sample = values = 0
    for block in _small(blocks):
        inside = values + scout.trace(block)[fault.stage].size > fault.index
        for part in block[:, None] if inside else [block]:
            output = follower.trace(part)[fault.stage]
            values += output.size
            if values > fault.index:
                width = output.shape[1] if output.ndim > 1 else 1
                return {"sample": sample, "channel": fault.index % width}
            sample += len(part)
    return {"sample": sample, "channel": None}


def compare(
    golden: Callable[[], Chain], simulator: Simulator, image: bytes, blocks: Blocks
) -> dict[str, Any]:
    chain, run = golden(), simulator.start(image)
    comparison = Comparison(chain.streams)
    for block in _small(blocks):
        comparison.add(chain.trace(block), run.send(block))
    comparison.add({}, run.finish())
    fault = comparison.finish()
    return {
        "compared": sum(comparison.compared.values()),
        "mismatches": sum(comparison.mismatches.values()),
        "stages": {
            name: {"compared": count, "mismatches": comparison.mismatches[name]}
            for name, count in comparison.compared.items()
        },
        "first": fault and fault._asdict() | place(golden, blocks, fault),
    }


def write_waves(
    fast: Simulator,
    full: Simulator,
    image: bytes,
    blocks: Blocks,
    stage: str,
    index: int,
    path: Path,
) -> None:
    """Save every signal around a stage's value, or around the last one if it never comes."""

    def clock_of(value: int) -> int:
        run = fast.start(image)
        run.counters.watch_stage, run.counters.watch_left = run.stages.index(stage), value
        start = run.counters.clock
        for block in _small(blocks):
            run.send(block)
            if run.counters.watch_clock:
                break
        run.finish()
        return run.counters.watch_clock or (clock_of(value - 1) if value == index else start)

    clock, run = clock_of(index), full.start(image)
    run.counters.waves_from, run.counters.waves_to = clock - WAVE_CLOCKS, clock + WAVE_CLOCKS
    for block in _small(blocks):
        run.send(block)
        if run.counters.clock > clock + WAVE_CLOCKS:
            break
    else:
        run.finish()
    run.save_waves(path)
