"""The corners of the memory's core that the test of every stage on `cases.case` leaves out."""

import numpy as np
import pytest

from pulsear.golden.memory import recall
from pulsear.golden.memory.rules import STEPS
from pulsear.golden.memory.stages import FINAL_STEP, MOST_POWER, NEGATIVE
from pulsear.sim.bench import check_core
from tests.memory.cases import case
from tests.pace import assert_keeps_pace


def all_pulling():
    """Copies of one pattern all pull alike, on every step, until time is up."""
    model = recall.Model(np.tile(np.int8([1, -1, -1, 1]), (8, 4)))
    return model, recall.to_words(model.patterns[:1]).astype(np.int16)


def test_the_case_settles_runs_out_of_time_and_pulls_both_ways():
    model, cues = case()
    traced = model.golden().trace(cues)
    strength, tag, _ = model.graph.pulls.unpack(traced["pulls"])
    assert 0 < np.count_nonzero(tag[:, 0] & FINAL_STEP) < len(cues) == len(traced["packets"])
    assert set(tag[strength > 0] & NEGATIVE) == {0, NEGATIVE}


@pytest.mark.parametrize("size", [(100, 100), (16, 8, MOST_POWER), (1, 1)])
def test_other_sizes(size):
    check_core(*case(*size), "flat_out")


def test_every_pattern_pulling_at_once():
    model, cue = all_pulling()
    strength = model.graph.pulls.unpack(model.golden().trace(cue)["pulls"])[0]
    assert strength.shape == (STEPS, 8) and strength.all()
    check_core(model, cue, "flat_out")


def test_the_budget_is_a_bound():
    model, cue = all_pulling()
    assert_keeps_pace(model, cue.repeat(40), spare=0.2)
