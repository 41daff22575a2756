import json
import os
import re
import subprocess

import numpy as np
import pytest
from amaranth.sim import Simulator

from examples.level_meter import DESIGN, LevelMeter
from pulsear import api
from pulsear.boards import tools
from pulsear.golden import leaky
from pulsear.golden.errors import InputError
from pulsear.host import audio
from pulsear.host.device.sweep import sweep
from pulsear.sim import verilator


def verilate(folder, *arguments):
    environment = os.environ | verilator.environment()
    subprocess.run(["verilator", *arguments], cwd=folder, env=environment, check=True, timeout=300)


def bench(folder, name):
    """As docs/export.md has it, with junk in every RAM that has no initial value."""
    verilate(folder, "--binary", "-Wno-WIDTH", "-o", "../bench", f"{name}_bench.v", f"{name}.v")
    return rerun(folder)


def rerun(folder):
    command = [folder / "bench", "+verilator+rand+reset+2"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout[:4]


def test_change_a_neuron_verify_and_export(pulsear, tmp_path):
    audio.write(clip := tmp_path / "clip.wav", audio.quantise(sweep(0.7)), 46_875)
    changed = "--model=paper", "--set=conp.refractory=0.004", "--format=json"
    code, out, _ = pulsear("verify", clip, *changed)
    assert (code, json.loads(out)[0]["mismatches"]) == (0, 0)

    code, out, _ = pulsear("export", *changed, "--out", tmp_path, "--prefix=ear")
    assert (code, json.loads(out)["module"]) == (0, "ear_approach")
    expected = tmp_path / "ear_approach_expected.hex"
    api.export(tmp_path / "before", "paper", prefix="ear")
    assert len(expected.read_text()) > len((tmp_path / "before" / expected.name).read_text())

    text = (tmp_path / "ear_approach.v").read_text()
    assert all(name.startswith("ear_") for name in re.findall(r"^module (\S+)", text, re.M))
    assert "SB_" not in text and ".py" not in text
    verilate(tmp_path, "--lint-only", "ear_approach.v")
    assert bench(tmp_path, "ear_approach") == (0, "PASS")
    *good, last = expected.read_text().split()
    expected.write_text("\n".join([*good, f"{int(last, 16) ^ 1:x}\n"]))
    code, verdict = rerun(tmp_path)
    assert code and verdict == "FAIL"

    script = "read_verilog ear_approach.v; synth_xilinx -top ear_approach -flatten; check -assert"
    tools.yosys(f"{script}; tee -o cells.json stat -json", tmp_path)
    cells = json.loads((tmp_path / "cells.json").read_text())["design"]["num_cells_by_type"]
    assert cells["DSP48E1"] == 6 and cells["RAMB36E1"] > 0
    assert not [kind for kind in cells if kind.startswith("$") and kind != "$scopeinfo"]


def test_the_learning_block_by_the_name_of_a_stream(pulsear, tmp_path):
    options = "--model=paper", "--set=learning.on_device=true", "--block=drive"
    assert pulsear("export", *options, "--out", tmp_path)[0] == 0
    assert bench(tmp_path, "pulsear_drive") == (0, "PASS")


def test_the_header_says_what_each_port_carries(tmp_path):
    api.export(tmp_path, "paper", block="bank", words=10)
    text = (tmp_path / "pulsear_bank.v").read_text()
    channels = len(api.load_model("paper").graph.bank.channels)
    assert re.search(r"^// +i +in +s25\. One value at a time", text, re.M)
    assert re.search(rf"^// +o +out +s31\. Rows of {channels} values", text, re.M)


def test_a_core_with_no_microphone_needs_an_input(tmp_path):
    with pytest.raises(InputError, match="needs --input"):
        api.export(tmp_path, core="music")


@pytest.mark.parametrize(
    ("option", "message"),
    [("--prefix=a;b", "Verilog name"), ("--block=ear", "choose from"), ("--words=3", "too short")],
)
def test_bad_options(pulsear, tmp_path, option, message):
    code, _, err = pulsear("export", "--model=paper", "--out", tmp_path / "v", option)
    assert code == 2 and message in err and not list(tmp_path.iterdir())


def test_the_level_meter_example():
    meter, samples = LevelMeter(), np.random.default_rng(0).integers(-32768, 32768, 50)
    levels = []

    async def drive(ctx):
        for sample in samples.tolist():
            ctx.set(meter.samples.payload, sample)
            ctx.set(meter.samples.valid, 1)
            await ctx.tick().until(meter.samples.ready)
            ctx.set(meter.samples.valid, 0)
            await ctx.tick().repeat(8)
            levels.append(ctx.get(meter.level))

    simulator = Simulator(meter)
    simulator.add_clock(1e-6)
    simulator.add_testbench(drive)
    simulator.run_until(1e-3)
    sizes = np.maximum(samples, ~samples).astype(np.int16)[:, None]
    assert levels == leaky.Leaky(DESIGN)(sizes).ravel().tolist()


def test_an_export_replaces_its_own_files_and_no_others(pulsear, tmp_path):
    export = "export", "--model=paper", "--block=dc", "--words=50", "--out", tmp_path
    assert pulsear(*export)[0] == pulsear(*export)[0] == 0
    (tmp_path / "pulsear_dc.v").write_text("module mine; endmodule")
    assert pulsear(*export)[0] == 2
    assert (tmp_path / "pulsear_dc.v").read_text() == "module mine; endmodule"
