"""`record` as a real process, on a serial port with a real one's small buffer."""

import fcntl
import json
import os
import resource
import select
import signal
import struct
import subprocess
import sys
import termios
import time
import tty
import wave
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import serial

from pulsear.golden.device import frames
from pulsear.golden.device.crc import crc16
from pulsear.host.device import take

PROGRAM = sys.executable, "-c", "from pulsear.cli.main import main; main()"
BUFFER = 4095  # bytes that Linux holds for a serial port. Beyond a few more, they are lost
PAUSE = 147  # frames in 200 ms


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.002)
    return condition()


class Port:
    """A device whose samples count up, behind a buffer that drops what does not fit.

    A pseudo-terminal would hold the device back instead. Its time is counted in frames: before a
    frame is dropped, a reader has `patience` to make room, so a busy computer loses nothing.
    """

    def __init__(self):
        self.ours, self.theirs = os.openpty()
        tty.setraw(self.theirs)
        self.name, self.number, self.dropped, self.patience = os.ttyname(self.theirs), 0, 0, 5

    def waiting(self):
        select.select([self.theirs], [], [], 0)  # lets the kernel finish moving bytes
        return struct.unpack("i", fcntl.ioctl(self.theirs, termios.FIONREAD, bytes(4)))[0]

    def has_room(self):
        return self.waiting() + frames.SIZE <= BUFFER

    def send(self, count):
        for _ in range(count):
            words = np.zeros((64, 2), "<u2")
            words[:, 0] = 64 * self.number + np.arange(64)
            words[:3, 1] = 0x1A5, self.number, frames.Status.READY | frames.Status.AUDIO
            data, self.number = words.tobytes()[:-2], self.number + 1
            if until(self.has_room, 0 if self.dropped else self.patience):
                os.write(self.ours, data + crc16(data))
            else:
                self.dropped += 1


@pytest.fixture
def port(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    port = Port()
    yield port
    os.close(port.ours)
    os.close(port.theirs)


def held():
    """The take's samples, by a reader that believes its header."""
    if not Path("take.wav").exists() or Path("take.wav").stat().st_size <= 44:
        return np.empty(0, np.uint16)
    try:
        with wave.open("take.wav") as file:
            assert file.getparams()[:3] == (1, 2, 46_875)
            return np.frombuffer(file.readframes(file.getnframes()), "<u2")
    except wave.Error:  # between its first samples and its first header
        return np.empty(0, np.uint16)


def is_whole(port):
    """Whether the take runs with no gap up to the last sample that was sent."""
    samples = held()
    last = (64 * port.number - 1) % 65536
    return len(samples) > 0 and samples[-1] == last and (np.diff(samples) == 1).all()


@contextmanager
def recording(port, file_limit=None):
    def prepare():
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            signal.signal(number, signal.SIG_DFL)
        if file_limit:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))

    with subprocess.Popen(
        [*PROGRAM, "record", "take.wav", "--port", port.name, "--format=json"],
        stdout=subprocess.PIPE,
        process_group=0,
        preexec_fn=prepare,
    ) as run:
        try:
            assert select.select([port.ours], [], [], 60)[0], "it never asked for sound"
            assert until(lambda: time.sleep(0.02) or port.send(1) or len(held()))
            yield run
        finally:
            run.kill()


def test_the_model_of_the_buffer_loses_frames_when_nobody_reads(port):
    port.patience = 0
    for _ in range(PAUSE):  # on a busy computer the kernel takes a while to pass each frame on
        port.send(1)
        assert until(lambda: port.waiting() == (port.number - port.dropped) * frames.SIZE)
    assert port.dropped == PAUSE - 15


def test_a_pause_of_the_whole_host_loses_no_frame(port):
    with recording(port) as run:
        os.killpg(run.pid, signal.SIGSTOP)
        os.waitpid(run.pid, os.WUNTRACED)
        port.send(PAUSE)
        os.killpg(run.pid, signal.SIGCONT)
        port.send(10)
        assert port.dropped == 0 and until(lambda: is_whole(port))
        run.send_signal(signal.SIGINT)
        assert json.load(run.stdout)["problems"] == []


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_leaves_all_that_was_heard_and_frees_the_port(port, name):
    with recording(port) as run:
        port.send(50)
        assert until(lambda: is_whole(port))
        os.killpg(run.pid, signal.Signals[name])
        out, _ = run.communicate()
    assert is_whole(port) and len(held()) > 64 * 50
    if name != "SIGKILL":
        assert (run.returncode, json.loads(out)["seconds"]) == (0, round(len(held()) / 46_875, 4))

    def opens():
        try:
            return serial.Serial(port.name, exclusive=True).close() is None
        except OSError:
            return False

    assert until(opens, 10)


def test_a_full_disk_keeps_what_fitted(port):
    """A limit on the size of files fails a write part of the way through, as a full disk does."""
    with recording(port, file_limit=44 + 128 * 100 + 51) as run:
        port.send(100)
        out, _ = run.communicate()
    (problem,) = json.loads(out)["problems"]
    assert run.returncode == 1 and problem["fault"] == "take.wav: File too large"
    assert len(held()) == 6400 and (np.diff(held()) == 1).all()
    assert Path("take.wav").stat().st_size == 44 + 128 * 100


def test_a_board_that_is_unplugged_leaves_all_that_was_heard(port):
    with recording(port) as run:
        port.send(20)
        assert until(lambda: is_whole(port))
        with Path(os.devnull).open() as nothing:
            os.dup2(nothing.fileno(), port.ours)  # closes our end, which hangs the port up
        out, _ = run.communicate()
    assert run.returncode == 1 and is_whole(port)
    assert f"{port.name}: the device" in json.loads(out)["problems"][0]["fault"]


def test_a_take_stops_before_its_header_would_wrap(port, monkeypatch):
    monkeypatch.setattr(take, "LIMIT", 10)
    file = take.Take("take.wav", 46_875)
    file.write(np.int16([1, 2, 3]))
    with pytest.raises(OSError, match="holds no more"):
        file.write(np.int16([4, 5, 6]))
    file.close()
    assert held().tolist() == [1, 2, 3]


def test_a_take_that_has_only_just_begun_is_not_taken_over(pulsear, port):
    first = take.Take("take.wav", 46_875)
    code, _, err = pulsear("record", "take.wav", "--port", port.name)
    first.write(np.int16([7]))
    first.close()
    assert (code, held().tolist()) == (2, [7]) and "being recorded" in err


@pytest.mark.parametrize("words", [("record", "old.wav"), ("monitor", "--log", "old.wav")])
def test_an_old_take_is_never_touched(pulsear, port, words):
    Path("old.wav").write_bytes(b"RIFF and the rest")
    code, _, err = pulsear(*words, "--port", port.name)
    assert (code, Path("old.wav").read_bytes()) == (2, b"RIFF and the rest") and "exists" in err
