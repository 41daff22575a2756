"""Going back when training goes wrong.

Late in a long run, a recurrent layer can tip into firing that feeds itself. Its gradients then do
only harm, and within some hundred updates much that was learnt is gone. It is rare, and comes from
no one scene, so the cure is to return to weights from just before and go on with other scenes.
"""

from collections import deque
from copy import deepcopy
from typing import Generic, TypeVar

State = TypeVar("State")

ROUND = 100  # updates whose losses are judged together
HEALTHY, RUINED = 1.06, 1.2  # times the usual loss
CHANCE = 0.1  # by which a round's loss varies however small it is


class Setbacks(Generic[State]):
    def __init__(self) -> None:
        self.losses: list[float] = []
        self.recent = self.usual = float("inf")
        self.healthy: deque[State] = deque(maxlen=3)  # the trouble may begin before it shows

    def __call__(self, loss: float, state: State) -> State | None:
        """Take each update's loss and what it left. Returns an earlier state, if one is needed."""
        self.losses.append(loss)
        if len(self.losses) < ROUND:
            return None
        loss, self.losses = sum(self.losses) / ROUND, []
        if not loss <= RUINED * self.usual + CHANCE:
            self.usual *= 1.02  # or scenes that had really become harder would stop all learning
            return deepcopy(self.healthy[0]) if self.healthy else None
        if loss <= HEALTHY * self.usual + CHANCE:
            self.healthy.append(deepcopy(state))
        self.recent = loss if self.recent == float("inf") else 0.8 * self.recent + 0.2 * loss
        self.usual = min(self.recent, 1.002 * self.usual)
        return None
