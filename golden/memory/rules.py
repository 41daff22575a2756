"""Recall in floating point, under every rule of the paper. Patterns and states are rows.

The paper's equations (1) to (11) are lost, so the entropy rules here are reconstructed.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

STEPS = 25  # over which alpha rises from 0 to 1
POWER, RISE = 3, 2  # of the overlaps on the generalised rule's first step, and its rise on each
LAST_POWER = 101  # of the ramped rule, at alpha = 1


class Rule(NamedTuple):
    """How a pattern's overlap m becomes its pull on the neurons.

    The associatron pulls by m. "shannon" pulls by m (1 + log(1 - alpha + alpha m^2)). "renyi" pulls
    by m^(2q - 1), which descends the entropy of order q of the squared overlaps. Its q
    rises on a schedule of our own. "ramped" is the same pull with q set by alpha, as in the paper,
    so that it starts as the associatron.
    """

    dynamics: Literal["renyi", "ramped", "shannon", "associatron"] = "renyi"
    learning: Literal["autocorrelation", "orthogonal"] = "autocorrelation"
    self_connections: bool = True
    analogue: bool = False  # states lie in -1..1 under (13), and are not just signs
    power: int = POWER


def duals(patterns: NDArray, learning: str) -> NDArray:
    """The vectors whose products with a state are its overlaps (16)."""
    if learning == "orthogonal":
        return np.linalg.pinv(patterns, 1e-10).swapaxes(-1, -2)
    return patterns / (patterns**2).sum(-1, keepdims=True)


def overlaps(dual: NDArray, state: NDArray) -> NDArray:
    return state @ dual.swapaxes(-1, -2)


def entropy(m: NDArray) -> NDArray:
    """Of the squared overlaps as a distribution, in bits."""
    return entr(m**2 / ((m**2).sum(-1, keepdims=True) + 1e-30)).sum(-1) / np.log(2)


def alpha(step: int) -> float:
    """Equation (18)."""
    return min(1.0, step / STEPS)


def _gains(rule: Rule, m: NDArray, lengths: NDArray, step: int) -> NDArray:
    """Each pattern's pull over its overlap."""
    if rule.dynamics in ("renyi", "ramped"):
        size = np.abs(m) * lengths  # or a short analogue pattern would outbid a long one
        relative = size / (size.max(-1, keepdims=True) + 1e-30)
        ramped = rule.dynamics == "ramped"
        power = (LAST_POWER - 1) * alpha(step) if ramped else rule.power + RISE * step - 1
        return np.exp(np.maximum(power * np.log(relative + 1e-30), -30))
    if rule.dynamics == "shannon":
        # Below zero a pattern would push the state away, and the weakest would push hardest.
        return (1 + np.log(1 - alpha(step) + alpha(step) * m**2 + 1e-30)).clip(0)
    return np.ones_like(m)


def states(rule: Rule, patterns: NDArray, dual: NDArray, cue: NDArray) -> Iterator[NDArray]:
    """The state after each step, without end."""
    state, step = cue, 0
    lengths, selves = np.linalg.norm(patterns, axis=-1)[..., None, :], patterns * dual
    while True:
        m = overlaps(dual, state)
        gains = _gains(rule, m, lengths, step)
        field = (gains * m) @ patterns
        if not rule.self_connections:
            field -= state * (gains @ selves)
        if rule.dynamics == "ramped":
            # A weighted mean of the patterns. Signs alone would lose too much of the cue on the
            # first step, in which every pattern pulls.
            state = (field / (np.abs(gains * m).sum(-1, keepdims=True) + 1e-30)).clip(-1, 1)
        elif not rule.analogue:
            state = 2 * (field >= -1e-6).astype(field.dtype) - 1
        elif rule.dynamics == "associatron":
            state = field.clip(-1, 1)
        else:  # so that a pattern which pulls alone comes back at its own size
            state = (field / (np.linalg.norm(gains * m, axis=-1, keepdims=True) + 1e-30)).clip(
                -1, 1
            )
        yield state
        step += 1


def _directions(patterns: NDArray) -> NDArray:
    return patterns / np.linalg.norm(patterns, axis=-1, keepdims=True)


def safe_power(patterns: NDArray, most: int) -> int:
    """The lowest at which every pattern pulls on itself twice as hard as all the others do."""
    cosines = np.abs(overlaps(*[_directions(patterns.astype(float))] * 2))
    cosines[cosines > 1 - 1e-9] = 0  # itself, and its copies
    powers = range(POWER, most, RISE)
    return next((power for power in powers if (cosines**power).sum(1).max() < 0.5), most)


def nearest(patterns: NDArray, cues: NDArray) -> NDArray:
    """The stored pattern, or its negative, at the least angle from each cue: any rule's limit."""
    cosines = overlaps(_directions(patterns), cues)
    best = np.abs(cosines).argmax(-1)[..., None]
    return np.sign(np.take_along_axis(cosines, best, -1)) * np.take_along_axis(patterns, best, -2)
