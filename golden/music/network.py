"""Takagi-Sugeno inference in fixed point: what the gateware computes, and every decision uses.

A record is up to 31 inputs, one signed byte in each word, and then RUN plus a network's number.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.chain import Chain, in_blocks
from pulsear.golden.graph import Graph
from pulsear.golden.kernel import kernel
from pulsear.golden.music.frames import RATE
from pulsear.golden.music.fuzzy import Rules
from pulsear.golden.packets import PacketsDesign
from pulsear.golden.params import require
from pulsear.golden.softmin import SoftminDesign
from pulsear.golden.stage import Array, Frame, Golden, Stage, StageDesign, Weights

NETWORKS, RULES, COLUMNS = 4, 32, 32  # column 0 is the bias
RUN = 1 << 8
UNIT = 32  # an input, centre or sharpness of 1
REACH = 127 / UNIT
LOGIT = 256  # an output, weight or bias of 1
BITS = 15  # of a cost and of an output
MIDDLE = 1 << BITS - 1  # is added to outputs, so that the divider needs no signs
DISTANCE_SHIFT, COST_SHIFT, OUTPUT_SHIFT = 3, 10, 5
LAST_RULE = 1 << 7  # in the image, beside each sharpness of a network's last rule
CHOICES = -127, 127  # the last input of a record for the first or the second network of `either`
SOFTMIN = SoftminDesign(entries=RULES, tag_bits=BITS, cost_bits=BITS, peak=1023)


def _integers(values: NDArray, one: int, kind: type[np.signedinteger]) -> NDArray:
    most = np.iinfo(kind).max
    return np.rint(values * one).clip(-most, most).astype(kind)


@dataclass(frozen=True, eq=False)
class Network:
    """Rules as integers, and the mean and spread that turn features into their inputs."""

    mean: NDArray[np.float32]
    spread: NDArray[np.float32]
    centres: NDArray[np.int8]
    sharpness: NDArray[np.int8]
    weights: NDArray[np.int16]
    biases: NDArray[np.int16]

    def __post_init__(self) -> None:
        rules, inputs = self.biases.size, self.mean.size
        require(0 < rules <= RULES, f"a network has 1 to {RULES} rules")
        require(0 < inputs < COLUMNS, f"a network has 1 to {COLUMNS - 1} inputs")
        found = [(array.dtype.str[1:], array.shape) for array in vars(self).values()]
        row, table = (inputs,), (rules, inputs)
        wanted = [("f4", row)] * 2 + [("i1", table)] * 2 + [("i2", table), ("i2", (rules,))]
        require(found == wanted, "a network's arrays do not suit each other")
        require(self.sharpness.min() >= 0 and self.spread.min() > 0, "a width is not positive")
        require(np.isfinite([self.mean, self.spread]).all(), "a scale is not a number")

    @classmethod
    def of(cls, rules: Rules, mean: NDArray, spread: NDArray) -> Self:
        return cls(
            mean.astype(np.float32),
            spread.astype(np.float32),
            *(_integers(part, UNIT, np.int8) for part in rules[:2]),
            *(_integers(part, LOGIT, np.int16) for part in rules[2:]),
        )

    def records(self, features: NDArray, number: int = 0) -> NDArray[np.int16]:
        inputs = _integers((features - self.mean) / self.spread, UNIT, np.int8).view(np.uint8)
        return np.column_stack([inputs, np.full(len(inputs), RUN + number, np.int16)])

    def __call__(self, features: NDArray) -> NDArray[np.float32]:
        """The log-odds for each row of features."""
        infer = Chain(GRAPH, table([self]))

        def judge(rows: NDArray) -> NDArray:
            return infer(self.records(rows).ravel()).astype(np.uint8).view("<i2")

        output = in_blocks(judge, features.reshape(-1, features.shape[-1]))
        return output.reshape(features.shape[:-1]) / np.float32(LOGIT)


def either(first: Network, second: Network) -> Network:
    """One network that answers as the first or as the second, by the choice in one more input.

    Each rule gains a very narrow membership around its own choice, so the rules of the other
    network have no strength at all. Each part keeps its own scales, so this one's are not used.
    """
    choices = np.repeat(CHOICES, [len(first.biases), len(second.biases)])

    def joined(name: str, column: NDArray | int) -> NDArray:
        both = np.vstack([getattr(first, name), getattr(second, name)])
        return np.insert(both, both.shape[1], column, axis=1)

    scales = np.ones(first.mean.size + 1, np.float32)
    tables = joined("centres", choices), joined("sharpness", 127), joined("weights", 0)
    return Network(scales, scales, *tables, np.append(first.biases, second.biases))


def table(networks: Sequence[Network]) -> Weights:
    """A core's weights. A network that is missing has one rule, which gives 0."""
    arrays = {name: np.zeros(*form) for name, form in RulesDesign().arrays().items()}
    arrays["rules"][:] = 1
    for n, network in enumerate(networks):
        rules, inputs = network.centres.shape
        arrays["rules"][n], arrays["weights"][n, :rules, 0] = rules, network.biases
        for name in "centres", "sharpness", "weights":
            arrays[name][n, :rules, 1 : inputs + 1] = getattr(network, name)
    return arrays


@kernel
def _fire(
    words: NDArray, x: NDArray, rules: NDArray, centres: NDArray, sharp: NDArray, weights: NDArray
) -> NDArray:
    """Rows of cost, consequent and `last`. x[0] counts the inputs of the record so far."""
    out, done = np.empty((np.count_nonzero(words & RUN) * RULES, 3), np.int32), 0
    for word in words:
        if not word & RUN:
            x[0] = min(x[0] + 1, COLUMNS - 1)  # surplus inputs overwrite the last
            x[x[0]] = np.int8(word)
            continue
        n = word % NETWORKS
        for j in range(rules[n]):
            cost, y = 0, weights[n, j, 0] << OUTPUT_SHIFT
            for i in range(1, x[0] + 1):
                cost += ((x[i] - centres[n, j, i]) * sharp[n, j, i] >> DISTANCE_SHIFT) ** 2
                y += x[i] * weights[n, j, i]
            out[done, 0] = min(cost >> COST_SHIFT, 2 * MIDDLE - 1)
            out[done, 1] = min(max(y >> OUTPUT_SHIFT, -MIDDLE), MIDDLE - 1) + MIDDLE
            out[done, 2] = j == rules[n] - 1
            done += 1
        x[0] = 0
    return out[:done]


class RulesDesign(StageDesign):
    """Records in; for each rule its cost, tagged with its consequent.

    The networks' sizes are weights, and any word may end a record, so each word may give a round.
    """

    component = "pulsear.hdl.music.rules:Rules"

    @property
    def gives(self) -> Frame:
        return SOFTMIN.takes

    def arrays(self) -> dict[str, Array]:
        shape = NETWORKS, RULES, COLUMNS
        return {
            "rules": Array((NETWORKS,), np.uint8),  # how many each network has
            "centres": Array(shape),
            "sharpness": Array(shape),
            "weights": Array(shape, np.int16),
        }

    def image(self, weights: Weights) -> bytes:
        """A centre and a sharpness for every column of every rule, and then all the weights."""
        sharpness = weights["sharpness"].astype(np.uint8)
        sharpness[np.arange(NETWORKS), weights["rules"] - 1] |= LAST_RULE
        memberships = np.stack([weights["centres"].view(np.uint8), sharpness], axis=-1)
        return memberships.tobytes() + weights["weights"].astype("<i2").tobytes()

    def golden(self, weights: Weights) -> Golden:
        arrays = [weights[name].astype(np.int32) for name in self.arrays()]
        record = np.zeros(COLUMNS, np.int32)
        return lambda words: SOFTMIN.pack(*_fire(words.ravel(), record, *arrays).T)


def weighted_mean(words: NDArray) -> NDArray[np.int16]:
    """Each record's consequents, weighted by the normalised strengths and rounded down."""
    strength, y, last = SOFTMIN.unpack(words)
    starts = np.flatnonzero(np.roll(last, 1))
    top, bottom = np.add.reduceat([strength * y, strength], starts, axis=1)
    return (top // bottom - MIDDLE).astype(np.int16)


class MeanDesign(StageDesign):
    """Rounds of strengths and consequents in; the network's output for each."""

    component = "pulsear.hdl.music.mean:Mean"

    @property
    def takes(self) -> Frame:
        return SOFTMIN.gives

    @property
    def gives(self) -> Frame:
        return Frame(1, 1)

    def golden(self, weights: Weights) -> Golden:
        return weighted_mean


# Records in; a packet with the output of each. Every model runs on this one graph.
GRAPH = Graph(
    stages=(
        Stage.of("rules", RulesDesign()),
        Stage.of("strengths", SOFTMIN),
        Stage.of("mean", MeanDesign()),
        Stage.of("packets", PacketsDesign(words=1)),
    ),
    sample_rate=RATE,
)
