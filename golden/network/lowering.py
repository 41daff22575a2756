"""From a NIR graph to a `FloatNetwork`.

What any node gives is a weighted sum of what neurons and inputs gave, now or some steps ago. Those
sums are followed through the nodes that have no state, until they reach neurons again.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from pulsear.golden.engine.design import MOST_WORDS
from pulsear.golden.network import linear, neurons
from pulsear.golden.network.floating import INPUT, FloatNetwork, Population, Shape, Terms
from pulsear.golden.network.linear import MAPS, MOST_CONNECTIONS, POOLS, Map
from pulsear.golden.network.neurons import FIRING, NEURONS, Convention
from pulsear.golden.network.nodes import PASSING, Node, Wires

ONE = "/one"  # a neuron that always gives 1, so that a bias can be delayed. No node has a slash
MOST_DELAYS = 64  # different ones, into one node
SUPPORTED = ", ".join(sorted({*MAPS, *NEURONS} - {PASSING, "Output"}))


def _given_by(name: str, shape: Shape) -> Population:
    """The sum that is just what this source gives. A sum is held as a relay."""
    size = math.prod(shape)
    return Population.relay(name, shape, {(name, 0): eye_array(size, format="csr")}, np.zeros(size))


def _only_source(total: Population) -> str | None:
    """The source that a sum passes on unchanged, if it does."""
    if len(total.terms) != 1 or total.bias.any():
        return None
    ((source, delay), weights), size = next(iter(total.terms.items())), total.size
    unchanged = weights.shape == (size, size) and not (weights != eye_array(size)).nnz
    return source if unchanged and not delay else None


def _add(terms: Terms, key: tuple[str, int], weights: csr_array) -> None:
    terms[key] = terms[key] + weights if key in terms else weights


class Lowering:
    """`network` is the result. `notes` say where it had to depart from the graph."""

    def __init__(self, wires: Wires, convention: Convention) -> None:
        self.wires, self.dt = wires, convention.dt
        self.notes: list[str] = []
        self.takes: dict[str, Shape] = {}
        self.gives: dict[str, Shape] = {}
        self.maps: dict[str, Map] = {}
        self.sums: dict[str, Population | None] = {}  # None while one is being worked out
        self.made: dict[str, Population] = {}
        for node in wires.nodes.values():
            self._measure(node)
        for name, node in wires.nodes.items():
            if node.kind in NEURONS:
                self.made[name] = neurons.population(node, self._heard(node), convention)
        first, *_, last = wires.nodes.values()
        output = self._heard(last)
        order = [name for name in (ONE, *wires.nodes) if name in self.made]
        if not order or _only_source(output) != order[-1]:
            self.made[last.name] = output
            order.append(last.name)
        populations = (self._in_turn(name, order) for name in order)
        self.network = FloatNetwork(self.gives[first.name], tuple(populations))

    def _measure(self, node: Node) -> None:
        """Find the shapes that a node takes and gives, from those of the nodes before it."""
        name = node.name
        if node.kind == "Input":
            shape = node.whole("shape", node.numbers("shape").size, 1)
            node.need(len(shape) <= 8, "its shape makes no sense")
            while len(shape) > 3 and shape[0] == 1:  # a batch of one
                shape = shape[1:]
        else:
            known = node.kind in MAPS or node.kind in NEURONS
            node.need(known, f"this type is not supported; these are: {SUPPORTED}")
            before = next(each for each in self.wires.sources[name] if each in self.gives)
            shape = self.takes[name] = self.gives[before]
        if node.kind in MAPS:
            self.maps[name] = MAPS[node.kind](node, shape)
            shape = self.maps[name].shape
            total = sum(each.matrix.nnz for each in self.maps.values())
            node.need(total <= 2 * MOST_CONNECTIONS, "the graph has too many connections")
        else:
            size = math.prod(shape)
            node.need(size <= MOST_WORDS, f"{size:,} values; {MOST_WORDS:,} fit in all")
        self.gives[name] = shape

    def _heard(self, node: Node) -> Population:
        """The sum of all the edges into a node."""
        shape = self.takes[node.name]
        terms: Terms = {}
        bias = np.zeros(math.prod(shape))
        for source in self.wires.sources[node.name]:
            part = self._given(self.wires.nodes[source])
            node.need(part.size == len(bias), f"{source} gives it {part.size}, not {len(bias)}")
            bias = bias + part.bias
            for key, weights in part.terms.items():
                _add(terms, key, weights)
        return Population.relay(node.name, shape, terms, bias)

    def _given(self, node: Node) -> Population:
        name, shape = node.name, self.gives[node.name]
        if node.kind == "Input":
            return _given_by(INPUT, shape)
        if node.kind in FIRING:
            return _given_by(name, shape)
        if node.kind in NEURONS:
            return replace(_given_by(name, shape), bias=neurons.resting(node, shape))
        if name not in self.sums:
            self.sums[name] = None
            self.sums[name] = self._through(node, self._heard(node))
        return self.sums[name] or node.refuse("it is in a loop that has no neurons")

    def _through(self, node: Node, heard: Population) -> Population:
        if node.kind == "Delay":
            return self._delayed(node, heard)
        shape, matrix, bias = self.maps[node.name]
        terms = {}
        for key, weights in heard.terms.items():
            products = np.diff(weights.indptr)[matrix.indices].sum(dtype=np.int64)
            node.need(products <= 4 * MOST_CONNECTIONS, "it has too many connections")
            terms[key] = matrix @ weights
        stored = sum(w.nnz for each in self.sums.values() if each for w in each.terms.values())
        node.need(stored <= 4 * MOST_CONNECTIONS, "the graph has too many connections")
        total = Population.relay(node.name, shape, terms, matrix @ heard.bias + bias)
        if node.kind not in POOLS or _only_source(heard) is None:
            return total
        # Folding a pool into the next weights would multiply their number, so it gets neurons.
        count = np.full(total.size, linear.pooled_values(node), float)
        self.made[node.name] = total.times(count)
        return _given_by(node.name, shape).times(1 / count)

    def _delayed(self, node: Node, heard: Population) -> Population:
        exact = node.each("delay", heard.shape) / self.dt
        node.need(exact.min() >= 0, "a delay is negative")
        node.need(exact.max() < MOST_WORDS, f"a delay of {exact.max():,.0f} steps is too long")
        steps = np.rint(exact).astype(int)
        if abs(steps - exact).max() > 0.01:
            self.notes.append(f"node {node.name}: its delays were rounded to whole steps")
        parts = dict(heard.terms)
        if heard.bias[steps > 0].any():
            self.made[ONE] = Population.relay(ONE, (1,), {}, np.ones(1))
            _add(parts, (ONE, 0), csr_array((heard.bias * (steps > 0))[:, None]))
        terms: Terms = {}
        for late in np.unique(steps).tolist():
            for (source, delay), weights in parts.items():
                _add(terms, (source, delay + late), diags_array(1.0 * (steps == late)) @ weights)
                node.need(len(terms) <= MOST_DELAYS, f"it has over {MOST_DELAYS} different delays")
        return Population.relay(node.name, heard.shape, terms, heard.bias * (steps == 0))

    def _in_turn(self, name: str, order: list[str]) -> Population:
        """A loop takes a step, unless a Delay in it takes longer."""
        later, made = order[order.index(name) :], self.made[name]
        terms: Terms = {}
        for (source, delay), weights in made.terms.items():
            if weights.count_nonzero():
                _add(terms, (source, max(delay, int(source in later))), csr_array(weights))
        sizes = [abs(made.bias), abs(made.reset), *(abs(w.data) for w in terms.values())]
        if not all((each < 1e30).all() for each in sizes):
            self.wires.nodes[name].refuse("its weights are too large")
        return replace(made, terms=terms)
