"""`soundscape train`, `analyse`, `verify` and `reproduce oldoni`, as a user runs them."""

import csv
import io
import json
import os
import shutil
from datetime import datetime

import numpy as np
import pytest
import soundfile

from pulsear import api
from pulsear.golden.device import frames
from pulsear.golden.soundscape import som
from pulsear.hdl.core import Core
from pulsear.host import model_file
from pulsear.host.soundscape import report, scenes, store
from pulsear.sim.simulator import Simulator
from tests.soundscape.logs import NAMES, save, stamps, table
from tests.soundscape.maps import rough_vectors, untrained

RATE = 16_000
ODD_NAME = "=<img src=x onerror=alert(1)>&_20240601_125950.wav"


def hiss(seconds, seed, swing=1.25):
    rng = np.random.default_rng(seed)
    return (
        0.003 * rng.standard_normal((seconds, RATE)) * rng.uniform(1 / swing, swing, (seconds, 1))
    )


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """A map of hiss, and 30.5 s with a faint tone from 5 to 7 s and a louder one from 20 to 24."""
    folder = tmp_path_factory.mktemp("place")
    soundfile.write(folder / "usual.wav", hiss(240, 0).ravel(), RATE)
    sound, tone = hiss(31, 1, 1.1), np.sin(2 * np.pi * 800 * np.arange(RATE) / RATE)
    sound[5:7] += 0.004 * tone
    sound[20:24] += 0.01 * tone
    soundfile.write(folder / ODD_NAME, sound.ravel()[: -RATE // 2], RATE)
    api.soundscape.train(folder / "usual.wav", folder / "map.npz")
    return folder


@pytest.fixture
def analyse(pulsear, place, monkeypatch):
    monkeypatch.chdir(place)
    return lambda *args: pulsear("soundscape", "analyse", "--model", "map.npz", *args)


def test_json_has_every_second(analyse):
    code, out, _ = analyse(ODD_NAME, "--format", "json")
    rows = json.loads(out)
    assert code == 0 and [row["time_s"] for row in rows] == list(range(30))
    assert [row["time_s"] for row in rows if row["rare"]] == [5, 6, 20, 21, 22, 23]
    assert {row["file"] for row in rows} == {ODD_NAME} and rows[10][
        "clock"
    ] == "2024-06-01 13:00:00"
    assert all(0 <= row["unit"] < 100 and row["distance"] > 0 for row in rows)


def test_events_are_merged_and_ranked_in_the_table_and_the_csv(analyse):
    rows = list(csv.DictReader(io.StringIO(analyse(ODD_NAME, "--format", "csv")[1])))
    events = [(r["clock"][11:], r["duration_s"], r["peak_hz"]) for r in rows if r["kind"] == "rare"]
    assert events == [("13:00:10", "4", "800"), ("12:59:55", "2", "800")]
    assert float(rows[0]["800 Hz"]) == pytest.approx(57, abs=0.2) and rows[0]["8000 Hz"] == ""
    assert rows[0]["file"] == f"'{ODD_NAME}"
    assert sum(int(row["duration_s"]) for row in rows if row["kind"] == "typical") == 24
    assert "6 of 30 s are rare" in analyse(ODD_NAME)[1]
    between = (float(rows[0]["distance"]) + float(rows[1]["distance"])) / 2
    assert "Events: 1." in analyse(ODD_NAME, "--threshold", between)[1]


def test_the_calibration_shifts_levels_and_stays_with_the_map(place):
    model = api.soundscape.train(place / "usual.wav", calibration=80).model
    kept, given = (
        api.soundscape.seconds(place / ODD_NAME, model, calibration=db) for db in (None, 100)
    )
    assert kept[0]["laeq"] == pytest.approx(given[0]["laeq"] - 20, abs=0.1)
    assert not kept[0]["rare"] and given[0]["rare"]


def test_faint_audio_is_heard_as_well_without_a_calibration(place, tmp_path):
    for name in "usual.wav", ODD_NAME:
        soundfile.write(tmp_path / name, soundfile.read(place / name)[0] / 1000, RATE, "FLOAT")
    model = api.soundscape.train(tmp_path / "usual.wav").model
    rows = api.soundscape.seconds(tmp_path / ODD_NAME, model)
    assert [row["time_s"] for row in rows if row["rare"]] == [5, 6, 20, 21, 22, 23]


def test_a_faster_sample_rate_suits_a_map_and_a_slower_one_is_named(analyse, tmp_path):
    sound = hiss(9, 2).ravel()
    soundfile.write(tmp_path / "fast.wav", sound * 3**0.5, 3 * RATE)
    soundfile.write(tmp_path / "slow.wav", sound, RATE // 2)
    assert "0 of 3 s are rare" in analyse(tmp_path / "fast.wav")[1]
    code, _, err = analyse(tmp_path / "slow.wav")
    assert code == 2 and "has 25 to 3150 Hz and the map needs 25 to 6300 Hz" in err


def test_a_bad_file_is_named_and_the_rest_finish(analyse, tmp_path):
    soundfile.write(tmp_path / "short.wav", np.zeros(100), RATE)
    bad = save(tmp_path, "junk", "junk.wav"), tmp_path / "short.wav", "absent.csv"
    code, out, err = analyse(*bad, ODD_NAME, "--format", "json")
    assert code == 2 and len(json.loads(out)) == 30
    assert all(cause in err for cause in ("not a readable", "shorter than", "no such file"))
    code, out, err = analyse("absent.csv", "--format", "json")
    assert (code, out, len(err.splitlines())) == (2, "", 1)


def test_outputs_and_settings_are_checked_first(pulsear, analyse):
    assert "no folder" in analyse("absent.wav", "--report", "nowhere/r.html")[2]
    train = "soundscape", "train", "absent.wav", "--out"
    assert "no folder" in pulsear(*train, "nowhere/m.npz")[2]
    assert "166 nodes" in pulsear(*train, "m.npz", "--set=map.rows=14", "--set=map.columns=14")[2]
    assert "a new map" in pulsear(*train, "m.npz", "--from=map.npz", "--set=map.rows=4")[2]


def test_a_damaged_map_is_named(analyse, tmp_path):
    with model_file.opened("map.npz", "soundscape") as contents:
        header, arrays = contents
    model_file.write(tmp_path / "m.npz", "soundscape", header, arrays | {"axes": arrays["centre"]})
    code, _, err = analyse(ODD_NAME, "--model", tmp_path / "m.npz")
    assert code == 2 and "a damaged model" in err


def test_silence_trains_and_is_usual(tmp_path):
    soundfile.write(tmp_path / "nothing.wav", np.zeros(3 * RATE), RATE)
    model = api.soundscape.train(tmp_path).model
    summary = api.soundscape.analyse(tmp_path, model, report=tmp_path / "r.html")
    assert summary["rare"] == 0 and "3 s are digital silence" in summary["notes"][0]


def test_logs_in_pieces_give_what_one_log_gives(tmp_path):
    levels, times = (
        scenes.traffic(np.random.default_rng(0), 300).astype(float).round(1),
        stamps(300),
    )
    whole = save(tmp_path, table(levels[:, 3:], times, names=NAMES[3:]))
    cuts = {"a.csv": slice(140, None), "b.csv": slice(150)}
    parts = [save(tmp_path, table(levels[s], times[s]), name) for name, s in cuts.items()]
    model = api.soundscape.train(whole).model
    one, two = (api.soundscape.seconds(files, model) for files in (whole, parts))
    assert model.bands == range(3, 28)
    assert [(r["clock"], r["distance"]) for r in one] == [(r["clock"], r["distance"]) for r in two]


def test_an_update_learns_a_new_place_and_keeps_the_old(pulsear, tmp_path):
    rng = np.random.default_rng(0)
    park, street, park_later, street_later = (
        save(tmp_path, table(scene(rng, 1500).astype(float).round(1)), f"{n}.csv")
        for n, scene in enumerate([scenes.park, scenes.traffic] * 2)
    )
    old, new = tmp_path / "old.npz", tmp_path / "new.npz"
    assert pulsear("soundscape", "train", park, "--out", old)[0] == 0
    assert pulsear("soundscape", "train", street, "--from", old, "--out", new)[0] == 0

    def rare(log, model):
        return api.soundscape.analyse(log, model)["rare"] / 1500

    assert rare(street_later, old) > 0.3
    assert max(rare(park_later, old), rare(park_later, new), rare(street_later, new)) <= 0.05


def test_the_report_stays_small_however_much_is_rare(place, tmp_path):
    levels = np.random.default_rng(0).uniform(30, 90, (1200, 28)).round(1)
    times = [time for day in stamps(400, datetime(2023, 1, 1), 86_400) for time in stamps(3, day)]
    page = tmp_path / "r.html"
    found = api.soundscape.analyse(
        save(tmp_path, table(levels, times)), place / "map.npz", report=page
    )
    assert found["event_count"] == 400  # no event runs across a gap
    assert page.read_text().count('<article class="event"') == report.MOST_EVENTS
    assert "The last 92 of 400 days" in page.read_text() and page.stat().st_size < 500_000


@pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and its driver")
def test_the_report_in_a_browser(analyse, tmp_path):
    from selenium import webdriver

    assert analyse(ODD_NAME, "--report", tmp_path / "r.html")[0] == 0
    options = webdriver.ChromeOptions()
    flags = ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        browser.get((tmp_path / "r.html").as_uri())

        def each(selector, expression):
            script = f"return [...document.querySelectorAll('{selector}')].map(e => {expression})"
            return browser.execute_script(script)

        assert each(".event h3", "e.innerText")[0] == "1. 2024-06-01 13:00:10"
        assert each(".event .where", "e.innerText")[0] == f"{ODD_NAME}, from 20 s"
        assert each(".event audio", "e.duration") == pytest.approx([6, 6], abs=0.2)
        assert each("#rare td[title]", "e.innerText") == ["2", "4"]
        assert min(each("#map use", "e.getBoundingClientRect().width")) > 20
        assert not each("img, script", "1") and not browser.get_log("browser")


def test_reproduce_shows_table_1_and_draws_the_figures(pulsear, tmp_path):
    code, out, _ = pulsear(
        "reproduce", "oldoni", "--seconds=3000", "--out", tmp_path, "--format=json"
    )
    new, old, _, unanchored, *rest = claims = json.loads(out)
    assert code == 0 and (new["paper"], old["paper"]) == (0.45, 1.29)
    assert new["measured"] <= 0.5 and old["measured"] <= 1.29
    assert "without anchors" in unanchored["claim"] and unanchored["measured"] > old["measured"]
    assert [claim["measured"] for claim in rest[-4:]] == [1, 1, 1, 1]
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == ["figure1", "figure2", "figure3"]
    assert json.loads((tmp_path / "oldoni.json").read_text()) == claims


def test_verify_at_full_size(pulsear, place):
    code, out, _ = pulsear(
        "verify",
        place / ODD_NAME,
        "--core=soundscape",
        "--model",
        place / "map.npz",
        "--format=json",
    )
    (result,) = json.loads(out)
    assert (code, result["mismatches"]) == (0, 0)
    assert result["stages"]["packets"]["compared"] == 30 * (som.MATCH_BYTES + 100)


def test_the_core_handles_100_vectors_a_second(place):
    model = store.load(place / "map.npz")
    core, block = Core(model.graph), som.words(rough_vectors(untrained()))
    run = Simulator(core).start(model.image())
    run.send(block[:2])
    start = run.counters.clock
    run.send(block[2:])
    per_word = (run.counters.clock - start) / block[2:].size
    assert per_word <= core.cycles <= frames.CLOCK / 100 / som.WORDS
