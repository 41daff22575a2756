"""Sweeps, on this machine's cores and on a local Dask cluster."""

import csv
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import LocalCluster
from joblib import parallel_config

from pulsear import api
from pulsear.api import sweeping
from pulsear.golden.errors import InputError
from pulsear.host import audio
from pulsear.host.approach import iwasa

QUICK = {"learning.epochs": 1, "learning.tuning": 1}


@pytest.fixture
def labels(tmp_path):
    rng = np.random.default_rng(0)
    for name, source in ("siren", "ambulance"), ("other", "scooter"):
        sound = iwasa.standing(source, 16_000, rng) / 8
        audio.write(tmp_path / f"{name}.wav", audio.quantise(sound), 16_000)
    (tmp_path / "labels.csv").write_text("file,source\nsiren.wav,siren\nother.wav,other\n")
    return tmp_path / "labels.csv"


def test_a_sweep_resumes_and_keeps_what_was_there(tmp_path, labels, monkeypatch):
    out, plot = tmp_path / "sweep.csv", tmp_path / "sweep.svg"
    first = api.sweep({"network.sensitivity": [-8, 0]}, out, labels, plot=plot)
    expected = api.evaluate(labels)["sirens_found"]["share"]
    assert first[1]["sirens_found"] == 100 * expected and first[1]["warned"] is None
    assert "network.sensitivity" in plot.read_text()

    monkeypatch.setattr(sweeping, "_run", lambda *_: [1, 2, 3, 4])
    again = api.sweep({"network.sensitivity": [0, 1]}, out, labels)
    assert again[0] == first[1] and again[1]["warned"] == 1
    changed = api.sweep({"network.sensitivity": [0]}, out, labels, settings={"events.stop": 1})
    assert changed[0]["warned"] == 1 and len(out.read_text().splitlines()) == 5


def test_a_sweep_never_overwrites_another_file(labels):
    before = labels.read_text()
    with pytest.raises(InputError, match="is also an input"):
        api.sweep({"network.sensitivity": [0]}, labels, labels)
    assert labels.read_text() == before
    (out := labels.with_name("sweep.csv")).write_text("setup,lso.tau\n1,2\n")
    with pytest.raises(InputError, match="other than this sweep"):
        api.sweep({"network.sensitivity": [0]}, out, labels)


def test_sweeps_that_share_a_csv_lose_no_row(tmp_path, monkeypatch):
    together = threading.Barrier(4)

    def run(model, changes, *_):
        together.wait(60)  # so each has read the CSV before any writes, and they write at once
        return [changes["learning.epochs"], 0, 0]

    def sweep(first):
        with parallel_config("sequential"):
            return api.sweep({"learning.epochs": [first, first + 1, 99]}, tmp_path / "sweep.csv")

    monkeypatch.setattr(sweeping, "_run", run)
    with ThreadPoolExecutor(4) as pool:
        assert [len(rows) for rows in pool.map(sweep, [1, 3, 5, 7])] == [3] * 4
    rows = csv.DictReader((tmp_path / "sweep.csv").read_text().splitlines())
    assert sorted(int(row["tuned"]) for row in rows) == [*range(1, 9), 99]


@pytest.mark.parametrize("grid", ["lso.tau=1", "lso.tau=[]", "lso.tua=[1]", "lso.tau=[0.1,-1]"])
def test_a_bad_grid_is_refused_before_any_run(pulsear, tmp_path, grid):
    code, _, err = pulsear("sweep", "--grid", grid, "--out", tmp_path / "sweep.csv")
    assert (code, err.count("\n")) == (2, 1) and not list(tmp_path.iterdir())


def test_a_cluster_gives_the_same_output(pulsear, tmp_path, labels):
    quick = [part for item in QUICK.items() for part in ("--set", "{}={}".format(*item))]
    sweep = "sweep", "--grid", "network.weight_bits=[2,8]", *quick, "--format", "json", "--out"
    (tmp_path / "cut.wav").write_bytes((tmp_path / "siren.wav").read_bytes()[:32_044])
    detect = "detect", *sorted(tmp_path.glob("*.wav")), "--model", "paper", "--format", "json"
    here = pulsear(*sweep, tmp_path / "here.csv")[1], pulsear(*detect)
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        dask = "--dask", cluster.scheduler_address
        there = pulsear(*sweep, tmp_path / "there.csv", *dask)[1], pulsear(*detect, *dask)
        assert cluster.scheduler.n_tasks >= 2
    assert "cut.wav: cut short or damaged: read 1.0 s" in there[1][2]
    narrow, wide = json.loads(here[0])
    assert here == there and wide["tuned"] > narrow["tuned"]
    assert (tmp_path / "here.csv").read_text() == (tmp_path / "there.csv").read_text()
