"""`flash`, with stand-ins for the programmers that print what the real ones do.

Their lines are those of Debian 12's iceprog and openFPGALoader 0.10. The tools of the build are
stood in for too: test_build.py runs the real ones.
"""

import json
import os
import shlex
from pathlib import Path

import pytest

from pulsear import api
from pulsear.api import building
from pulsear.api.assembly import make_image
from pulsear.api.cores import open_core
from pulsear.boards.flow import Family
from pulsear.golden.errors import InputError
from pulsear.host.approach import store

BAR = "[" + "=" * 50 + "] 100.00%"
START = "Parse file DONE\n00\nDetected: Winbond W25Q128 256 sectors size: 128Mb\n"
WRITE = f"\rErasing: {BAR}\nDone\n\rWriting: {BAR}\nDone\n"
VERIFY = f"Verifying write (May take time)\n\rRead flash : {BAR}\n"
LOCKED = "Error: block protection is set\n       can't unlock without --unprotect-flash\n"
ICEPROG = "init..\ncdone: high\nreset..\ncdone: low\nflash ID: 0xEF 0x70 0x18 0x00\nprogramming..\n"
NO_CABLE = "unable to open ftdi device: -3 (device not found)"
NO_BOARD = "Can't find iCE FTDI USB device (vendor_id 0x0403, device_id 0x6010 or 0x6014)."
GOOD = {
    "openFPGALoader": f"{START}{WRITE}{VERIFY}Done\nWait for CDONE DONE\n",
    "iceprog": f"{ICEPROG}reading..\naddr 0x000000   0%\rVERIFY OK\ncdone: high\nBye.\n",
}
BUILD = "--model=paper", "--alert=receding", "--set=conp.beta=0.01", "--microphone=pdm"


class Bench:
    def __init__(self, folder):
        self.folder, self.builds = folder, 0

    def programmer(self, name, printed, status=0):
        """It keeps its arguments and a copy of each file that it is given."""
        (self.folder / f"{name}.txt").write_text(printed)
        (self.folder / name).write_text(
            f'#!/bin/sh\nhere=$(dirname "$0"); echo "$@" >> "$here/calls"; for last; do :; done\n'
            f'cp "$last" "$here"; echo "Open file $last"; cat "$0.txt" >&2; exit {status}\n'
        )
        (self.folder / name).chmod(0o755)

    def written(self, name):
        return (self.folder / name).read_bytes()

    def calls(self):
        calls = self.folder / "calls"
        return calls.read_text().splitlines() if calls.exists() else []


@pytest.fixture
def bench(tmp_path, monkeypatch):
    (tools := tmp_path / "tools").mkdir()
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    bench = Bench(tools)
    for name, printed in GOOD.items():
        bench.programmer(name, printed)

    class Quick:
        """Each bitstream differs from the last."""

        def __init__(self, board, shell, seed):
            self.family = Family("toy", "top.bin", "--asc", {}, {})

        def synthesised(self):
            bench.builds += 1
            (tools / "top.bin").write_bytes(b"\x7e\xaa\x99\x7e%d" % bench.builds)
            (tools / "packed.json").write_text('{"modules": {"top": {"cells": {}}}}')
            report = {"utilization": {}, "fmax": {"clock": {"achieved": 40}}}
            (tools / "report.json").write_text(json.dumps(report))
            return tools

        def placed(self):
            return tools

    monkeypatch.setattr(building, "Flow", Quick)
    return bench


def contents(folder="build/icebreaker"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def paper(alert=(), pin="rhythm", **settings):
    changes = {name.replace("_", "."): value for name, value in settings.items()}
    return make_image(open_core("approach", "paper", changes)[1], alert, pin)


def test_what_was_built_is_what_is_flashed(pulsear, bench):
    pulsear("build", *BUILD)
    built = contents()
    assert built["model.bin"] == paper(["receding"], conp_beta=0.01) != paper()
    code, out, err = pulsear("flash")
    assert (code, bench.builds, contents()) == (0, 1, built)
    assert all(bench.written(name) == built[name] for name in ("model.bin", "pulsear.bin"))
    assert [call.split()[-2] for call in bench.calls()] == ["0", "1048576"]
    assert "police receding: long pulses" in out and "approaching" not in out
    assert "--alert receding" in err and "--set conp.beta=0.01" in err


def test_with_no_build_one_is_made_by_the_default_rule(pulsear, bench):
    code, out, _ = pulsear("flash", "--format=json")
    alerts = {row["sound"]: row["pin"] for row in json.loads(out)["alerts"]}
    assert (code, bench.builds) == (0, 1)
    assert alerts["vehicle approaching"] == "even beats"
    assert alerts["siren approaching or steady"] == "long pulses"


def test_an_option_changes_the_build_and_its_other_choices_stay(pulsear, bench):
    pulsear("build", *BUILD)
    code, out, _ = pulsear("flash", "--pin=steady", "--model-only")
    assert (code, bench.builds, len(bench.calls())) == (0, 1, 1) and "a steady level" in out
    assert bench.written("model.bin") == paper(["receding"], "steady", conp_beta=0.01)
    assert pulsear("flash", "--set=events.start=0.2")[0] == 0
    expected = paper(["receding"], "steady", conp_beta=0.01, events_start=0.2)
    assert (bench.builds, bench.written("model.bin")) == (2, expected)
    assert json.loads(contents()["report.json"])["choices"]["microphone"] == "pdm"


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        ((), ()),
        (("--model=paper",), ()),
        (("--alert=scooter",), ("model.bin",)),
        (("--alert=scooter", "--model-only"), ("model.bin",)),
        (("--set=events.start=0.2",), ("pulsear.bin", "model.bin")),
    ],
)
def test_a_dry_run_changes_no_earlier_build_and_prints_commands_that_work(
    pulsear, bench, options, changed
):
    pulsear("build", *BUILD)
    built = contents()
    code, out, err = pulsear("flash", "--dry-run", *options)
    assert (code, contents(), bench.calls()) == (0, built, []) and "alert pin" in err
    files = [Path(shlex.split(line)[-1]) for line in out.splitlines()]
    assert tuple(f.name for f in files if f.read_bytes() != built[f.name]) == changed


@pytest.mark.parametrize(
    "option", ["--set=events.start=0.2", "--microphone=i2s", "--board=upduino_v3"]
)
def test_model_only_refuses_what_the_last_built_bitstream_would(pulsear, bench, option):
    pulsear("build", *BUILD, "--out=b")
    built = contents("b")
    code, _, err = pulsear("flash", "--model-only", "--out=b", option)
    assert (code, contents("b"), bench.calls()) == (2, built, [])
    assert "last built bitstream would refuse" in err


def test_a_model_that_changed_since_the_build_is_flashed_only_if_named(pulsear, bench):
    store.save(api.load_model("paper"), "mine.npz")
    pulsear("build", "--model=mine.npz")
    store.save(api.load_model("paper", ["conp.beta=0.01"]), "mine.npz")
    assert pulsear("flash")[0] == 0 and bench.written("model.bin") == paper()
    code, _, err = pulsear("flash", "--pin=steady")
    assert code == 2 and "give --model" in err
    assert pulsear("flash", "--model=mine.npz", "--model-only")[0] == 0
    assert bench.written("model.bin") == paper(conp_beta=0.01)


def test_a_model_from_python_is_flashed_as_built(bench):
    api.build(model=api.load_model("paper", ["conp.beta=0.01"]))
    assert len(api.flash()) == 2 and bench.written("model.bin") == paper(conp_beta=0.01)
    with pytest.raises(InputError, match="give --model"):
        api.flash(alert=["scooter"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.bin", b"PLS\x02", "have changed"),
        ("report.json", b'{"board": "icebreaker"}', "another version"),
        ("report.json", b"[", "not a build's report"),
    ],
)
def test_a_build_that_is_not_whole_is_not_flashed(pulsear, bench, name, content, message):
    pulsear("build", "--model=paper")
    Path("build/icebreaker", name).write_bytes(content)
    code, _, err = pulsear("flash")
    assert (code, bench.calls()) == (2, []) and message in err


@pytest.mark.parametrize("command", ["build", "flash"])
@pytest.mark.parametrize("name", ["model.bin", "report.json", "pulsear.bin"])
def test_a_file_of_another_kind_is_not_replaced(pulsear, bench, command, name):
    Path(name).write_text("a thesis")
    code, _, err = pulsear(command, "--model=paper", "--out=.")
    assert (code, Path(name).read_text(), bench.builds) == (2, "a thesis", 0) and name in err


@pytest.mark.parametrize("name", GOOD)
def test_a_good_write_is_believed_whatever_its_folder_is_called(pulsear, bench, name):
    out = "an error; $x: can't fail"
    code, said, err = pulsear("flash", "--model-only", "--out", out, "--programmer", name)
    assert code == 0 and "Written" in said and "holds no build" in err
    assert bench.written("model.bin") == make_image(open_core("approach")[1])


@pytest.mark.parametrize(
    ("name", "status", "printed", "cause"),
    [
        ("openFPGALoader", 0, f"{START}\rErasing: {BAR}\nFail\n{VERIFY}Done\n", "erasing"),
        ("openFPGALoader", 0, f"{WRITE}{VERIFY}Fail\nVerification failed at 7\n", "failed at 7"),
        ("openFPGALoader", 0, f"{WRITE}{VERIFY}Done\nWait for CDONE FAIL\n", "did not start"),
        ("openFPGALoader", 0, f"{START}\x1b[31mflash overflow\x1b[0m\n", ": flash overflow"),
        ("openFPGALoader", 0, f"{START}{WRITE}", "without reading the flash back"),
        ("openFPGALoader", 0, f"{START}{LOCKED}{VERIFY}Fail\n", "--unprotect"),
        ("openFPGALoader", 1, f"{NO_CABLE}\nError: Failed to claim cable\n", NO_CABLE),
        ("iceprog", 2, f"init..\n{NO_BOARD}\nABORT.\n", NO_BOARD),
        ("iceprog", 3, f"{ICEPROG}Found difference between flash and file!\nABORT.\n", "Found"),
        ("iceprog", 0, f"{ICEPROG}VERIFY OK\ncdone: low\nBye.\n", "did not start"),
        ("iceprog", 9, "Something new\n", "Something new"),
    ],
)
def test_a_failed_write_is_never_called_written(pulsear, bench, name, status, printed, cause):
    bench.programmer(name, printed, status)
    code, out, err = pulsear("flash", "--model=paper", "--programmer", name)
    assert (code, out, len(bench.calls())) == (1, "", 1) and cause in err.splitlines()[-1]


def test_a_ulx3ss_bootloader_is_replaced_only_on_request(pulsear, bench):
    bench.programmer("openFPGALoader", f"{LOCKED}Error: Failed to program FPGA: \n", 1)
    code, _, err = pulsear("flash", "--board=ulx3s", "--model=paper")
    assert code == 1 and "bootloader" in err and "unprotect" not in bench.calls()[0]
    bench.programmer("openFPGALoader", f"{WRITE}{VERIFY}Done\nRefresh: DONE\n")
    assert pulsear("flash", "--board=ulx3s", "--unprotect")[0] == 0
    assert [call.rpartition(" ")[0] for call in bench.calls()[1:]] == [
        f"-b ulx3s --write-flash --verify --unprotect-flash -o {at}" for at in (0, 3 << 20)
    ]
