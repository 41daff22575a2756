"""A flat NIR graph run node by node in floating point, by Euler's method, with no matrices."""

import nir
import numpy as np

NEURONS = nir.I, nir.IF, nir.LI, nir.LIF, nir.CubaLI, nir.CubaLIF


def slide(x, kernel, stride, padding, dilation=1, groups=1):
    """`x` is (runs, channels, *sides)."""
    axes = kernel.ndim - 2
    stride, dilation = (np.broadcast_to(each, axes) for each in (stride, dilation))
    reach = dilation * (np.array(kernel.shape[2:]) - 1)
    if isinstance(padding, str):
        pads = [(n // 2, n - n // 2) if padding == "same" else (0, 0) for n in reach]
    else:
        pads = [(n, n) for n in np.broadcast_to(padding, axes)]
    x = np.pad(x, [(0, 0), (0, 0), *pads])
    sides = tuple(range(2, 2 + axes))
    windows = np.lib.stride_tricks.sliding_window_view(x, reach + 1, sides)
    windows = windows[(..., *(slice(None, None, n) for n in (*stride, *dilation)))]
    product = "bcpk,ock->bop" if axes == 1 else "bcpqkl,ockl->bopq"
    pairs = zip(np.split(windows, groups, 1), np.split(kernel, groups), strict=True)
    return np.concatenate([np.einsum(product, *pair) for pair in pairs], 1)


def stateless(node, x):
    if isinstance(node, nir.Linear | nir.Affine):
        return x @ node.weight.T + getattr(node, "bias", 0)
    if isinstance(node, nir.Conv1d | nir.Conv2d):
        y = slide(x, node.weight, node.stride, node.padding, node.dilation, node.groups)
        return y + node.bias.reshape(-1, *[1] * (y.ndim - 2))
    if isinstance(node, nir.SumPool2d | nir.AvgPool2d):
        kernel = np.ones((x.shape[1], 1, *np.broadcast_to(node.kernel_size, 2)))
        kernel /= kernel[0].size if isinstance(node, nir.AvgPool2d) else 1
        return slide(x, kernel, node.stride, node.padding, groups=x.shape[1])
    if isinstance(node, nir.Flatten):
        return x.reshape(len(x), -1)
    return x * node.scale if isinstance(node, nir.Scale) else x


def neurons(node, x, state, dt, reset):
    """`reset` is "zero", "subtract", "late" as in snnTorch, or "many" as in Sinabs."""
    v = state.get("v", getattr(node, "v_leak", 0))
    if hasattr(node, "tau_syn"):
        i = state.get("i", 0)
        x = state["i"] = i + dt / node.tau_syn * (node.w_in * x - i)
    if isinstance(node, nir.I | nir.IF):
        v = v + dt * node.r * x
    else:
        tau = node.tau if hasattr(node, "tau") else node.tau_mem
        v = v + dt / tau * (node.v_leak - v + node.r * x)
    if not hasattr(node, "v_threshold"):
        state["v"] = v
        return v
    height = node.v_threshold - getattr(node, "v_leak", 0)
    if reset == "late":
        v = v - state.get("pulses", 0) * height
    pulses = np.floor(v / height).clip(0) if reset == "many" else 1.0 * (v > node.v_threshold)
    state["pulses"], state["v"] = pulses, v
    if reset == "zero":
        state["v"] = np.where(pulses, node.v_reset, v)
    elif reset != "late":
        state["v"] = np.maximum(v - pulses * height, -height if reset == "many" else -np.inf)
    return pulses


def run(graph, x, dt, reset="zero"):
    """(steps, runs, *input shape) in, (steps, runs, outputs) out.

    Nodes run in the order of `graph.nodes`. An edge from a later one brings its last step's value.
    """
    given, states, out = {}, {name: {} for name in graph.nodes}, []
    for t, step in enumerate(x):
        for name, node in graph.nodes.items():
            heard = sum(given.get(a, 0) for a, b in graph.edges if b == name)
            if isinstance(node, nir.Input):
                given[name] = step.astype(float)
            elif isinstance(node, NEURONS):
                given[name] = neurons(node, heard, states[name], dt, reset)
            elif isinstance(node, nir.Delay):
                states[name][t], steps = heard, np.rint(node.delay / dt)
                given[name] = sum((steps == t - at) * old for at, old in states[name].items())
            else:
                given[name] = stateless(node, heard)
        out.append(given["output"].reshape(len(step), -1))
    return np.array(out)
