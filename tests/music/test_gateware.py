"""The corners of the music core that the test of every stage on `cases.case` leaves out."""

import numpy as np

from pulsear.golden.music import network
from tests.music.cases import case
from tests.pace import assert_keeps_pace


def test_the_case_reaches_every_limit():
    model, words = case()
    traced = model.golden().trace(words)
    cost, y, _ = network.SOFTMIN.unpack(traced["rules"])
    strength = network.SOFTMIN.unpack(traced["strengths"])[0]
    assert (cost.min(), cost.max(), y.min(), y.max()) == (0, 32767, 0, 32767)
    assert len(set(strength)) > 100


def test_the_budget_is_a_bound():
    """A word costs most in a record with no inputs, for a network with the most rules."""
    model, words = case()
    assert_keeps_pace(model, np.append(words, np.full(300, network.RUN + 1)), spare=0.5)
