"""Every command, given a chosen channel, an odd file name, a mixed folder or a stalled stream."""

import fcntl
import io
import json
import os
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from pulsear import api
from pulsear.api.cores import open_core
from pulsear.cli.main import main
from pulsear.host import audio, decoding
from pulsear.host.approach import iwasa
from pulsear.host.soundscape import clock, sound
from pulsear.host.soundscape import store as maps
from tests.recordings import encode, wav, wav_header
from tests.soundscape import logs
from tests.soundscape.maps import untrained

RATE = 46_875
PASS = iwasa.pass_by(iwasa.standing("scooter", RATE, np.random.default_rng(11)), RATE)
PROGRAM = sys.executable, "-c", "from pulsear.cli.main import main; main()"
QUICK = "--set learning.epochs=1 --set learning.tuning=1"
LATIN_1 = os.fsdecode(b"caf\xe9")
# {} is the name of a sound and of its labels. Those with --out are judged by that file too.
READERS = [
    "detect {}.wav --model paper",
    "detect {}.wav --model paper --plot plot.svg",
    "detect {}.wav --model paper --trace out",
    "evaluate {} --model paper --other {}.wav",
    f"train {{}} --preset paper --validation 0 {QUICK} --out out",
    "sweep {} --model paper --out sweep.csv",
    "soundscape train {}.wav --from map.npz --out out",
    "soundscape analyse {}.wav --model map.npz --report out",
    "music kind {}.wav",
    "music notes {}.wav",
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    maps.save(untrained(), "map.npz")


def make(name, samples):
    """A sound, and a folder that labels a copy of it."""
    Path(name, "scooter").mkdir(parents=True, exist_ok=True)
    for path in Path(f"{name}.wav"), Path(name, "scooter", f"{name}.wav"):
        path.write_bytes(wav(audio.quantise(samples), RATE))


def with_static(samples):
    return np.c_[np.random.default_rng(0).uniform(-0.5, 0.5, len(samples)), samples]


@pytest.mark.parametrize("words", READERS)
def test_a_chosen_channel_gives_what_it_gives_alone(pulsear, words):
    def run(*more):
        result = pulsear(*words.replace("{}", "a").split(), "--format", "json", *more)
        if "--trace" in words:  # its archive holds the time of day
            return *result, np.load("out")["samples"].tolist()
        return *result, "out" in words.split() and Path("out").read_bytes()

    make("a", PASS)
    alone = run()
    make("a", with_static(PASS))
    assert run("--channel", 2) == alone and alone[0] == 0, alone[2]
    code, _, err, _ = run("--channel", 3)
    assert code == 2 and "a.wav: has no channel 3" in err
    if "sweep" not in words:  # whose runs are processes of their own
        assert run()[2].count("a.wav: channels 1 and 2 are unrelated") == 1 + ("--other" in words)


@pytest.mark.parametrize("core", ["approach", "soundscape", "music"])
def test_verify_feeds_each_core_the_chosen_channel(pulsear, core):
    entry, model = open_core(core, "map.npz" if core == "soundscape" else None)
    make("mono", PASS)
    make("both", with_static(PASS))
    fed = [list(entry.read(path, model)) for path in ("mono.wav", audio.Channel("both.wav", 2))]
    assert np.array_equal(*map(np.concatenate, fed))
    options = ["--model", "map.npz"] * (core == "soundscape")
    code, _, err = pulsear("verify", "both.wav", "--core", core, "--channel", 3, *options)
    assert code == 2 and "has no channel 3" in err


def test_music_train_takes_a_channel_and_names_what_it_passes_over(pulsear):
    for name in "speech", "music", "noise":
        Path("sounds", name).mkdir(parents=True)
        Path("sounds", name, "a.wav").write_bytes(wav(with_static(PASS), RATE))
    code, _, err = pulsear("music", "train", "sounds", "--out", "out", "--channel", 3)
    assert code == 2 and "has no channel 3" in err and "speech or music: noise" in err


@pytest.mark.parametrize(
    "words",
    [
        *(f"{words} --format {style}" for words in READERS for style in ("table", "json")),
        "detect {}.wav --model paper --format csv",
        "detect {}.wav --model paper --format audacity",
        "soundscape analyse {}.wav --model map.npz --format csv",
    ],
)
def test_a_latin_1_name_is_printed_as_an_escape(words, monkeypatch):
    make(name := f"{LATIN_1} 自転車\x07", PASS)
    encoding = "latin-1" if "table" in words else "utf-8"
    for stream in "stdout", "stderr":  # strict, as in most locales
        monkeypatch.setattr(sys, stream, io.TextIOWrapper(io.BytesIO(), encoding))
    with pytest.raises(SystemExit) as stop:
        main([word.replace("{}", name) for word in words.split()])
    sys.stdout.seek(0)
    out = sys.stdout.read()
    assert not stop.value.code and out
    if words.startswith(("detect", "music kind", "soundscape analyse")) and "audacity" not in words:
        assert "caf\\udce9" in out
    if words.endswith("json"):
        json.loads(out)
    if "--plot" in words:
        ElementTree.parse("plot.svg")


def test_a_cut_file_is_named_once_and_its_events_are_kept(pulsear):
    Path("cut.wav").write_bytes(wav(PASS, RATE)[: 44 + 3 * RATE])
    code, out, err = pulsear("detect", "cut.wav", "--model", "paper", "--trace", "trace.npz")
    assert code == 0 and "scooter" in out
    assert err == f"cut.wav: cut short or damaged: read 1.5 s of {len(PASS) / RATE:.1f} s\n"


def test_a_soundscape_folder_is_read_whole_or_its_other_files_are_named(pulsear):
    (folder := Path("site/AUTO_LP")).mkdir(parents=True)
    logs.save(folder, logs.table(), "NL_001.rnd")
    logs.save(folder, "Wind from the west.", "notes.txt")
    logs.save(folder, "", "photo.jpg")
    encode("site/phone.m4a", PASS[: 3 * 44_100], 44_100)
    words = "soundscape analyse site --model map.npz --format json --report report.html"
    code, out, err = pulsear(*words.split())
    assert (code, len(json.loads(out))) == (0, 12 + 3)
    assert "photo.jpg" in err and "notes.txt" in err


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("SM4_20230718_090000.wav", "", "2023-07-18 09:00:00"),
        ("1234.230718090000.wav", "", "2023-07-18 09:00:00"),
        ("S20230718T090000250+1000_E20230718T090002250+1000.wav", "", "2023-07-18 09:00:00"),
        ("64B654D0.WAV", "", "2023-07-18 09:01:04"),
        ("64600000.WAV", "Recorded by AudioMoth", "2023-05-13 21:24:16"),
        ("64600000.WAV", "", None),
        ("1234.231318090000.wav", "", None),
        ("DEADBEEF.WAV", "", None),
    ],
)
def test_the_clock_in_a_recorders_name(name, content, shown):
    Path(name).write_text(content)
    start = sound.started(Path(name))
    assert (start and clock.shown(start)) == shown


def stall(*words):
    """Send 1.5 s of a pass, and press Ctrl-C once it has all been taken."""
    with subprocess.Popen(
        [*PROGRAM, *words],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        run.stdin.write(wav_header(1 << 31, RATE) + audio.quantise(PASS).tobytes()[: 3 * RATE])
        run.stdin.flush()
        while any(fcntl.ioctl(run.stdin, termios.FIONREAD, bytes(4))) and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        return run.wait(120), run.stdout.read().decode(), run.stderr.read().decode()


@pytest.mark.parametrize("more", ["--format table", "--format csv", "--plot p.png --format json"])
def test_ctrl_c_ends_a_stalled_stream_with_the_open_event_printed(more):
    code, out, err = stall("detect", "-", "--model", "paper", *more.split())
    assert (code, err.strip()) == (130, "pulsear: interrupted")
    if "json" in more:
        [event] = json.loads(out)
        assert event["end_s"] == pytest.approx(1.5, abs=0.05) and Path("p.png").exists()
    else:
        last = out.splitlines()[-1]
        assert last.endswith("approaching ends") if "table" in more else ",scooter,approach" in last


def test_listen_yields_the_open_event_before_it_passes_ctrl_c_on(monkeypatch):
    sent = io.BytesIO(wav_header(1 << 31, RATE) + audio.quantise(PASS).tobytes()[: 3 * RATE])

    class Stalled(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            return sent.readinto(buffer) or signal.default_int_handler(signal.SIGINT, None)

    stdin, rows = io.BufferedReader(Stalled()), []
    monkeypatch.setattr(decoding, "open", lambda *_, **__: stdin, raising=False)
    with pytest.raises(KeyboardInterrupt):
        for row in api.listen("-", "paper"):
            rows.append(row)
    assert [row["end_s"] for row in rows] == [None, pytest.approx(1.5, abs=0.05)]
