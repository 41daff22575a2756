"""`pulsear reproduce nakagawa`, and the files of `--core memory`."""

import json

import numpy as np
import pytest

from pulsear import api
from pulsear.api.cores import open_core
from pulsear.golden.errors import InputError
from pulsear.host.memory import nakagawa, store


def test_reproduce_nakagawa(pulsear, tmp_path):
    plot, folder = tmp_path / "figures.png", tmp_path / "new" / "folder"
    code, out, _ = pulsear(
        "reproduce", "nakagawa", "--trials", 4, "--plot", plot, "--out", folder, "--format", "json"
    )
    assert (folder / "nakagawa.json").read_text() == out
    assert (folder / "figure1-3.png").read_bytes() == plot.read_bytes()
    ours, limit, *others = json.loads(out)
    assert (code, ours["paper"], plot.read_bytes()[1:4]) == (0, 0.9999, b"PNG")
    assert 0.95 <= ours["measured"] <= limit["measured"] + 0.02
    measured = {row["claim"]: row["measured"] for row in others}
    assert measured[f"capacity, {nakagawa.RAMPED}"] >= 0.9
    assert all(0.9 <= measured[agreement] <= 1 for agreement in nakagawa.LOOKUP)
    assert max(row["measured"] for row in others if "associatron" in row["claim"]) < 0.4


@pytest.mark.parametrize(
    "text",
    [
        "101\n001\n",
        "\ufeff# two\r\n+-+\r\n\r\n--+",
        "1,-1,1\n-1,-1,+1\n",
        "1.0;0.0;1.000e+00\n0;0;1\n;;\n",
    ],
)
def test_patterns_as_people_write_them(tmp_path, text):
    (tmp_path / "p.txt").write_bytes(text.encode())
    assert store.read_patterns(tmp_path / "p.txt").tolist() == [[1, -1, 1], [-1, -1, 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("101\n01\n", "line 2: 2 values"),
        ("1 0.5\n", "line 1"),
        ("#N/A,1\n0,1\n", "line 1"),
        ("", "no patterns"),
    ],
)
def test_bad_patterns(tmp_path, text, cause):
    (tmp_path / "p.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        store.read_patterns(tmp_path / "p.txt")


def test_verify(pulsear, tmp_path):
    np.savetxt(tmp_path / "p.txt", np.random.default_rng(0).integers(2, size=(9, 40)), "%d")
    args = tmp_path / "p.txt", "--core", "memory", "--model", tmp_path / "p.txt", "--format", "json"
    code, out, _ = pulsear("verify", *args)
    assert (code, json.loads(out)[0]["mismatches"]) == (0, 0)
    assert json.loads(out)[0]["stages"]["packets"]["compared"] == 9 * 6


def test_a_saved_memory_is_the_cores_model(tmp_path):
    memory = api.memory.Memory(np.eye(20), power=9)
    memory.save(tmp_path / "m.npz")
    assert open_core("memory", tmp_path / "m.npz")[1].image() == memory.model.image()
    assert open_core("memory", tmp_path / "m.npz", ["power=5"])[1].power == 5
