"""Layers of integrate-and-fire neurons. On each step, layer by layer, every neuron does this:

    drive     = (bias + weights . pulses in) >> drive_shift
    current   = (gain * drive + current_decay * current) >> 14
    potential = round(potential_decay * potential / 2^14) + current
    pulses    = how often the threshold fits in the potential, up to most_pulses; 0 while it rests
    if it fired, its potential loses that many thresholds, or is set to `reset`

Drive, current and potential each saturate at 16 bits. The engine is event-driven: only the inputs
that are not silent are multiplied.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.engine.layers import DECAY_SHIFT, MOST_FAN_IN, ONE, Layer
from pulsear.golden.kernel import Int, inline, kernel
from pulsear.golden.stage import Weights

if TYPE_CHECKING:
    from pulsear.golden.engine.design import EngineDesign


class Tables(NamedTuple):
    """A network in flat arrays, so that one compiled kernel runs any network."""

    layers: NDArray[np.int64]  # a row of `_settings` for each
    first_span: NDArray[np.int64]  # of each place of each layer, and one past the last
    spans: NDArray[np.int32]
    weights: NDArray[np.int16]  # for each layer, a row of its units' weights for each input
    constants: NDArray[np.int32]  # (CONSTANTS, the units of all layers)


@inline
def _saturated(value: Int) -> Int:
    return np.int32(min(max(np.int32(value), np.int32(-32768)), np.int32(32767)))


@kernel
def _add_synapses(
    total: NDArray, words: NDArray, spans: NDArray, weights: NDArray, active: NDArray
) -> None:
    """List the inputs that are not silent, and add their weights to every unit's total."""
    count, units = 0, len(total)
    for n in range(len(spans)):
        source, weight, length = spans[n, 0], spans[n, 1], spans[n, 2]
        for k in range(length):  # with no branch, which would be guessed wrong half the time
            pulses = words[np.uint64(source + k)]
            active[np.uint64(count), 0], active[np.uint64(count), 1] = (weight + k) * units, pulses
            count += pulses != 0
    for n in range(count):
        row, pulses = np.uint64(active[n, 0]), np.int16(active[n, 1])
        for j in range(units):
            total[j] += np.int32(weights[row + np.uint64(j)] * pulses)


@kernel
def _integrate(
    total: NDArray, drive_shift: int, constants: NDArray, unit: int, state: NDArray, first: int
) -> None:
    for j in range(len(total)):
        u, n = np.uint64(unit + j), np.uint64(first + j)
        gain, current_decay, potential_decay = constants[1, u], constants[2, u], constants[3, u]
        drive = _saturated(np.int32(total[j] + constants[0, u]) >> drive_shift)
        current = _saturated(np.int32(gain * drive + current_decay * state[0, n]) >> DECAY_SHIFT)
        kept = np.int32(potential_decay * state[1, n] + ONE // 2) >> DECAY_SHIFT
        state[0, n], state[1, n] = current, _saturated(kept + current)


@kernel
def _steps(
    x: NDArray, tables: Tables, words: NDArray, state: NDArray, outputs: int, watched: int
) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    out, potentials = np.empty((len(x), outputs), np.int16), np.empty((len(x), watched), np.int16)
    active, sums = np.empty((MOST_FAN_IN + 1, 2), np.int32), np.empty(len(words), np.int32)
    for t in range(len(x)):
        for n in range(x.shape[1]):
            words[n] = x[t, n]
        first, shown, place, unit = x.shape[1], 0, 0, 0
        for row in tables.layers:
            places, units, at, drive_shift, threshold_bits, most_pulses, to_value, rest = row
            total, weights = sums[:units], tables.weights[at:]
            for _ in range(places):
                total[:] = 0
                spans = tables.spans[tables.first_span[place] : tables.first_span[place + 1]]
                _add_synapses(total, words, spans, weights, active)
                _integrate(total, drive_shift, tables.constants, unit, state, first)
                for j in range(units):
                    n = np.uint64(first + j)
                    potential, resting = state[1, n], state[2, n]
                    if not most_pulses:
                        words[n] = potential
                        continue
                    potentials[t, np.uint64(shown + j)] = potential
                    pulses = min(max(potential >> threshold_bits, 0), most_pulses) * (resting == 0)
                    lowered = potential - (pulses << threshold_bits)
                    reset = tables.constants[4, np.uint64(unit + j)]
                    state[1, n] = reset if (to_value != 0) & (pulses != 0) else lowered
                    state[2, n] = rest if pulses else max(resting - 1, 0)
                    words[n] = pulses
                first, place, shown = first + units, place + 1, shown + units * (most_pulses > 0)
            unit += units
        for n in range(outputs):
            out[t, n] = words[len(words) - outputs + n]
    return out, potentials


class Engine:
    """(steps, inputs) in. `o` is (steps * repeats, outputs).

    `potentials` is (steps, neurons that can fire), as they are before a firing resets them.
    """

    def __init__(self, design: "EngineDesign", weights: Weights) -> None:
        self.design, self.tables = design, _tables(design, weights)
        self.words = np.zeros(design.words, np.int16)  # what each input and neuron last gave
        self.state = np.zeros((3, design.words), np.int32)  # current, potential, steps of rest
        self.watched = sum(layer.size for layer in design.layers if layer.most_pulses)

    def __call__(self, x: NDArray[np.integer]) -> dict[str, NDArray[np.int16]]:
        design = self.design
        x = x.astype(np.int16).reshape(-1, design.input.size) - np.int16(design.input.silent)
        outputs = design.gives.columns
        out, potentials = _steps(x, self.tables, self.words, self.state, outputs, self.watched)
        limit = 1 << design.output_bits - 1
        out = np.clip(out, -limit, limit - 1).repeat(design.repeats, axis=0)
        return {"potentials": potentials, "o": out}


def _settings(layer: Layer, first_weight: int) -> tuple[int, ...]:
    places, to_value = layer.size // layer.units, layer.reset == "value"
    firing = layer.threshold_bits, layer.most_pulses, to_value, layer.rest
    return places, layer.units, first_weight, layer.drive_shift, *firing


def _tables(design: "EngineDesign", weights: Weights) -> Tables:
    layers = design.layers
    by_input = [layer.synapse_weights(weights).T.ravel() for layer in layers]
    starts = np.cumsum([0, *map(len, by_input)])
    places = [spans for layer in layers for spans in design.spans(layer)]
    return Tables(
        np.array(list(map(_settings, layers, starts)), np.int64),
        np.cumsum([0, *map(len, places)]),
        np.array([span for spans in places for span in spans], np.int32),
        np.concatenate(by_input).astype(np.int16),
        np.vstack([layer.constants(weights) for layer in layers]).T.astype(np.int32, order="C"),
    )
