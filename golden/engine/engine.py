"""Layers of integrate-and-fire neurons. On each step, layer by layer, every neuron does this:

    drive     = (bias + weights . pulses in) >> drive_shift
    current   = (gain * drive + current_decay * current) >> 14
    potential = round(potential_decay * potential / 2^14) + current
    pulses    = how often the threshold fits in the potential, up to most_pulses; 0 while it rests
    if it fired, its potential loses that many thresholds, or is set to `reset`, or lowered by it

Drive, current and potential each saturate at 16 bits. In a design that `carries`, the current and
the potential are rounded down, and what they lose is added on the next step. The engine is
event-driven: only the inputs that are not silent are multiplied.

The gateware goes place by place. Here a whole layer listens first and is then updated, which is
faster, and is the same because no place hears an earlier place of its own layer.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.chain import WholeRows
from pulsear.golden.engine.layers import DECAY_SHIFT, ONE, Layer
from pulsear.golden.kernel import Int, inline, kernel
from pulsear.golden.stage import Weights

if TYPE_CHECKING:
    from pulsear.golden.engine.design import EngineDesign

BIAS, GAIN, CURRENT_DECAY, POTENTIAL_DECAY, RESET = range(5)  # the rows of the constants
CURRENT, POTENTIAL, RESTING, CURRENT_CARRY, POTENTIAL_CARRY = range(5)  # and of the state
RESETS = "subtract", "value", "lower"
TO_VALUE, LOWER = 1, 2
LOWEST = -32768


class Tables(NamedTuple):
    """A network in flat arrays, so that one compiled kernel runs any network."""

    layers: NDArray[np.int32]  # a row of `_settings` for each
    heard: NDArray[np.uint32]  # for each layer in turn, the words that it hears
    first_target: NDArray[np.uint32]  # of each of those, and one past the last
    targets: NDArray[np.uint32]  # a place's first neuron, and its first weight for the word
    weights: NDArray[np.int16]  # for each layer, a row of its units' weights for each input
    constants: NDArray[np.int32]  # (CONSTANTS, words)


@inline
def _saturated(value: Int) -> Int:
    return np.int32(min(max(np.int32(value), np.int32(LOWEST)), np.int32(32767)))


@inline
def _add_synapses(
    total: NDArray, words: NDArray, tables: Tables, heard: range, units: int, active: NDArray
) -> None:
    """List the words that are not silent, and add their weights at each place that hears them."""
    count, targets, weights = 0, tables.targets, tables.weights
    for n in heard:  # with no branch, which would be guessed wrong half the time
        active[np.uint64(count)] = n
        count += words[tables.heard[np.uint64(n)]] != 0
    for k in range(count):
        at = np.uint64(active[k])
        pulses = words[tables.heard[at]]
        for target in range(tables.first_target[at], tables.first_target[at + np.uint64(1)]):
            neuron, row = np.uint64(targets[target, 0]), np.uint64(targets[target, 1])
            for j in range(np.uint64(units)):
                total[neuron + j] += np.int32(weights[row + j] * pulses)


@inline
def _integrate(
    total: NDArray, neurons: range, shift: Int, carries: bool, constants: NDArray, state: NDArray
) -> None:
    """Each loop touches few arrays, or it would not be vectorised."""
    dropped = np.int32(ONE - 1)
    for n in neurons:
        drive = _saturated(np.int32(total[n]) >> shift)
        total[n] = constants[GAIN, n] * drive + constants[CURRENT_DECAY, n] * state[CURRENT, n]
    if carries:
        for n in neurons:
            total[n] += state[CURRENT_CARRY, n]
            state[CURRENT_CARRY, n] = total[n] & dropped
    for n in neurons:
        state[CURRENT, n] = _saturated(total[n] >> DECAY_SHIFT)
        total[n] = constants[POTENTIAL_DECAY, n] * state[POTENTIAL, n]
    if carries:
        for n in neurons:
            total[n] += state[POTENTIAL_CARRY, n]
            state[POTENTIAL_CARRY, n] = total[n] & dropped
    half = np.int32(0 if carries else ONE // 2)
    for n in neurons:
        total[n] = _saturated((np.int32(total[n] + half) >> DECAY_SHIFT) + state[CURRENT, n])


@inline
def _fire(
    potential: NDArray,
    neurons: range,
    firing: NDArray,
    constants: NDArray,
    state: NDArray,
    words: NDArray,
) -> None:
    bits, most, strict, kind = firing[0], firing[1], firing[2], firing[3]
    floor, rest, none = firing[4], firing[5], np.int32(0)
    for n in neurons:
        fits = np.int32(np.int32(potential[n] - strict) >> bits)
        words[n] = min(max(fits, none), most)
    if rest:
        for n in neurons:
            words[n] *= state[RESTING, n] == 0
            state[RESTING, n] = rest if words[n] else max(state[RESTING, n] - 1, 0)
    for n in neurons:
        reset = constants[RESET, n]
        lowered = np.int32(potential[n] - (reset if kind == LOWER else np.int32(words[n] << bits)))
        fired = reset if kind == TO_VALUE else lowered
        state[POTENTIAL, n] = fired if words[n] else max(potential[n], floor)


@kernel
def _steps(
    x: NDArray,
    tables: Tables,
    carries: bool,
    words: NDArray,
    state: NDArray,
    outputs: int,
    watched: int,
) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """The last `outputs` words after each step, and the potentials unless `watched` is 0."""
    out, potentials = np.empty((len(x), outputs), np.int16), np.empty((len(x), watched), np.int16)
    active, total = np.empty(len(words) + 1, np.int32), np.empty(len(words), np.int32)
    layers, constants = tables.layers, tables.constants
    for t in range(len(x)):
        for n in range(x.shape[1]):
            words[n] = x[t, n]
        shown = np.uint64(0)
        for k in range(len(layers)):
            first, end = np.uint64(layers[k, 0]), np.uint64(layers[k, 1])
            neurons, heard = range(first, end), range(layers[k, 2], layers[k, 3])
            units, shift, firing = layers[k, 4], layers[k, 5], layers[k, 6:]
            for n in neurons:
                total[n] = constants[BIAS, n]
            _add_synapses(total, words, tables, heard, units, active)
            _integrate(total, neurons, shift, carries, constants, state)
            if not firing[1]:
                for n in neurons:
                    words[n] = state[POTENTIAL, n] = total[n]
                continue
            if watched:
                for n in range(end - first):
                    potentials[t, shown + n] = total[first + n]
                shown += end - first
            _fire(total, neurons, firing, constants, state, words)
        for n in range(outputs):
            out[t, n] = words[np.uint64(len(words) - outputs + n)]
    return out, potentials


class Engine:
    """(steps, inputs) in. `o` is (steps * repeats, outputs).

    `potentials` is (steps, neurons that can fire), as they are before a firing resets them.
    """

    def __init__(self, design: "EngineDesign", weights: Weights) -> None:
        self.design, self.tables = design, _tables(design, weights)
        self.words = np.zeros(design.words, np.int16)  # what each input and neuron last gave
        self.state = np.zeros((POTENTIAL_CARRY + 1, design.words), np.int32)
        self.steps = WholeRows(design.input.size, np.int16)
        self.watched = sum(layer.size for layer in design.layers if layer.most_pulses)

    def __call__(self, x: NDArray[np.integer]) -> dict[str, NDArray[np.int16]]:
        design, x = self.design, self.steps(x)
        out, potentials = self._run(x, self.words, self.state, design.gives.columns, self.watched)
        limit = 1 << design.output_bits - 1
        out = np.clip(out, -limit, limit - 1).repeat(design.repeats, axis=0)
        return {"potentials": potentials, "o": out}

    def from_rest(self, x: NDArray[np.integer], outputs: int) -> NDArray[np.int16]:
        """The last `outputs` words after each step of a run of its own. Threads may share it."""
        return self._run(x, np.zeros_like(self.words), np.zeros_like(self.state), outputs, 0)[0]

    def _run(self, x: NDArray, *others: NDArray | int) -> tuple[NDArray, NDArray]:
        given = self.design.input
        x = np.subtract(x.reshape(-1, given.size), given.silent, dtype=np.int16, order="C")
        return _steps(x, self.tables, self.design.carries, *others)  # type: ignore[arg-type]


def _settings(layer: Layer, first: int, first_heard: int, end_heard: int) -> tuple[int, ...]:
    floor = -(1 << layer.threshold_bits) if layer.floored else LOWEST
    kind = RESETS.index(layer.reset)
    firing = layer.threshold_bits, layer.most_pulses, layer.strict, kind, floor, layer.rest
    ranges = first, first + layer.size, first_heard, end_heard
    return *ranges, layer.units, layer.drive_shift, *firing


def _by_word(design: "EngineDesign", layer: Layer) -> tuple[NDArray, NDArray, NDArray]:
    """Each word that a place hears, the place, and the weight's number, in the words' order."""
    spans = [(*span, place) for place, its in enumerate(design.spans(layer)) for span in its]
    source, weight, length, place = np.array(spans).T
    along = np.arange(length.sum()) - (length.cumsum() - length).repeat(length)
    words = source.repeat(length) + along
    order = words.argsort(kind="stable")
    return words[order], place.repeat(length)[order], (weight.repeat(length) + along)[order]


def _tables(design: "EngineDesign", weights: Weights) -> Tables:
    heard: list[NDArray] = []
    by_input: list[NDArray] = []
    settings, fan_outs, targets = [], [], []
    constants = [np.zeros((design.input.size, RESET + 1), np.int32)]
    for layer in design.layers:
        first, units = design.first_word[layer.name], layer.units
        first_heard, first_weight = sum(map(len, heard)), sum(map(len, by_input))
        words, places, numbers = _by_word(design, layer)
        distinct, fan_out = np.unique(words, return_counts=True)
        settings.append(_settings(layer, first, first_heard, first_heard + len(distinct)))
        heard.append(distinct)
        fan_outs.append(fan_out)
        targets.append(np.column_stack([first + places * units, first_weight + numbers * units]))
        by_input.append(layer.synapse_weights(weights).T.ravel())
        of_units = layer.constants(weights).astype(np.int32)
        of_units[:, BIAS] <<= layer.bias_shift
        constants.append(np.tile(of_units, (layer.size // units, 1)))
    return Tables(
        np.array(settings, np.int32),
        np.concatenate(heard).astype(np.uint32),
        np.concatenate([[0], *fan_outs]).cumsum().astype(np.uint32),
        np.concatenate(targets).astype(np.uint32),
        np.concatenate(by_input).astype(np.int16),
        np.ascontiguousarray(np.vstack(constants).T),
    )
