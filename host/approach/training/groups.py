"""A model's CONP groups, as training sees them: their read-out rows, answers and stakes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach.alert import alerting
from pulsear.golden.approach.bearing_byte import SIDES
from pulsear.golden.approach.model import Model
from pulsear.host.approach.labels import HORN, SIREN, VEHICLE
from pulsear.host.approach.training import targets
from pulsear.host.approach.training.losses import Stakes

# Surf and gusts swell just as a car does, and dwelling on them makes every warning late.
STAKES = {
    VEHICLE: {"urgency": 2.0, "false_alert": 1.5, "miss": 0.5, "blame": 0.3},
    SIREN: {"urgency": 1.0, "false_alert": 1.0, "miss": 0.6, "blame": 1.0, "wrong_way": 0.5},
    HORN: {"urgency": 4.0, "false_alert": 1.0, "miss": 0.7, "blame": 1.0},
}
# Each side sees half of the vehicles, and all of the other sounds.
SIDE_STAKES = {
    "urgency": 3.0,
    "false_alert": 1.0,
    "miss": 0.8,
    "blame": 0.15,
    "wrong_way": 0.6,
    "weight": 0.35,
}
# A user's sound has few examples, so it pays more for speaking out of turn.
USUAL_STAKES = {"urgency": 1.0, "false_alert": 2.0, "miss": 0.4, "blame": 1.0}


class Group(NamedTuple):
    """Its answers are no event, then each of its classes."""

    rows: NDArray[np.int64]  # of the read-out, for each answer
    classes: list[tuple[int, int]]  # each one's column of the answers, and its motions as bits
    stakes: Stakes

    def allowed(self, answers: targets.Answers) -> NDArray[np.bool_]:
        """(steps, lanes, sources) of bits in, (answers, steps, lanes) out."""
        nothing = [answers[..., source] & targets.NOTHING > 0 for source, _ in self.classes]
        events = [answers[..., source] & bits > 0 for source, bits in self.classes]
        return np.array([np.all(nothing, 0), *events])


def groups_of(model: Model, sources: Sequence[str]) -> Iterator[Group]:
    """Those that hold `sources`, and then those of the sides, if there are two microphones.

    In a model of format 1, one group holds all the sources.
    """
    steps_per_tick = model.design.tick_samples // model.design.step_samples
    first_side = model.params.groups - len(SIDES) * (model.microphones - 1)
    for n, labels in enumerate(model.joined_weights()["labels"].reshape(model.params.groups, -1)):
        neurons = np.flatnonzero(labels)
        classes = [model.classes[label - 1] for label in labels[neurons]]
        held = [c.source for c in classes]
        if n >= first_side:
            columns, stakes = [len(sources) + n - first_side] * len(held), SIDE_STAKES
        elif set(held) & set(sources):
            columns, stakes = [*map(sources.index, held)], STAKES.get(held[0], USUAL_STAKES)
        else:
            continue
        motions = [
            targets.bit(motion) if held.count(source) > 1 else targets.ANY_MOTION
            for source, motion in classes
        ]
        hold = model.design.events.starts[n] * steps_per_tick
        yield Group(
            n * (1 + len(labels)) + 1 + np.append(0, neurons),  # a group begins with its gate
            list(zip(columns, motions, strict=True)),
            Stakes(np.array([False, *alerting(classes)]), hold + 1, **stakes),
        )
