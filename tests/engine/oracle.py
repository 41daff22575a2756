"""The engine's neurons one by one, in floating point, with no spans, lists or rounding."""

import numpy as np

ONE = 1 << 14


def window(values, source, synapses, row, column):
    """What a place sees of a source, by row, column and unit."""
    down, across = synapses.padding
    grid = np.pad(values.reshape(*source.places, source.units), [(down,), (across,), (0,)])
    if synapses.rows:
        first, count = synapses.rows
        grid = values.reshape(*source.places, source.units)[first : first + count]
        grid = np.pad(grid, [(down,), (across,), (0,)])
    top, left = row * synapses.stride[0], column * synapses.stride[1]
    return grid[top : top + synapses.window[0], left : left + synapses.window[1]].ravel()


def heard(given, sources, layer, synapses, row, column):
    source = sources[synapses.source]
    if not synapses.line:
        return window(given[synapses.source], source, synapses, row, column)
    moved_on = np.concatenate([given[layer.name][source.size :], given[synapses.source]])
    return window(moved_on, layer, synapses, row, column)


def run(design, weights, inputs):
    """Each layer's values on every step, and its potentials before they are reset."""
    sources = {"input": design.input} | {layer.name: layer for layer in design.layers}
    given, current, potential, resting = (
        {name: np.zeros(source.size) for name, source in sources.items()} for _ in range(4)
    )
    values, potentials = ({layer.name: [] for layer in design.layers} for _ in range(2))
    for step in inputs:
        given["input"] = step.astype(float) - design.input.silent
        for layer in design.layers:
            name, threshold = layer.name, 2**layer.threshold_bits
            pulses, before_reset = np.zeros(layer.size), np.zeros(layer.size)
            for n, (row, column, unit) in enumerate(np.ndindex(*layer.places, layer.units)):
                own = {
                    key.split(".")[1]: array[unit].astype(float)
                    for key, array in weights.items()
                    if key.startswith(f"{name}.")
                }
                total = own["bias"] * 2**layer.bias_shift + sum(
                    own[s.name] @ heard(given, sources, layer, s, row, column)
                    for s in layer.synapses
                )
                drive = np.clip(total / 2**layer.drive_shift, -32768, 32767)
                kept = own["current_decay"] * current[name][n]
                current[name][n] = np.clip((own["gain"] * drive + kept) / ONE, -32768, 32767)
                kept = own["potential_decay"] * potential[name][n] / ONE
                level = before_reset[n] = np.clip(kept + current[name][n], -32768, 32767)
                if resting[name][n]:
                    resting[name][n] -= 1
                elif layer.most_pulses and level >= threshold + layer.strict:
                    pulses[n] = min(level // threshold, layer.most_pulses)
                    lowered = level - pulses[n] * threshold
                    lowered = level - own["reset"] if layer.reset == "lower" else lowered
                    level = own["reset"] if layer.reset == "value" else lowered
                    resting[name][n] = layer.rest
                sinks = layer.floored and not pulses[n] and level < -threshold
                potential[name][n] = -threshold if sinks else level
            given[name] = pulses if layer.most_pulses else before_reset
            values[name].append(given[name])
            potentials[name].append(before_reset)
    return [{name: np.array(rows) for name, rows in each.items()} for each in (values, potentials)]
