"""The cocotb testbench of every block and core. `check` builds one and runs these tests on it."""

import random
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import cocotb
import numpy as np
from amaranth.back import verilog
from cocotb.triggers import FallingEdge, RisingEdge, Timer, with_timeout
from numpy.typing import NDArray

from pulsear.hdl.block import Block
from pulsear.hdl.core import Core
from pulsear.hdl.power_up import Junk
from pulsear.sim import cocotb_run
from pulsear.sim.comparison import Comparison
from pulsear.sim.probe import Probe

CLOCK_NS = 10
PATIENCE = 10_000  # idle clocks that end a run
SLOWEST = 1000  # clocks for each value in or out, after which a run has failed


class Case(NamedTuple):
    words: NDArray
    image: bytes
    expected: Mapping[str, NDArray]
    stages: list[str]  # of each tap


def check(
    block: Block,
    words: NDArray,
    expected: Mapping[str, NDArray] | NDArray,
    image: bytes = b"",
    test: str | None = None,
) -> None:
    """Raise CheckError unless `words` give golden's output: a core's stages, or a block's `o`."""
    probe = Probe(block, block.taps if isinstance(block, Core) else {"o": block.o})
    record = " ".join(
        f'if (moved[{n}]) $fwrite(log, "%u%u", 32\'d{n},'
        f" 32'({'$signed' * shape.signed}(probe.tap{n})));"
        for n, shape in enumerate(probe.shapes)
    )
    harness = resources.files(__package__).joinpath("harness.v").read_text()
    sources = {
        "probe.v": verilog.convert(probe, name="probe", platform=Junk(), emit_src=False),
        "harness.v": f"`define PATIENCE {PATIENCE}\n`define RECORD {record}\n{harness}",
    }
    stages = expected if isinstance(expected, Mapping) else {"o": expected}
    words = words.ravel().astype(np.int64) & 0xFFFF_FFFF
    files = {
        "input.hex": "".join(f"{word:x}\n" for word in words.tolist()),
        "image.hex": image.hex("\n") + "\n",
    }
    case = Case(words, image, stages, probe.stages)
    cocotb_run.run(sources, "harness", __name__, case, test, ["--no-public-flat-rw"], files)


async def start(dut: Any, case: Case, stall: int) -> None:
    """A single clock of reset, then the stimulus from its beginning."""
    await FallingEdge(dut.clk)
    dut.rst.value, dut.stall.value = 1, stall
    dut.words.value, dut.bytes.value = len(case.words), len(case.image)
    dut.most.value = sum(values.size for values in case.expected.values())
    await FallingEdge(dut.clk)
    dut.rst.value = 0


async def finish(dut: Any, case: Case) -> None:
    values = len(case.words) + len(case.image) + int(dut.most.value)
    await with_timeout(RisingEdge(dut.finished), (values * SLOWEST + 2 * PATIENCE) * CLOCK_NS, "ns")
    assert not dut.broken.value, "its output changed while it waited"
    taps, values = np.frombuffer(Path("taps.bin").read_bytes(), "<i4").reshape(-1, 2).T
    stage = np.array([case.stages.index(name) for name in case.stages])[taps]
    comparison = Comparison(case.expected)
    comparison.add(case.expected, {n: values[stage == case.stages.index(n)] for n in case.stages})
    fault = comparison.finish()
    assert fault is None, fault
    assert dut.loaded.value == len(case.image), "it stopped taking its image"
    assert dut.sent.value == len(case.words), "it stopped taking input"
    assert all(comparison.compared.values()), "the stimulus does not reach every stage"


@cocotb.test()
async def flat_out(dut: Any) -> None:
    """From power-up, with junk in RAM."""
    case = cocotb_run.case()
    await start(dut, case, stall=0)
    await finish(dut, case)


@cocotb.test()
@cocotb.parametrize(stall=[100, 235])
async def stalled(dut: Any, stall: int) -> None:
    case = cocotb_run.case()
    await start(dut, case, stall)
    await finish(dut, case)


@cocotb.test()
async def reset_in_mid_stream(dut: Any) -> None:
    case = cocotb_run.case()
    for _ in range(4):
        await start(dut, case, stall=60)
        clocks = random.randrange(1, 2 * len(case.image) + 3 * len(case.words))
        await Timer(clocks * CLOCK_NS, "ns")
    await start(dut, case, stall=20)
    await finish(dut, case)
