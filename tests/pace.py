"""Feeding a simulated core at the pace that its graph's budget allows."""

from pulsear.hdl.core import Core
from pulsear.sim.simulator import Simulator


def most_waiting(simulator, model, period, words):
    """The longest queue in front of a core, if the words come `period` clocks apart."""
    run, most = simulator.start(model.image()), 0
    run.counters.period = period
    for word in words.reshape(-1, 1):
        run.send(word)
        most = max(most, (run.counters.clock - run.counters.due) / period)
    return most


def assert_keeps_pace(model, words, spare):
    """No more than its backlog ever waits. Without `spare` of its clocks, it falls behind."""
    core = Core(model.graph)
    simulator = Simulator(core)
    assert most_waiting(simulator, model, core.cycles, words) <= core.backlog
    assert most_waiting(simulator, model, int(core.cycles * (1 - spare)), words) > core.backlog
