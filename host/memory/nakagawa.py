"""The paper's trials: random patterns, and a cue with its first values inverted (12), (15)."""

from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.golden.memory import recall, rules
from pulsear.golden.memory.rules import STEPS, Rule

NEURONS = 100
LOADS = 1, *range(5, NEURONS + 1, 5)  # L
DISTANCES = 1, *range(5, 50, 5)  # Hd
HEADLINE = DISTANCES.index(30)
BATCH = 50  # trials at a time
CLOSE = 0.05  # of every analogue value to the target's

RAMPED = "ramped entropy, with (18) (CL, binary)"
OURS = "generalised entropy, without (18) (CL, binary, fixed point)"
LIMIT = "nearest pattern: the limit (binary)"
ANALOGUE_LIMIT = "nearest pattern (analogue)"
ASSOCIATRON = "associatron (OL, binary)"
LOOKUP = {
    f"share of trials that end at the nearest pattern, {name}": name for name in (OURS, RAMPED)
}
RULES = {
    RAMPED: Rule("ramped"),
    "ramped entropy, with (18) (CL, analogue)": Rule("ramped", analogue=True),
    "generalised entropy, without (18) (CL, analogue)": Rule(analogue=True),
    "generalised entropy, without (18) (OL, binary)": Rule(learning="orthogonal"),
    "Shannon entropy, with (18) (OL, binary)": Rule("shannon", "orthogonal"),
    "Shannon entropy, with (18) (CL, binary)": Rule("shannon"),
    "Shannon entropy, with (18) (OL, analogue)": Rule("shannon", "orthogonal", analogue=True),
    ASSOCIATRON: Rule("associatron", "orthogonal"),
    "associatron (OL, binary, Wii = 0)": Rule("associatron", "orthogonal", False),
    "associatron (CL, binary)": Rule("associatron"),
}


class Course(NamedTuple):
    """One recall, with a row for the cue and one for each step."""

    title: str
    overlaps: NDArray  # the target's is first
    entropy: NDArray
    alpha: list[float] | None


def _cues(patterns: NDArray, distances: tuple[int, ...]) -> NDArray:
    inverted = np.arange(patterns.shape[-1]) < np.array(distances)[:, None]
    return np.where(inverted, -1, 1).astype(np.int8) * patterns[..., :1, :]


def _fixed_point(patterns: NDArray, cues: NDArray) -> dict[str, NDArray]:
    return recall.Model(patterns.astype(np.int8)).golden().trace(recall.to_words(cues))


def _close(ends: NDArray, wanted: NDArray) -> NDArray:
    """How many trials end where they should, at each distance."""
    return np.asarray((np.abs(ends - wanted).max(2) < CLOSE).sum(0))


def _successes(load: int, trials: int, rng: Generator) -> dict[str, NDArray]:
    """Of each rule, at each distance; and how often the two best end as a plain lookup would."""
    values = rng.uniform(-1, 1, (trials, load, NEURONS))
    stored = {True: values, False: np.sign(values)}
    cues = {analogue: _cues(patterns, DISTANCES) for analogue, patterns in stored.items()}
    packets = np.array(
        [_fixed_point(*each)["packets"] for each in zip(stored[False], cues[False], strict=True)]
    )
    ends = {
        OURS: recall.from_words(packets.astype(np.uint8).view("<u2"), NEURONS),
        LIMIT: rules.nearest(stored[False], cues[False]),
        ANALOGUE_LIMIT: rules.nearest(stored[True], cues[True]),
    }
    kinds = {(rule.analogue, rule.learning) for rule in RULES.values()}
    duals = {kind: rules.duals(stored[kind[0]], kind[1]) for kind in kinds}
    for name, rule in RULES.items():
        given = stored[rule.analogue], duals[rule.analogue, rule.learning], cues[rule.analogue]
        ends[name] = next(islice(rules.states(rule, *(a.astype("f4") for a in given)), STEPS, None))
    counts = {name: _close(end, stored["analogue" in name][:, :1]) for name, end in ends.items()}
    return counts | {agrees: _close(ends[name], ends[LIMIT]) for agrees, name in LOOKUP.items()}


def success_rates(load: int, trials: int, rng: Generator) -> dict[str, NDArray]:
    parts = [_successes(load, min(BATCH, trials - at), rng) for at in range(0, trials, BATCH)]
    return {name: np.sum([part[name] for part in parts], 0) / trials for name in parts[0]}


def capacity(rates: NDArray) -> NDArray:
    """The area under the success rate, a row for each load, as a share of the whole."""
    return np.asarray(np.trapezoid(rates, LOADS, axis=0)) / (LOADS[-1] - LOADS[0])


def course(neurons: int, load: int, distance: int, rng: Generator, ours: bool = True) -> Course:
    """Under the fixed-point rule, or else under Shannon's with orthogonal learning."""
    patterns = np.sign(rng.uniform(-1, 1, (load, neurons)))
    cue, rule = _cues(patterns, (distance,)), Rule() if ours else Rule("shannon", "orthogonal")
    dual = rules.duals(patterns, rule.learning)
    if ours:
        states = recall.from_words(_fixed_point(patterns, cue)["states"], neurons)
    else:
        states = np.vstack(list(islice(rules.states(rule, patterns, dual, cue), 2 * STEPS)))
    m = rules.overlaps(dual, np.vstack([cue, states]))
    title = f"{'generalised (CL)' if ours else 'Shannon (OL)'}, Hd/N = {distance / neurons}"
    return Course(
        title, m, rules.entropy(m), None if ours else list(map(rules.alpha, range(len(m))))
    )
