"""Feeding a simulated core at the pace that its graph's budget allows."""

import numpy as np

from pulsear.hdl.core import Core
from pulsear.sim.simulator import Simulator


def assert_keeps_pace(model, words, spare):
    """No more than its backlog ever waits. Without `spare` of its clocks, it falls behind."""
    core = Core(model.graph)
    simulator, expected = Simulator(core), model.golden()(words).ravel()

    def most_waiting(period):
        run, most, given = simulator.start(model.image()), 0, []
        run.counters.period = period
        for word in words.reshape(-1, 1):
            given.append(run.send(word)[model.graph.output])
            most = max(most, (run.counters.clock - run.counters.due) / period)
        given.append(run.finish()[model.graph.output])
        assert np.array_equal(np.concatenate(given), expected)
        return most

    assert most_waiting(core.cycles) <= core.backlog
    assert most_waiting(int(core.cycles * (1 - spare))) > core.backlog
