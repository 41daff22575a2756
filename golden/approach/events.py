"""From firings to events, with hysteresis. Each CONP group has events of its own.

Once a tick, the class of the group's neuron that last fired as the only one at threshold casts a
vote; with no such firing, class 0 (no event) does. A vote for the challenger adds one to its lead
and any other takes one off, and with no lead left the next class to differ from the present one is
the challenger. At a lead of `start` (from no event) or `stop` (from an event) it takes over.

The output is the number of each neuron that fires, in order of time, counted across the groups. In
a tick's last round each group's firings are followed by its report, which ends a packet: LAST, the
group's number above CLASS_BITS, and its present class.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.approach.conp import MOST_GROUPS
from pulsear.golden.approach.neurons import ABOVE, FIRED
from pulsear.golden.kernel import kernel
from pulsear.golden.params import SYNTHESIS, Frozen, param, require
from pulsear.golden.stage import Array, Frame, StageDesign, Weights

LAST = 1 << 8
CLASS_BITS = 5
MOST_NEURONS = 128  # in all groups; the bytes above are kept for bearings
STRETCH = 256  # values that are searched at once for a firing
Lead = Annotated[int, Field(ge=1, le=255)]  # in ticks


class EventsDesign(StageDesign):
    component: ClassVar = "pulsear.hdl.approach.events:Events"

    neurons: int = Field(ge=2, le=63)  # that compete in each group
    tick: int = Field(ge=1, le=1 << 16)  # in rounds of CONP
    starts: tuple[Lead, ...] = Field(min_length=1, max_length=MOST_GROUPS)  # one for each group
    stops: tuple[Lead, ...]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require(len(self.stops) == self.groups, "each group needs a start and a stop")
        total = self.groups * self.neurons
        require(total <= MOST_NEURONS, f"conp.neurons: {total} in all groups; {MOST_NEURONS} fit")
        return self

    @property
    def groups(self) -> int:
        return len(self.starts)

    @property
    def takes(self) -> Frame:
        return Frame(self.tick, self.groups * (1 + self.neurons))

    @property
    def gives(self) -> Frame:
        return Frame(self.groups * (self.tick * self.neurons + 1), 1)

    def golden(self, weights: Weights) -> "Events":
        return Events(self, weights["labels"])

    def arrays(self) -> dict[str, Array]:
        """Each competitive neuron's class; 0 is no event."""
        return {"labels": Array((self.groups * self.neurons,))}

    def check(self, weights: Weights) -> None:
        held = [set(group.tolist()) - {0} for group in np.split(weights["labels"], self.groups)]
        require(sum(map(len, held)) == len(set().union(*held)), "a class is in two CONP groups")

    def image(self, weights: Weights) -> bytes:
        return weights["labels"].tobytes()


class EventsParams(Frozen):
    tick: float = param(0.02, "time between decisions in s", SYNTHESIS, ge=0.001, le=1)
    start: float = param(
        0.1, "lead in s that a class needs to raise an event", SYNTHESIS, ge=0, le=255
    )
    stop: float = param(0.16, "lead in s that ends or replaces an event", SYNTHESIS, ge=0, le=255)

    def design(
        self,
        neurons: int,
        step_rate: float,
        rounds: int,
        leads: Sequence[tuple[float | None, float | None]] = (),
    ) -> EventsDesign:
        """`leads` has each group's start and stop in s, or None where it keeps the common one."""
        steps = max(1, round(self.tick * step_rate))

        def ticks(own: float | None, common: float) -> int:
            count = max(1, round((common if own is None else own) * step_rate / steps))
            require(count <= 255, "events.start and events.stop are at most 255 ticks")
            return count

        require(steps * rounds <= 1 << 16, "events.tick is more than 65,536 rounds")
        leads = leads or [(None, None)]
        return EventsDesign.parse(
            {
                "neurons": neurons,
                "tick": steps * rounds,
                "starts": [ticks(start, self.start) for start, _ in leads],
                "stops": [ticks(stop, self.stop) for _, stop in leads],
            }
        )


@kernel
def _eventful(flat: NDArray, columns: int, tick: int, phase: int) -> NDArray[np.intp]:
    """The few rounds in which a neuron fires or a tick ends."""
    eventful = np.zeros(len(flat) // columns, np.bool_)
    eventful[tick - 1 - phase :: tick] = True
    for start in range(0, len(flat), STRETCH):
        stretch, seen = flat[start : start + STRETCH], np.uint8(0)
        for n in range(len(stretch)):
            seen |= stretch[n]
        if seen & FIRED:
            for n in range(len(stretch)):
                if stretch[n] & FIRED:
                    eventful[(start + n) // columns] = True
    return np.flatnonzero(eventful)


@kernel
def _decide(
    x: NDArray,
    rounds: NDArray,
    labels: NDArray,
    tick: int,
    leads: NDArray,
    phase: int,
    state: NDArray,
) -> NDArray:
    groups, neurons = labels.shape
    out = np.empty(len(rounds) * x.shape[1], np.uint16)
    size = 0
    for t in rounds:
        ends_tick = (phase + t + 1) % tick == 0
        for group in range(groups):
            vote, present, challenger, lead = state[group]
            above, winner = 0, -1
            for j in range(neurons):
                firing = x[t, group * (1 + neurons) + 1 + j]
                above += firing & ABOVE
                if firing & FIRED:
                    out[size], winner = group * neurons + j, j
                    size += 1
            if winner >= 0 and above == 1:
                vote = labels[group, winner]
            if ends_tick:
                if vote != present and (vote == challenger or lead == 0):
                    challenger = vote
                    lead += 1
                    if lead == leads[1 if present else 0, group]:
                        present, lead = vote, 0
                elif lead:
                    lead -= 1
                out[size] = LAST | group << CLASS_BITS | present
                size += 1
                vote = 0
            state[group] = vote, present, challenger, lead
    return out[:size].copy()


class Events:
    """CONP's output in, packets out. `labels` holds each competitive neuron's class."""

    def __init__(self, design: EventsDesign, labels: NDArray[np.int8]) -> None:
        self.tick, self.phase = design.tick, 0
        self.labels = labels.reshape(design.groups, design.neurons)
        self.leads = np.array([design.starts, design.stops])
        self.state = np.zeros((design.groups, 4), np.int64)

    def __call__(self, firing: NDArray[np.uint8]) -> NDArray[np.uint16]:
        rounds = _eventful(firing.ravel(), firing.shape[1], self.tick, self.phase)
        packets = _decide(
            firing, rounds, self.labels, self.tick, self.leads, self.phase, self.state
        )
        self.phase = (self.phase + len(firing)) % self.tick
        return packets


def decisions(packets: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """The class that each group reports at the end of each tick, tick by tick; 0 is no event."""
    return (packets[packets >= LAST] % (1 << CLASS_BITS)).astype(np.uint8)
