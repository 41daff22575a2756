"""CONP's competitive learning. The paper does not give the rule, so it is reconstructed.

A neuron that fires alone adds alpha times each synapse's input trace to its weights, and is scaled
back to a length of 1/2. (At a length of 1, Table 2's beta leaves MFD doing the regulating, and the
runner-up fires as often as the winner.) Weights and traces have 15 bits, and the network runs on
the top 8 of each weight. One change is small, so the scaling is a single Newton step and needs no
root or division. After a change, firings teach nothing for `gap` steps, which bounds the work.

With a teacher, a neuron that fires for the wrong class subtracts the traces instead.
"""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from pulsear.golden.approach import synapses
from pulsear.golden.approach.conp import Competition, ConpDesign, compete
from pulsear.golden.approach.neurons import Constants, State
from pulsear.golden.approach.synapses import SynapsesDesign
from pulsear.golden.kernel import inline, kernel
from pulsear.golden.leaky import leak
from pulsear.golden.params import RETRAINING, SYNTHESIS, Frozen, UInt15, param, require
from pulsear.golden.stage import Array, Frame, StageDesign, Weights

LENGTH = 0.5
ONE = (1 << 15) - 1  # a weight of LENGTH, and the trace of an input that always fires
FINE = 7  # bits of a weight that the network does not see
PRODUCT_SHIFT = 16
HALF = 1 << (PRODUCT_SHIFT - 1)
ANY, NONE = 0, -1  # targets: learn with no teacher, or do not learn


class LearningDesign(Frozen):
    trace_rate: UInt15  # the leak for each turn of the LSO arrays, times 2^16
    alpha: UInt15
    gap: int = Field(ge=1, le=1 << 12)


class LearnerDesign(StageDesign):
    """The synapses and CONP as one stage, because what fires changes the weights."""

    component: ClassVar = "pulsear.hdl.approach.learning:Learner"

    rule: LearningDesign
    synapses: SynapsesDesign
    conp: ConpDesign

    @model_validator(mode="after")
    def _joined(self) -> Self:
        sizes = {self.synapses.outputs, self.conp.size, self.conp.takes.columns}
        require(len(sizes) == 1, "the synapses and CONP differ in size")
        return self

    @property
    def takes(self) -> Frame:
        return self.synapses.takes

    @property
    def gives(self) -> Frame:
        return self.conp.gives

    def golden(self, weights: Weights) -> "Learner":
        fine = weights["conp.weights"].astype(np.int16) << FINE
        return Learner(self, int(weights["beta"]), fine, np.zeros(len(fine), np.int8))

    def arrays(self) -> dict[str, Array]:
        return self.synapses.arrays()

    def image(self, weights: Weights) -> bytes:
        """It needs the weights themselves, so beta comes first and is taken off as it runs."""
        table = self.synapses.table(weights["conp.weights"], 0)
        return bytes([int(weights["beta"])]) + table.tobytes()


class LearningParams(Frozen):
    alpha: float = param(8e-7, "learning coefficient, per pulse of a trace", RETRAINING, gt=0)
    epochs: int = param(50, "passes of competitive learning", RETRAINING, ge=0, le=10_000)
    tuning: int = param(30, "passes of supervised fine-tuning", RETRAINING, ge=0, le=10_000)
    on_device: bool = param(False, "keep learning, with no teacher, while detecting", SYNTHESIS)

    def design(self, tau: float, step_rate: float, rows: int) -> LearningDesign:
        trace_rate = round(leak(tau, step_rate / rows) * (1 << PRODUCT_SHIFT))
        require(16 <= trace_rate <= ONE, "conp.tau is too long or too short to learn with")
        alpha = round(self.alpha / LENGTH / leak(tau, step_rate) * (1 << PRODUCT_SHIFT))
        require(1 <= alpha <= 2048, "learning.alpha is too small or too large for 15-bit weights")
        return LearningDesign(trace_rate=trace_rate, alpha=alpha, gap=128)


@inline
def _follow(traces: NDArray, row: int, a: int, b: int, rate: int) -> None:
    for k in range(traces.shape[1]):
        pulse = ONE * (((k == a) | (k == b)) & (k != traces.shape[1] // 2))
        traces[row, k] += np.int32(rate * np.int32(pulse - traces[row, k])) >> PRODUCT_SHIFT


@kernel
def input_traces(firing: NDArray, rows: int, inputs: int, rate: int, every: int) -> NDArray:
    """The synapses' traces after every `every`th step of LM2 firing."""
    traces = np.zeros((rows, inputs), np.int16)
    out = np.empty((len(firing) // every, rows, inputs), np.int16)
    for t in range(len(firing)):
        _follow(traces, t % rows, firing[t, 0], firing[t, 1], rate)
        if (t + 1) % every == 0:
            out[t // every] = traces
    return out


@kernel
def teach(weights: NDArray, traces: NDArray, alpha: int) -> None:
    """Change one neuron's weights. Both arrays are flat."""
    square = 0
    for k in range(len(weights)):
        w = min(max(weights[k] + (alpha * traces[k] + HALF >> PRODUCT_SHIFT), -ONE - 1), ONE)
        weights[k] = w
        square += w * w
    # 2^30 is the right length. The sum has 32 bits, as in the gateware.
    excess = int(np.int32(square - (1 << 30))) >> 15
    excess = min(max(excess, -ONE - 1), ONE)
    for k in range(len(weights)):
        w = weights[k] + (~excess * weights[k] + HALF >> PRODUCT_SHIFT)
        weights[k] = min(max(w, -ONE - 1), ONE)


@kernel
def _learn(
    firing: NDArray,
    targets: NDArray,
    labels: NDArray,
    rule: tuple[int, int, int, int],
    memory: tuple[NDArray, NDArray, NDArray, NDArray],
    control: int,
    constants: Constants,
    state: State,
) -> tuple[NDArray[np.int16], NDArray[np.uint8]]:
    trace_rate, alpha, gap, beta = rule
    weights, table, traces, counters = memory
    rows, inputs, outputs = table.shape
    row, wait, push = counters
    drive = np.empty((len(firing), outputs), np.int16)
    out = np.empty(drive.shape, np.uint8)
    t = 0
    while t < len(firing):
        # The weights hold until a lone firing that counts, so run ahead to it.
        ahead = slice(t, min(t + gap + 64, len(firing)))
        drive[ahead] = synapses.drive(firing[ahead], table, row)
        done, push, winner = compete(
            drive[ahead], push, control, constants, state, out[ahead], wait
        )
        for _ in range(done):
            _follow(traces, row, firing[t, 0], firing[t, 1], trace_rate)
            row = row + 1 if row + 1 < rows else 0
            t += 1
        wait = max(wait - done, 0)
        if winner and targets[t - 1] != NONE:
            right = (targets[t - 1] == ANY) | (targets[t - 1] == labels[winner - 1])
            teach(weights[winner - 1].ravel(), traces.ravel(), alpha if right else -alpha)
            for r in range(rows):
                for k in range(inputs):
                    if k != inputs // 2:
                        w = (weights[winner - 1, r, k] >> FINE) - beta
                        table[r, k, winner] = min(max(w, -128), 127)
            wait = gap
    counters[:] = row, wait, push
    return drive, out


class Learner:
    """The sparse synapses and CONP together, with weights that change as they run.

    `weights` is (neurons, rows, inputs) of int16, and is changed in place. `labels` is each
    neuron's class, which only a teacher needs.
    """

    def __init__(
        self,
        design: LearnerDesign,
        beta: int,
        weights: NDArray[np.int16],
        labels: NDArray[np.int8],
    ) -> None:
        rule, network = design.rule, design.synapses
        self.rule = rule.trace_rate, rule.alpha, rule.gap, beta
        self.conp, self.labels = Competition(design.conp), labels
        weights[:, :, network.inputs // 2] = 0  # the silent centre has no synapse
        table = network.table(weights >> FINE, beta)
        self.memory = weights, table, np.zeros(weights.shape[1:], np.int16), np.zeros(3, np.int64)

    def __call__(
        self, firing: NDArray[np.uint8], targets: NDArray | None = None
    ) -> dict[str, NDArray]:
        """(steps, 2) of LM2 firing in; the `drive`, and CONP's output as `o`."""
        conp = self.conp
        targets = np.full(len(firing), ANY, np.int8) if targets is None else targets
        drive, out = _learn(
            firing,
            targets,
            self.labels,
            self.rule,
            self.memory,
            conp.control,
            conp.constants,
            conp.state,
        )
        return {"drive": drive, "o": out}
