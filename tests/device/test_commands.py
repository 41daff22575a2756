"""monitor, record and verify --port, through a pseudo-terminal to a simulated board."""

import json
import os
import select
import threading
import tty
from contextlib import contextmanager, suppress
from functools import cache

import numpy as np
import pytest
import soundfile

from pulsear.api import cores
from pulsear.api.assembly import make_image, make_shell
from pulsear.host import audio
from pulsear.host.approach import alerts
from pulsear.host.device import connection
from pulsear.host.device.sweep import sweep
from pulsear.sim.device.board import Hardware, SimulatedBoard
from tests.device import toy


@cache
def hardware(core):
    model = toy.Model() if core == "toy" else cores.open_core(core, "paper")[1]
    return Hardware(make_shell(model)), make_image(model)


@contextmanager
def terminal(board, tamper=lambda count, data: data):
    """The board waits for a reader, so that a busy computer loses nothing."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    os.set_blocking(ours, False)
    stop = threading.Event()

    def serve():
        count, unsent = 0, b""
        while not stop.is_set():
            readable, writable, _ = select.select([ours], [ours], [], 0.05)
            if readable:
                board.write(os.read(ours, 4096))
                count = count or 1
            if writable:
                count += bool(count and not unsent)  # frames since the host first spoke
                unsent = unsent or tamper(count, board.read())
                with suppress(BlockingIOError):
                    unsent = unsent[os.write(ours, unsent) :]

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield os.ttyname(theirs)
    finally:
        stop.set()
        thread.join(10)
        os.close(ours)
        os.close(theirs)


@pytest.fixture
def clip(tmp_path):
    audio.write(tmp_path / "clip.wav", audio.quantise(sweep(0.7)), 46_875)
    return tmp_path / "clip.wav"


@pytest.fixture
def toy_core(monkeypatch):
    monkeypatch.setitem(cores.CORES, "toy", toy.__name__)


def test_verify_port(pulsear, clip):
    with terminal(SimulatedBoard(*hardware("approach"))) as port:
        code, out, _ = pulsear("verify", clip, "--port", port, "--model=paper", "--format=json")
        (row,) = json.loads(out)
        assert (code, row["mismatches"]) == (0, 0) and row["compared"] > 50
        code, _, err = pulsear("verify", clip, "--port", port, "--model=paper", "--set=conp.beta=0")
        assert code == 1 and "the device holds model" in err


def test_verify_port_places_a_mismatch_of_a_core_that_the_host_feeds(
    pulsear, tmp_path, toy_core, monkeypatch
):
    audio.write(clip := tmp_path / "a.wav", np.arange(2000, dtype=np.int16), 46_875)
    code, out, _ = pulsear("verify", clip, clip, "--port=sim", "--core=toy", "--format=json")
    assert [(r["compared"], r["mismatches"]) for r in json.loads(out)] == [(250, 0)] * 2
    monkeypatch.setattr(toy.ToyDesign, "golden", lambda *_: toy.Sums(1, b"\1"))
    code, _, err = pulsear("verify", clip, "--port=sim", "--core=toy")
    assert code == 1 and "sample 15" in err


def test_monitor_shows_levels_events_and_faults(pulsear, tmp_path):
    board, log = SimulatedBoard(*hardware("toy")), tmp_path / "log.jsonl"

    def play(count, data):
        if count == 40:
            board.sound = np.resize(np.int16([0x100, 0x100 - 2048]), 64 * 260)
        if count == 320:
            board.sound = np.int16([32767])
        return data

    with terminal(board, play) as port:
        code, out, err = pulsear("monitor", "--port", port, "--seconds=0.7", "--log", log)
        first = log.read_text()
        pulsear("monitor", "--port", port, "--seconds=0.2", "--log", log)
    assert log.read_text().startswith(first) and len(log.read_text()) > len(first)
    assert "class 1 unknown  ALERT\n" in out and "FAULT: the microphone is clipping" in out
    assert code == 1 and "holds another model" in err
    readings = [r for r in map(json.loads, log.read_text().splitlines()) if r["kind"] == "reading"]
    assert readings[1]["level_dbfs"] == -27.1  # a square wave of 1,024
    assert sum(readings[1]["firings"].values()) == pytest.approx(128 * 64 / toy.EVERY, abs=1)


def test_monitor_reports_the_events_that_golden_finds(pulsear, clip):
    sound = audio.quantise(sweep(0.7))
    code, out, _ = pulsear(
        "monitor", "--port=sim", "--model=paper", "--play", clip, "--format=json"
    )
    first = next(record for record in json.loads(out) if record["kind"] == "start")
    event = next(alerts.events(cores.open_core("approach", "paper")[1], [sound]))
    assert (code, first["source"], first["motion"]) == (0, event.source, event.motion)
    assert first["alert"] == (event.motion == "approaching")
    assert first["time_s"] == pytest.approx(event.start_s, abs=0.06)  # it heard hiss first


@pytest.mark.parametrize("garbled", [False, True])
def test_record(pulsear, tmp_path, garbled):
    board = SimulatedBoard(*hardware("toy"))
    ramp = np.arange(-9000, -1000, dtype=np.int16)

    def play(count, data):
        if count == 20:
            board.sound = ramp
        return data[:99] + bytes([data[99] ^ 4]) + data[100:] if garbled and count == 60 else data

    with terminal(board, play) as port:
        arguments = tmp_path / "r.wav", "--port", port, "--seconds=0.25", "--format=json"
        code, out, _ = pulsear("record", *arguments)
    samples, rate = soundfile.read(tmp_path / "r.wav", dtype="int16")
    assert (code, rate, len(samples)) == (garbled, 46_875, round(0.25 * 46_875))
    start = samples.argmin()
    wrong = np.flatnonzero(samples[start : start + len(ramp)] != ramp) + start
    assert len(wrong) == 64 * garbled and not samples[wrong].any()
    gaps = [(p["kind"], p["time_s"], p["seconds"]) for p in json.loads(out)["problems"]]
    assert gaps == [("dropout", pytest.approx(at / rate, abs=2e-4), 0.0014) for at in wrong[:1]]


@pytest.mark.parametrize(("sent", "message"), [(b"", "nothing"), (b"\xa5noise", "only noise")])
def test_a_port_with_no_device(pulsear, tmp_path, monkeypatch, sent, message):
    monkeypatch.setattr(connection, "SILENCE", 0.3)
    with terminal(SimulatedBoard(*hardware("toy")), lambda count, data: sent) as port:
        code, _, err = pulsear("record", tmp_path / "r.wav", "--port", port)
    assert code == 1 and message in err and not list(tmp_path.iterdir())


def test_a_missing_port_is_one_line(pulsear, tmp_path):
    code, out, err = pulsear("monitor", "--port", tmp_path / "none", "--format=json")
    assert (code, out, err.count("\n")) == (2, "", 1) and "serial port" in err
