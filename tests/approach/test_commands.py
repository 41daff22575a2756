"""detect, show, demo and reproduce iwasa, as a user runs them."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr

from pulsear import api
from pulsear.host import audio
from pulsear.host.approach import iwasa

RATE = 46_875
SOUND = iwasa.pass_by(iwasa.standing("scooter", RATE, np.random.default_rng(11)), RATE)
PAPER = "--model", "paper"
QUICK = "--set", "learning.epochs=3", "--set", "learning.tuning=3"


@pytest.fixture
def clip(tmp_path):
    audio.write(tmp_path / "un été [b] $x^$.wav", audio.quantise(SOUND), RATE)
    return tmp_path / "un été [b] $x^$.wav"


def kinds(rows):
    return [(row["source"], row["motion"]) for row in rows]


def test_detect_hears_a_scooter_come_and_go(pulsear, clip):
    code, out, err = pulsear("detect", clip, *PAPER, "--format", "json")
    rows = json.loads(out)
    assert (code, err) == (0, "") and rows == api.detect(clip, "paper")
    assert kinds(rows) == [("scooter", "approaching"), ("scooter", "receding")]
    assert 0.4 < rows[0]["start_s"] < 1 and 2 < rows[1]["start_s"] < 2.6
    assert str(clip) in pulsear("detect", clip, *PAPER)[1]


def test_csv_and_audacity_say_what_json_does(pulsear, clip, monkeypatch):
    monkeypatch.chdir(clip.parent)
    clip.rename('=a,"b".wav')
    rows = api.detect('=a,"b".wav', "paper")
    sheet = list(
        csv.DictReader(io.StringIO(pulsear("detect", '=a,"b".wav', *PAPER, "--format", "csv")[1]))
    )
    assert kinds(sheet) == kinds(rows) and sheet[0]["file"] == '\'=a,"b".wav'
    line = pulsear("detect", '=a,"b".wav', *PAPER, "--format", "audacity")[1].splitlines()[0]
    start, end, name = line.split("\t")
    assert (float(start), float(end)) == (rows[0]["start_s"], rows[0]["end_s"])
    assert name == "scooter approaching"


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "channels"),
    [
        ("a.flac", 44_100, "PCM_24", [1, 1]),
        ("a.wav", 8000, "PCM_16", [1]),
        ("a.wav", 192_000, "FLOAT", [1, -1]),
        ("a.aiff", 48_000, "PCM_32", [0, 1, 0, 0, 0, 0]),
        ("a.ogg", 16_000, "VORBIS", [1]),
    ],
)
def test_any_format_gives_the_same_events(tmp_path, clip, name, rate, subtype, channels):
    soundfile.write(
        tmp_path / name, np.outer(soxr.resample(SOUND, RATE, rate), channels), rate, subtype
    )
    got, wanted = (api.detect(path, "paper") for path in (tmp_path / name, clip))
    assert kinds(got) == kinds(wanted)
    assert got[1]["start_s"] == pytest.approx(wanted[1]["start_s"], abs=0.1)


def test_floats_past_full_scale_clip_and_do_not_wrap(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.array([3.0, -3.0, 1e30, 0.5]), RATE, "FLOAT")
    assert api.trace(tmp_path / "a.wav", "paper")["samples"].tolist() == [
        32767,
        -32768,
        32767,
        16384,
    ]


def test_a_live_stream_is_reported_before_it_ends(clip):
    command = [
        sys.executable,
        "-c",
        "from pulsear.cli.main import main; main()",
        "detect",
        "-",
        *PAPER,
    ]
    data = clip.read_bytes()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdin.write(data[: len(data) // 3])
        program.stdin.flush()
        assert program.stdout.readline().endswith(b"scooter approaching starts\n")
        rest = program.communicate(data[len(data) // 3 :], timeout=120)[0]
    assert program.returncode == 0 and rest.endswith(b"scooter receding ends\n")


@pytest.mark.parametrize("model", ["paper", "street"])
def test_plot_and_trace(pulsear, clip, tmp_path, model):
    options = "--plot", tmp_path / "p.png", "--trace", tmp_path / "t.npz", "--format", "json"
    code, out, _ = pulsear("detect", clip, "--model", model, *options)
    assert code == 0 and json.loads(out) == api.detect(clip, model)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    with np.load(tmp_path / "t.npz") as stages:
        assert {"bank", "pulses", "traces", "lso", "drive", "conp", "events"} < set(stages)
        assert np.array_equal(stages["samples"], audio.quantise(SOUND))


@pytest.mark.parametrize("command", ["detect", "verify"])
@pytest.mark.parametrize("fault", ["missing", "empty", "text", "folder", "no samples", "nan"])
def test_a_bad_sound_gets_one_line(pulsear, tmp_path, command, fault):
    path = tmp_path / "bad.wav"
    {
        "missing": lambda: None,
        "empty": path.touch,
        "text": lambda: path.write_text("not a sound\n" * 50),
        "folder": path.mkdir,
        "no samples": lambda: soundfile.write(path, np.zeros(0), RATE),
        "nan": lambda: soundfile.write(path, np.array([0, np.nan]), RATE, "FLOAT"),
    }[fault]()
    code, out, err = pulsear(command, path, *PAPER, "--format", "json")
    assert (code, out, err.count("\n")) == (2, "", 1) and "bad.wav" in err


def test_one_bad_file_is_reported_and_the_rest_finish(pulsear, clip):
    code, out, err = pulsear("detect", clip, "nowhere.wav", clip, *PAPER, "--format", "json")
    assert code == 2 and "nowhere.wav" in err and json.loads(out) == 2 * api.detect(clip, "paper")


@pytest.mark.parametrize(
    "options",
    [
        ("--set", "lso.tau"),
        ("--set", "lso.tau=0.05"),
        ("--set", "conp.tau=-1"),
        ("--config", "nowhere.toml"),
        ("--plot", "nowhere/p.png"),
        ("--plot", "p.docx"),
        ("--format", "xml"),
    ],
)
def test_a_bad_option_gets_one_line(pulsear, clip, options):
    code, out, err = pulsear("detect", clip, *PAPER, *options)
    assert (code, out, err.count("\n")) == (2, "", 1)


def test_set_overrides_a_toml_file(pulsear, tmp_path):
    text = "\ufeff[events]\r\nstart = 0.5\r\nstop = 0.6\r\n"
    (tmp_path / "p.toml").write_bytes(text.encode())
    options = "--config", tmp_path / "p.toml", "--set", "events.stop = 1", "--format", "json"
    rows = {
        row["name"]: row for row in json.loads(pulsear("show", "paper", *options)[1])["parameters"]
    }
    assert (rows["events.start"]["value"], rows["events.stop"]["value"]) == (0.5, 1)
    assert rows["conp.beta"]["requires"] == ["reflashing"]
    assert "retraining" in pulsear("show", "paper")[1]


def test_demo(pulsear, tmp_path):
    code, out, _ = pulsear("demo", "--out", tmp_path, "--seconds-verified", 0.3, "--format", "json")
    report = json.loads(out)
    assert code == 0 and report["compared"] > 0 and report["mismatches"] == 0
    assert {("siren", "approaching"), ("vehicle", "approaching")} <= set(kinds(report["events"]))
    assert (tmp_path / "demo.png").exists()


def test_reproduce_iwasa(pulsear):
    code, out, _ = pulsear("reproduce", "iwasa", "--seeds", 1, "--format", "json")
    claims = json.loads(out)
    tuned, alone, unseen, single, covered = (claim["measured"] for claim in claims[:5])
    assert code == 0 and claims[0]["paper"] == 85.8
    assert tuned >= 85.8 and tuned > alone > 75 and alone > unseen > 40
    assert single >= 95 and covered >= 90
    assert np.sum(claims[0]["matrix"], axis=1) == pytest.approx(100, abs=1)


def test_reproduce_iwasa_on_recordings(pulsear, tmp_path):
    rng = np.random.default_rng(0)
    for name in "police/1", "police/2", "scooter/1", "scooter/2":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        sound = iwasa.standing(name.split("/")[0], 16_000, rng)
        soundfile.write(tmp_path / f"{name}.flac", sound / 8, 16_000)
    code, out, _ = pulsear("reproduce", "iwasa", "--seeds", 1, "--recordings", tmp_path, *QUICK)
    assert code == 0 and "real unseen clips" in out and "police A" in out


def test_training_is_seeded(pulsear, tmp_path):
    for name in "ab":
        assert pulsear("reproduce", "iwasa", "--save", tmp_path / name, *QUICK)[0] == 0
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert api.load_model(tmp_path / "a").sample_rate == RATE
