"""Feeding a simulated core at the pace that its graph's budget allows."""

import numpy as np

from pulsear.hdl.core import Core
from pulsear.sim.simulator import Simulator


def most_waiting(simulator, model, period, words):
    """The longest queue in front of a core, if the words come `period` clocks apart."""
    run, most, given = simulator.start(model.image()), 0, []
    run.counters.period = period
    for word in words.reshape(-1, 1):
        given.append(run.send(word)[model.graph.output])
        most = max(most, (run.counters.clock - run.counters.due) / period)
    given.append(run.finish()[model.graph.output])
    assert np.array_equal(np.concatenate(given), model.golden()(words).ravel())
    return most


def assert_keeps_pace(model, words, spare):
    """No more than its backlog ever waits. Without `spare` of its clocks, it falls behind."""
    core = Core(model.graph)
    simulator = Simulator(core)
    assert most_waiting(simulator, model, core.cycles, words) <= core.backlog
    assert most_waiting(simulator, model, int(core.cycles * (1 - spare)), words) > core.backlog
