"""Storing patterns, and recalling them from damaged cues."""

from itertools import islice
from typing import Any, NamedTuple, get_args, get_type_hints

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pulsear.golden.errors import InputError
from pulsear.golden.memory import recall, rules
from pulsear.golden.memory.recall import Model
from pulsear.golden.memory.rules import STEPS, Rule
from pulsear.golden.memory.stages import MOST, MOST_POWER
from pulsear.golden.params import require
from pulsear.host import kinds
from pulsear.host.files import PathLike, check_output
from pulsear.host.memory import store


class Trace(NamedTuple):
    """A row for the cue, and one for each step."""

    states: NDArray
    overlaps: NDArray
    entropy: NDArray  # in bits


def _rows(values: ArrayLike, what: str) -> NDArray[np.float64]:
    try:
        rows = np.array(values, float, ndmin=2)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be rows of numbers, all of one length") from None
    require(rows.ndim == 2 and rows.size, f"{what} must be a row of numbers, or several")
    require((np.abs(rows) <= 1).all(), f"{what} must lie between -1 and 1")
    return rows


class Memory:
    """Patterns of 1 and -1, of 1 and 0, or of any values from -1 to 1.

    `rule` is "renyi", "ramped", "shannon" or "associatron"; `learning` is "autocorrelation" or
    "orthogonal". With the defaults, binary patterns are recalled in fixed point, exactly as by the
    gateware. `power` is that of "renyi" on its first step: by default the lowest that keeps the
    patterns apart.
    """

    def __init__(
        self,
        patterns: ArrayLike | None = None,
        rule: Any = "renyi",
        learning: Any = "autocorrelation",
        self_connections: bool = True,
        power: int | None = None,
    ) -> None:
        for field, value in ("dynamics", rule), ("learning", learning):
            known = get_args(get_type_hints(Rule)[field])
            require(value in known, f"{value!r} is not one of {', '.join(known)}")
        require(power is None or power in range(1, MOST_POWER + 1), f"power is 1 to {MOST_POWER}")
        self._rule, self._power = Rule(rule, learning, self_connections), power
        self.patterns = np.empty((0, 0))
        if patterns is not None:
            self.store(patterns)

    def store(self, patterns: ArrayLike) -> None:
        """Add one pattern, or rows of them."""
        rows = _rows(patterns, "patterns")
        if self.patterns.size:
            rows = np.vstack([self.patterns, self._fitting(rows)])
        require(max(rows.shape) <= MOST, f"at most {MOST} patterns, of at most {MOST} values")
        bits = bool(np.isin(rows, (0, 1)).all() and not rows.all())
        signed = 2 * rows - 1 if bits else rows
        require(signed.any(1).all(), "a pattern of nothing but zeros cannot be recalled")
        self.patterns, self._bits, self._signed = rows, bits, signed
        self._dual = rules.duals(signed, self._rule.learning)
        self._rule = self._rule._replace(
            analogue=bool((np.abs(signed) != 1).any()),
            power=int(self._power or rules.safe_power(signed, MOST_POWER)),
        )

    def _fitting(self, rows: NDArray) -> NDArray:
        require(self.patterns.size, "nothing is stored yet")
        neurons = self.patterns.shape[1]
        require(rows.shape[1] == neurons, f"{rows.shape[1]} values, but a pattern has {neurons}")
        return rows

    @property
    def _fixed_point(self) -> bool:
        return self._rule == Rule(power=self._rule.power)

    @property
    def model(self) -> Model:
        """What `verify` and `build` take."""
        require(self.patterns.size, "nothing is stored yet")
        require(self._fixed_point, "the gateware takes binary patterns under the default rule")
        return Model(self._signed.astype(np.int8), self._rule.power)

    def save(self, path: PathLike) -> None:
        check_output(path, kinds.model(Model.core))
        store.save(self.model, path)

    def trace(self, cue: ArrayLike) -> Trace:
        """The course of one recall."""
        state = self._fitting(_rows(cue, "a cue"))
        require(len(state) == 1, "a trace follows one cue")
        require(not self._bits or state.min() >= 0, "the patterns are 1 and 0, so a cue is too")
        state = 2 * state - 1 if self._bits else state
        require(state.any(), "the cue says nothing")
        if self._fixed_point and (np.abs(state) == 1).all():
            words = self.model.golden().trace(recall.to_words(state))["states"]
            steps = [recall.from_words(words, state.size)]
        else:
            steps = list(
                islice(rules.states(self._rule, self._signed, self._dual, state), 2 * STEPS)
            )
        states = np.vstack([state, *steps])
        m = rules.overlaps(self._dual, states)
        return Trace((states + 1) / 2 if self._bits else states, m, rules.entropy(m))

    def recall(self, cues: ArrayLike) -> NDArray:
        """Where a cue, or each row of several, comes to rest. A value midway stands for unknown."""
        ends = np.array([self.trace(cue).states[-1] for cue in _rows(cues, "cues")])
        return (ends if self._rule.analogue else np.rint(ends).astype(int)).reshape(np.shape(cues))
