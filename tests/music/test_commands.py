"""`pulsear music kind`, `notes` and `train`, and `reproduce yan`, as a user runs them."""

import json

import mido
import numpy as np
import pytest
import soundfile

from pulsear import api
from pulsear.api.cores import open_core
from pulsear.golden.music import notes
from pulsear.host import model_file
from pulsear.host.music import labels, sounds, store, synthetic
from tests.music.sounds import RATE, tune


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("tune.wav", np.outer(tune([60, 60, 67, 36], rate=44_100), [1, 0.5]), 44_100)
    soundfile.write("talk.wav", synthetic.speech(3, np.random.default_rng(0)), RATE)
    soundfile.write("silence.wav", np.zeros(RATE), RATE)
    return tmp_path


def test_notes_as_json_and_midi(pulsear, here):
    code, out, _ = pulsear("music", "notes", "tune.wav", "--out", "tune.mid", "--format", "json")
    rows = json.loads(out)
    assert (code, [row["note"] for row in rows]) == (0, ["C4", "C4", "G4", "C2"])
    now, events = 0, []
    for message in mido.MidiFile("tune.mid"):
        now += message.time
        if message.type.startswith("note"):
            events.append((round(now, 3), message.note))
    assert events == [(row[end], row["midi"]) for row in rows for end in ("start_s", "end_s")]


def test_silence_gives_no_notes_and_says_so(pulsear, here):
    code, out, err = pulsear("music", "notes", "silence.wav", "--format", "json")
    assert (code, json.loads(out)) == (0, [])
    assert "no notes" in err


def test_a_note_out_of_range_is_not_given_as_its_octave(pulsear, here):
    soundfile.write("high.wav", tune([60, 100]), RATE)
    _, out, err = pulsear("music", "notes", "high.wav", "--format", "json")
    assert [row["midi"] for row in json.loads(out)] == [60]
    assert "outside C2 to C7" in err


def test_kind_goes_on_past_a_bad_file(pulsear, here):
    code, out, err = pulsear(
        "music", "kind", "tune.wav", "silence.wav", "talk.wav", "--format", "json"
    )
    assert [(row["file"], row["kind"]) for row in json.loads(out)] == [
        ("tune.wav", "music"),
        ("talk.wav", "speech"),
    ]
    assert code == 2
    assert "silence.wav: is silent" in err


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("music notes missing.wav", "No such file"),
        ("music notes tune.wav --out tune.wav", "should end in .mid"),
        ("music notes tune.wav talk.wav --out a.mid", "one recording"),
        ("music notes tune.wav --model talk.wav", "not a pulsear model"),
        ("music kind tune.wav --model hollow.npz", "a damaged model"),
        ("music train one.csv --out a.npz", "both speech and music"),
        ("music train range.csv --out a.npz", "line 2: '12' is not a MIDI number"),
        ("music train one.csv --out nowhere/a.npz", "no folder"),
        ("reproduce yan --recordings nowhere", "No such file"),
        ("verify tune.wav --core music --set a=1", "no parameters"),
    ],
)
def test_bad_input(pulsear, here, args, cause):
    (here / "one.csv").write_text("file,label\ntune.wav,music\n")
    (here / "range.csv").write_text("file,midi\ntune.wav,12\n")
    model_file.write("hollow.npz", "music", {}, {})
    code, out, err = pulsear(*args.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_sound_past_the_limit_is_refused(pulsear, here, monkeypatch):
    monkeypatch.setattr(sounds, "MOST_MINUTES", 0)
    assert "longer than" in pulsear("music", "notes", "tune.wav")[2]


def test_labels_as_a_spreadsheet_saves_them(here):
    (here / "a.csv").write_bytes(
        b"\xef\xbb\xbfMy notes;\r\n File ;MIDI\r\n\r\ntune.wav;60,0\r\n;\r\n"
    )
    assert labels.read(here / "a.csv") == ([], [labels.Single(here / "tune.wav", 60, "")])


def test_training_learns_the_labels_and_keeps_the_other_networks(pulsear, here):
    (here / "swapped.csv").write_text("file,label\ntalk.wav,music\ntune.wav,speech\n")
    for name in "a.npz", "b.npz":
        assert pulsear("music", "train", "swapped.csv", "--out", name)[0] == 0
    assert store.load("a.npz").image() == store.load("b.npz").image()
    out = pulsear("music", "kind", "talk.wav", "tune.wav", "--model", "a.npz", "--format", "json")[
        1
    ]
    assert [row["kind"] for row in json.loads(out)] == ["music", "speech"]
    kept, shipped = (store.load(source).networks["pitch"] for source in ("a.npz", None))
    assert np.array_equal(kept.weights, shipped.weights)


def test_training_learns_other_sounds_from_a_detectors_labels(pulsear, here):
    soundfile.write("beeps.wav", tune([90] * 8, partials=[1]), RATE)
    rows = "talk.wav,other,speech", "tune.wav,other,street_music", *["beeps.wav,siren,alarm"] * 8
    (here / "street.csv").write_text("\n".join(["file,source,kind", *rows]))
    assert pulsear("music", "train", "street.csv", "--out", "a.npz")[0] == 0
    found = api.music.kind(["talk.wav", "tune.wav", "beeps.wav"], "a.npz")
    assert [row["kind"] for row in found] == ["speech", "music", "other"]


def test_training_on_single_notes(pulsear, here):
    for midi in 40, 55, 70:
        soundfile.write(f"{midi}.wav", tune([midi], 1.5), RATE)
    (here / "notes.csv").write_text("file,midi\n40.wav,40\n55.wav,55\n70.wav,70\n")
    assert pulsear("music", "train", "notes.csv", "--out", "a.npz", "--melodies", 20)[0] == 0
    assert store.load("a.npz").image() != store.load().image()
    out = pulsear("music", "notes", "tune.wav", "--model", "a.npz", "--format", "json")[1]
    assert [row["midi"] for row in json.loads(out)] == [60, 60, 67, 36]


def test_the_core_gives_the_scores_that_notes_uses(here):
    entry, model = open_core("music")
    *_, words = entry.read("tune.wav", model)
    scores = model.golden()(words).astype(np.uint8).view("<i2").ravel() / 256
    features = notes.hear(sounds.read("tune.wav")).pitch
    assert np.array_equal(scores, model.networks["pitch"](features).ravel())


def test_reproduce_yan(pulsear, tmp_path):
    args = "--melodies", 10, "--out", tmp_path, "--format", "json"
    code, out, _ = pulsear("reproduce", "yan", *args)
    claims = json.loads(out)
    assert (code, claims[0]["paper"], len(claims)) == (0, 90.2, 19)
    assert claims[0]["measured"] > 85
    printed = [row["measured"] for row in claims if "minimum and squared error" in row["claim"]]
    assert len(printed) == 6 and printed[0] > 50
    assert json.loads((tmp_path / "yan.json").read_text()) == claims
    assert (tmp_path / "figure4.png").read_bytes().startswith(b"\x89PNG")
