"""What the papers' commands share, `--out`, and the figures of Iwasa et al."""

import json

import numpy as np
import pytest

from pulsear import api
from pulsear.host.approach import iwasa_figures

PAPERS = "iwasa", "nakagawa", "oldoni"


@pytest.mark.parametrize("paper", PAPERS)
def test_out_destroys_nothing(pulsear, tmp_path, paper):
    mine = tmp_path / f"{paper}.json"
    mine.write_text('{"my": "notes"}')
    for out in tmp_path, mine, mine / "folder":
        code, printed, err = pulsear("reproduce", paper, "--out", out)
        assert (code, printed) == (2, "") and mine.name in err
    assert mine.read_text() == '{"my": "notes"}'


def test_iwasa_saves_its_rows_and_figures_5_to_7(pulsear, tmp_path):
    untrained = "--set=learning.epochs=1", "--set=learning.tuning=0"
    code, out, _ = pulsear(
        "reproduce", "iwasa", "--seeds=1", "--out", tmp_path, "--format=json", *untrained
    )
    assert code == 0 and json.loads((tmp_path / "iwasa.json").read_text()) == json.loads(out)
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == ["figure5", "figure6", "figure7"]


def test_the_figures_show_the_pass_and_opposite_patterns_before_and_after_it():
    fifth, _, seventh = iwasa_figures.draw(iwasa_figures.runs(api.load_model("paper")))
    decibels = fifth.axes[1].lines[0].get_ydata()
    assert (decibels[0], decibels[200]) == pytest.approx((-20.04, 0), abs=0.01)  # 10 m along
    panels = {axes.get_title(): axes.images[0].get_array() for axes in seventh.axes[:6]}
    coming, going = (panels[f"scooter, {times} s"].sum(axis=0) for times in ("0 to 2", "2 to 4"))
    assert np.corrcoef(coming, going[::-1])[0, 1] > 0.7 > 0.2 > np.corrcoef(coming, going)[0, 1]
