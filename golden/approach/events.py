"""From firings to events, with hysteresis.

Once a tick, the class of the neuron that last fired as the only one at threshold casts a vote; with
no such firing, class 0 (no event) does. A vote for the challenger adds one to its lead and any
other takes one off, and with no lead left the next class to differ from the present one is the
challenger. At a lead of `start` (from no event) or `stop` (from an event) it takes over.

The output is a packet for each tick: the number of each neuron that fired, in order of time, then
the present class with LAST set.
"""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.approach.neurons import ABOVE, FIRED
from pulsear.golden.kernel import kernel
from pulsear.golden.params import SYNTHESIS, Frozen, param, require

LAST = 1 << 8
CLASS_BITS = 5


class EventsDesign(Frozen):
    neurons: int = Field(ge=2, le=63)
    tick: int = Field(ge=1, le=1 << 16)  # in rounds of CONP
    start: int = Field(ge=1, le=255)
    stop: int = Field(ge=1, le=255)


class EventsParams(Frozen):
    tick: float = param(0.02, "time between decisions in s", SYNTHESIS, ge=0.001, le=1)
    start: float = param(0.1, "lead in s that a class needs to raise an event", SYNTHESIS, ge=0)
    stop: float = param(0.16, "lead in s that ends or replaces an event", SYNTHESIS, ge=0)

    def design(self, neurons: int, step_rate: float, rounds: int) -> EventsDesign:
        steps = max(1, round(self.tick * step_rate))
        start, stop = (max(1, round(s * step_rate / steps)) for s in (self.start, self.stop))
        require(max(start, stop) <= 255, "events.start and events.stop are at most 255 ticks")
        require(steps * rounds <= 1 << 16, "events.tick is more than 65,536 rounds")
        return EventsDesign(neurons=neurons, tick=steps * rounds, start=start, stop=stop)


@kernel
def _decide(
    x: NDArray, labels: NDArray, tick: int, start: int, stop: int, state: NDArray
) -> NDArray:
    out = np.empty(x.size, np.uint16)
    size = 0
    phase, vote, present, challenger, lead = state
    for t in range(len(x)):
        seen = np.uint8(0)
        for j in range(x.shape[1]):
            seen |= x[t, j]
        if seen & FIRED:
            above = winner = 0
            for j in range(len(labels)):
                above += x[t, j + 1] & ABOVE
                if x[t, j + 1] & FIRED:
                    out[size] = winner = j
                    size += 1
            if above == 1:
                vote = labels[winner]
        phase += 1
        if phase == tick:
            if vote != present and (vote == challenger or lead == 0):
                challenger = vote
                lead += 1
                if lead == (stop if present else start):
                    present, lead = vote, 0
            elif lead:
                lead -= 1
            out[size] = LAST | present
            size += 1
            phase = vote = 0
    state[:] = phase, vote, present, challenger, lead
    return out[:size].copy()


class Events:
    """CONP's output in, packets out. `labels` holds each competitive neuron's class."""

    def __init__(self, design: EventsDesign, labels: NDArray[np.int8]) -> None:
        self.constants = labels, design.tick, design.start, design.stop
        self.state = np.zeros(5, np.int64)

    def __call__(self, firing: NDArray[np.uint8]) -> NDArray[np.uint16]:
        return _decide(firing, *self.constants, self.state)


def decisions(packets: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """The class at the end of each tick."""
    return packets[packets >= LAST].astype(np.uint8)
