"""The corners of the soundscape core that the test of every stage on `cases.case` leaves out."""

import numpy as np
import pytest

from pulsear.golden.soundscape import binarise, legion, som
from pulsear.hdl.core import create
from pulsear.hdl.soundscape.trigger import Trigger
from pulsear.sim.bench import check
from tests.pace import assert_keeps_pace
from tests.soundscape.cases import case
from tests.soundscape.maps import SMALL, THRESHOLDS, untrained


def test_the_case_starts_and_stops_learning_and_fires_legion():
    model, words = case()
    traced = model.golden().trace(words)
    assert np.abs(np.diff(traced["match"][:, -1].astype(int))).sum() >= 3
    assert len(set(traced["match"][:, 4])) > 4
    assert 0.1 < traced["binarise"].mean() < 0.9
    assert (traced["legion"] & legion.OUT_ACTIVE).any()


def test_trigger_on_each_side_of_each_threshold():
    start, stop = THRESHOLDS.start, THRESHOLDS.stop
    least = [start, start + 1, stop + 1, stop, stop + 1, start + 255, 0, som.BEST - 1, stop - 255]
    learning = [0, 1, 1, 0, 0, 1, 0, 1, 0]
    sent = [[*d.to_bytes(4, "little"), 0, on] for d, on in zip(least, learning, strict=True)]
    expected = {"o": np.array(sent), "decision": np.array(learning)}
    check(Trigger(), np.array(least), expected, np.array([start, stop], "<u4").tobytes())


def test_similarity_over_its_whole_range():
    squared = np.unique(np.geomspace(1, som.BEST, 3000).astype(np.int32)) - 1
    squared[::7] |= som.BEST
    check(create(binarise.SimilarityDesign()), squared, binarise.similarity(squared))


def test_binarise_with_the_longest_average():
    design = binarise.BinariseDesign(rule=binarise.BinariseParams(order=16).design(), nodes=8)
    similar = np.random.default_rng(0).integers(26_000, 1 << 15, (200, 9)).astype(np.int32)
    similar[:, 0] |= binarise.BEST_SIMILARITY
    check(create(design), similar, design.golden({})(similar))


def test_legion_on_the_narrowest_grid():
    design = untrained({"map.rows": 5, "map.columns": 3, "legion.steps": 90}).design.legion
    stimuli = (np.random.default_rng(0).random((10, 15)) < 0.6).astype(np.uint8).repeat(3, axis=0)
    check(create(design), stimuli, legion.Legion(design)(stimuli))


@pytest.mark.parametrize("steps", [45, 600], ids=["the map is slower", "LEGION is slower"])
def test_the_budget_is_a_bound(steps):
    """A distance of zero takes longest to invert."""
    model = untrained(SMALL | {"legion.steps": steps})
    model.weights[:] = 0
    assert_keeps_pace(model, np.zeros((80, som.WORDS), np.int16), spare=0.05)
