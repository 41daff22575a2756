"""NIR graphs for the tests and the benchmark. Their step is DT."""

from itertools import pairwise

import nir
import numpy as np

DT = 1e-3


def chain(shape, extra=(), aside=None, **nodes):
    """`nodes` in a row from input to output. `aside` are more, which only `extra` edges reach."""
    names = ["input", *nodes, "output"]
    nodes = {"input": nir.Input(np.array(shape)), **nodes, **(aside or {})}
    nodes["output"] = nir.Output(np.array([1]))
    return nir.NIRGraph(nodes, [*pairwise(names), *extra], type_check=False)


def neurons(kind, shape, rng=None):
    """With `rng`, each neuron has parameters of its own. A pulse adds about its weight."""

    def each(low, high):
        return rng.uniform(low, high, shape) if rng else np.full(shape, (low + high) / 2)

    tau, tau_syn = each(3, 20) * DT, each(1.2, 4) * DT
    leaky = {"r": tau / DT, "v_leak": each(-0.2, 0.2)}
    cuba = {"tau_mem": tau, "tau_syn": tau_syn, "w_in": each(0.8, 1.6), **leaky}
    fields = {"I": {"r": each(0.5, 1.5) / DT}, "LI": {"tau": tau, **leaky}, "CubaLI": cuba}
    if not kind.endswith("F"):
        return getattr(nir, kind)(**fields[kind])
    firing = {"v_threshold": each(0.7, 1.3), "v_reset": each(-0.2, 0.2)}
    return getattr(nir, kind)(**fields[kind[:-1]], **firing)


def dense(rng, inputs, outputs, size=1.0):
    weight = rng.normal(0.1, 1, (outputs, inputs)) * size / inputs**0.5
    return nir.Affine(weight, rng.normal(0.02, 0.02, outputs))


def recurrent(seed, kind="CubaLIF", inputs=12, hidden=40, outputs=7):
    rng = np.random.default_rng(seed)
    return chain(
        [inputs],
        fc1=dense(rng, inputs, hidden),
        hidden=neurons(kind, hidden, rng),
        fc2=dense(rng, hidden, outputs),
        last=neurons(kind, outputs, rng),
        aside={"back": nir.Linear(rng.normal(0, 0.7, (hidden, hidden)) / hidden**0.5)},
        extra=[("hidden", "back"), ("back", "hidden")],
    )


def conv(rng, shape, stride=1, padding=0, dilation=1, groups=1, sides=None):
    weight = rng.normal(0.2, 1, shape) / np.prod(shape[1:]) ** 0.5
    kind = nir.Conv1d if len(shape) == 3 else nir.Conv2d
    return kind(sides, weight, stride, padding, dilation, groups, rng.normal(0, 0.05, shape[0]))


def pool(kind, size, stride, padding=0):
    return kind(*(np.array([n, n]) for n in (size, stride, padding)))


def flatten():
    return nir.Flatten(None, start_dim=0)


def zoo():
    """Graphs that between them have every kind of node and of wiring."""
    rng = np.random.default_rng(0)
    lif, delays = neurons("LIF", 5, rng), nir.Delay(np.array([0, 1, 4, 4, 9]) * DT)
    return {
        "convolutions": chain(
            [2, 9, 8],
            a=conv(rng, (4, 2, 3, 3), stride=(2, 1), padding=1),
            first=neurons("IF", (4, 5, 8)),
            sums=pool(nir.SumPool2d, 2, 2),
            b=conv(rng, (6, 2, 2, 2), padding="same", groups=2),
            second=neurons("CubaLIF", (6, 2, 4)),
            flat=flatten(),
            c=nir.Linear(rng.normal(0.02, 0.05, (5, 48))),
            last=lif,
        ),
        "a pool before neurons": chain(
            [1, 9, 9],
            a=conv(rng, (3, 1, 2, 2), dilation=2),
            means=pool(nir.AvgPool2d, 2, 2),
            first=neurons("LIF", (3, 3, 3)),
            more=pool(nir.AvgPool2d, 2, 1, padding=1),
        ),
        "one dimension, each neuron its own": chain(
            [3, 11], a=conv(rng, (2, 3, 4), stride=3, padding=2), last=neurons("LIF", (2, 4), rng)
        ),
        "a recurrent convolution": chain(
            [2, 4, 3],
            a=conv(rng, (2, 2, 1, 1)),
            last=neurons("LIF", (2, 4, 3)),
            aside={
                "back": nir.Conv2d(None, rng.normal(0, 0.2, (2, 2, 3, 3)), 1, 1, 1, 1, np.zeros(2))
            },
            extra=[("last", "back"), ("back", "last")],
        ),
        "delays": chain(
            [5],
            early=delays,
            a=dense(rng, 5, 5),
            late=delays,
            first=lif,
            b=nir.Scale(np.full(5, 0.7)),
            last=lif,
        ),
        "a delayed image": chain(
            [2, 3, 3],
            late=nir.Delay(np.full((2, 3, 3), 3 * DT)),
            a=conv(rng, (2, 2, 3, 3), padding=1, sides=(3, 3)),
            last=neurons("IF", (2, 3, 3)),
        ),
        "a skip and a long loop": chain(
            [5],
            a=dense(rng, 5, 5),
            first=lif,
            scale=nir.Scale(rng.uniform(0.2, 1, 5)),
            last=neurons("CubaLIF", 5, rng),
            aside={"back": nir.Linear(rng.normal(0, 0.3, (5, 5)))},
            extra=[("a", "last"), ("last", "back"), ("back", "first")],
        ),
        "integrators": chain(
            [6],
            a=dense(rng, 6, 8),
            first=neurons("LI", 8, rng),
            b=dense(rng, 8, 4, 0.2),
            second=neurons("CubaLI", 4, rng),
            c=dense(rng, 4, 3, 0.1),
            last=neurons("I", 3, rng),
        ),
        "a read-out": chain([5], a=dense(rng, 5, 5), first=lif, b=dense(rng, 5, 3)),
    }


def pulses(graph, steps=60, runs=4, density=0.25, seed=1):
    shape = graph.nodes["input"].input_type["input"]
    return (np.random.default_rng(seed).random((steps, runs, *shape)) < density).astype(np.uint8)
