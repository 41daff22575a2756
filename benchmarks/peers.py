"""The paper model side by side with Brian2, and `verify` with a cocotb bench that wakes each clock.

python benchmarks/peers.py PYTHON_WITH_BRIAN2 [--write]

Brian2 2.9 needs NumPy below 2.4, so it runs in an environment of its own.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import cocotb
import numpy as np
from amaranth.back import verilog
from cocotb.clock import Clock
from cocotb.triggers import RisingEdge
from figures import publish

from pulsear import api
from pulsear.golden.approach.neurons import FIRED
from pulsear.golden.approach.synapses import UNIT
from pulsear.hdl.core import Core
from pulsear.host import audio
from pulsear.host.approach import iwasa
from pulsear.sim import cocotb_run
from pulsear.sim.probe import Probe
from pulsear.sim.simulator import Simulator
from pulsear.sim.verify import compare

sys.path.append(str(Path(__file__).parent.parent))
from tests.approach import oracle

MODEL = api.load_model("paper")
RATE = MODEL.sample_rate
SAMPLES = audio.quantise(
    iwasa.pass_by(iwasa.standing("police", RATE, np.random.default_rng(5)), RATE)
)


def seconds(job: Any) -> float:
    job()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


@cocotb.test()
async def every_clock(dut: Any) -> None:
    """The usual bench: Python drives and samples the streams on each edge."""
    taps, timing = cocotb_run.case()
    Clock(dut.clk, 10, "ns").start()
    dut.rst.value, dut.o__ready.value, dut.i__valid.value, dut.load__valid.value = 1, 1, 0, 0
    await RisingEdge(dut.clk)
    dut.rst.value, seen = 0, []
    ports = [(tap, dut[f"value{n}"]) for n, tap in enumerate(taps)]
    for name, words in ("load", MODEL.image()), ("i", SAMPLES[:1000].view(np.uint16).tolist()):
        valid, ready, payload = (dut[f"{name}__{part}"] for part in ("valid", "ready", "payload"))
        valid.value, start = 1, time.perf_counter()
        for word in words:
            payload.value = word
            while True:
                await RisingEdge(dut.clk)
                moved = int(dut.moved.value)
                seen += [int(port.value) for tap, port in ports if moved >> tap & 1]
                if ready.value:
                    break
        valid.value = 0
    timing.write_text(str((time.perf_counter() - start) * len(SAMPLES) / 1000))


def main() -> None:
    os.environ["PATH"] += os.pathsep + str(Path(__file__).resolve().parent.parent / ".tools/bin")
    with tempfile.TemporaryDirectory() as scratch:
        given, found, timing = (Path(scratch, name) for name in ("in.npz", "out.npz", "time"))
        weights = MODEL.weights["conp.weights"] / UNIT
        np.savez(given, samples=SAMPLES, rate=RATE, sos=oracle.filters(), weights=weights)
        script = Path(__file__).with_name("brian2_network.py")
        subprocess.run([sys.argv[1], script, given, found, Path(scratch, "build")], check=True)
        brian = dict(np.load(found))
        golden = seconds(lambda: MODEL.golden()(SAMPLES))

        probe = Probe(Core(MODEL.graph))
        source = {"probe.v": verilog.convert(probe, name="probe", emit_src=False)}
        cocotb_run.run(
            source, "probe", Path(__file__).stem, ([tap for tap, _ in probe.values], timing)
        )
        polled = float(timing.read_text())
    simulator = Simulator(Core(MODEL.graph))
    verified = seconds(partial(compare, MODEL.golden, simulator, MODEL.image(), lambda: [SAMPLES]))

    stages = MODEL.golden().trace(SAMPLES)
    pulses, firings = stages["pulses"].sum(axis=0), (stages["conp"][:, 1:] >= FIRED).sum(axis=0)
    shared = np.minimum(firings, brian["firings"]).sum() / max(
        firings.sum(), brian["firings"].sum()
    )
    rows = [
        ("Golden's speed over Brian2's, compilation left out", f"{brian['seconds'] / golden:.0f}x"),
        (
            "Largest difference in a channel's pulse rate",
            f"{abs(pulses / brian['pulses'] - 1).max():.1%}",
        ),
        ("CONP firings, golden / Brian2", f"{firings.sum()} / {brian['firings'].sum()}"),
        ("Share of them from the same neurons", f"{shared:.0%}"),
        ("`verify`'s speed over cocotb waking on each clock", f"{polled / verified:.0f}x"),
    ]
    publish("peers", ["A 4 s police siren, `paper` model", "Measured"], rows)


if __name__ == "__main__":
    main()
