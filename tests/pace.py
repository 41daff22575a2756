"""Feeding a simulated core at the pace that its graph's budget allows."""

from pulsear.hdl.core import Core
from pulsear.sim.simulator import Simulator


def assert_keeps_pace(model, words, spare):
    """No more than its backlog ever waits. Without `spare` of its clocks, it falls behind."""
    core = Core(model.graph)
    simulator = Simulator(core)

    def most_waiting(period):
        run, most = simulator.start(model.image()), 0
        run.counters.period = period
        for word in words.reshape(-1, 1):
            run.send(word)
            most = max(most, (run.counters.clock - run.counters.due) / period)
        return most

    assert most_waiting(core.cycles) <= core.backlog
    assert most_waiting(int(core.cycles * (1 - spare))) > core.backlog
