"""Laying a `FloatNetwork` out as the engine's layers, with weights still in floating point.

A population shares its weights between places wherever its matrices turn out to be convolutions,
whichever nodes they came from. Otherwise it is one place, with a row of weights for each neuron.
"""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pulsear.golden.engine import layers as engine
from pulsear.golden.engine.design import MOST_LAYERS, MOST_WORDS
from pulsear.golden.engine.layers import MOST_FAN_IN, Source, Synapses
from pulsear.golden.engine.memory import MOST_BYTES
from pulsear.golden.network.floating import INPUT, FloatNetwork, Floats, Population, Shape
from pulsear.golden.params import require

OF_UNITS = "bias", "current_decay", "potential_decay", "reset"
Axis = tuple[int, int, int]  # a window's size, stride and padding along one axis


class Wired(NamedTuple):
    """One of the engine's layers.

    Attributes:
        node: the population that it is, or that it holds the past of.
        population: None for a delay line.
        kernels: for each of `synapses`, its weights as (units, fan-in).
    """

    name: str
    node: str
    grid: Source
    population: Population | None
    synapses: list[Synapses]
    kernels: list[Floats]

    def of_units(self, values: NDArray) -> NDArray:
        """From a value for each neuron, in NIR's order, to (units, places)."""
        return np.resize(values, self.grid.size).reshape(self.grid.units, -1)


class Window(NamedTuple):
    geometry: dict[str, Any]  # as the arguments of `Synapses`
    kernel: Floats


def _grid(shape: Shape) -> Source:
    """NIR lists channels first. The engine lists them last, as the units of each place."""
    if len(shape) not in (2, 3):
        return _one_place(shape)
    units, rows, columns = (*shape, 1)[:3]
    return Source(places=(rows, columns), units=units)


def _one_place(shape: Shape) -> Source:
    return Source(units=math.prod(shape))


def _axis(given: NDArray, taken: NDArray, places: int, side: int) -> Iterator[Axis]:
    """The likeliest ways in which a window could move, so that each place sees all it takes."""
    if places == 1:
        yield side, 1, 0
        return
    given, taken = np.divmod(np.unique(given * side + taken), side)
    strides = range(1, 2 * side // (places - 1) + 2)
    for stride in sorted(strides, key=lambda stride: np.ptp(taken - given * stride))[:3]:
        offsets = taken - given * stride
        for padding in count(max(0, -int(offsets.min()))):
            widest = side + 2 * padding - (places - 1) * stride  # that still leaves so many places
            window = max(int(offsets.max()) + padding + 1, padding + 1, widest - stride + 1)
            if window <= widest:
                yield window, stride, padding
                break


def _window(weights: csr_array, target: Source, source: Source) -> Window | None:
    """The weights as one window that all places share, if they are, and if that fits."""
    entries = weights.tocoo()
    entries.eliminate_zeros()
    given = np.unravel_index(entries.row, (target.units, *target.places))
    taken = np.unravel_index(entries.col, (source.units, *source.places))
    ways = product(*map(_axis, given[1:], taken[1:], target.places, source.places))
    tried = (_shared(entries.data, given, taken, target, source, axes) for axes in ways)
    return next(filter(None, tried), None)


def _shared(
    values: Floats,
    neurons: Sequence[NDArray],
    heard: Sequence[NDArray],
    target: Source,
    source: Source,
    axes: Sequence[Axis],
) -> Window | None:
    """`neurons` and `heard` have the unit, row and column at each end of each weight."""
    (unit, *given), (source_unit, *taken) = neurons, heard
    window, stride, padding = zip(*axes, strict=True)
    fan_in = math.prod(window) * source.units
    if fan_in > MOST_FAN_IN or fan_in * target.units > MOST_BYTES:
        return None
    at = unit, *(taken[n] - given[n] * stride[n] + padding[n] for n in range(2)), source_unit
    kernel = np.zeros((target.units, *window, source.units))
    kernel[at] = values
    # Each weight has to be there at every place where it does not lie in the padding.
    uses = []
    for n in range(2):
        seen = np.arange(window[n])[:, None] + np.arange(target.places[n]) * stride[n] - padding[n]
        uses.append(((seen >= 0) & (seen < source.places[n])).sum(axis=1))
    expected = np.einsum("urcs,r,c->", (kernel != 0).astype(int), *uses)
    if expected != len(values) or not np.allclose(kernel[at], values, 1e-9, 0):
        return None
    geometry = {"window": window, "stride": stride, "padding": padding}
    return Window(geometry, kernel.reshape(target.units, -1))


def _windows(each: Population, grids: dict[str, Source]) -> list[Window] | None:
    """One for each of its terms, or None if the population cannot lie on its grid."""
    grid = grids[each.name]
    for name in OF_UNITS:
        if np.ptp(np.resize(getattr(each, name), each.size).reshape(grid.units, -1), axis=1).any():
            return None
    found = [_window(weights, grid, grids[source]) for (source, _), weights in each.terms.items()]
    return None if None in found else found  # type: ignore[return-value]


def _settle(network: FloatNetwork, grids: dict[str, Source]) -> dict[str, list[Window]]:
    """Each population's windows. One that cannot share weights becomes one place in `grids`."""
    windows = {}
    for each in network.populations:
        if (found := _windows(each, grids)) is None:
            fan_in = sum(weights.shape[1] for weights in each.terms.values())
            require(
                grids[each.name].places != (1, 1),
                f"node {each.name}: {each.size:,} neurons with {fan_in:,} weights each, which they"
                f" cannot share; {MOST_FAN_IN:,} each and {MOST_BYTES:,} in all fit",
            )
            grids[each.name] = _one_place(each.shape)
            return _settle(network, grids)
        windows[each.name] = found
    return windows


def _layer_names(network: FloatNetwork) -> dict[str, str]:
    """The nodes' names, as far as a layer can have them. None ends as a delay line's does."""
    names = {INPUT: engine.INPUT}
    for each in network.populations:
        name = re.sub(r"\W", "_", each.name, flags=re.ASCII)[:40]
        while name in names.values() or name.endswith(("_past", "_now")):
            name += "_"
        names[each.name] = name
    return names


def _line(name: str, node: str, source: str, grid: Source, copies: int) -> Wired:
    size = copies * grid.size
    require(size <= MOST_WORDS, f"node {node}: delaying it takes {size:,} neurons: too many")
    require(grid.units**2 <= MOST_BYTES, f"node {node}: it has too many channels to be delayed")
    line = Source(places=(copies * grid.places[0], grid.places[1]), units=grid.units)
    synapses = Synapses(name="line", source=source, line=True)
    return Wired(name, node, line, None, [synapses], [np.eye(grid.units)])


def wire(network: FloatNetwork, flat: Collection[str] = ()) -> tuple[Source, list[Wired]]:
    """The input's grid, and the layers. Those named in `flat` keep NIR's order of neurons."""
    shapes = network.shapes
    _check_count({name or "input": math.prod(shape) for name, shape in shapes.items()})
    grids = {name: _grid(shape) for name, shape in shapes.items()}
    grids |= {name: _one_place(shapes[name]) for name in flat if grids[name].units > 1}
    windows, names, order = _settle(network, grids), _layer_names(network), list(shapes)

    def age(each: Population, source: str, delay: int, window: Window) -> int | None:
        """Which copy in the source's delay line it hears, with 0 the newest; None for no line."""
        late = order.index(source) >= order.index(each.name)
        own_place = (window.geometry["window"], window.geometry["stride"]) == ((1, 1), (1, 1))
        direct = delay == late and (source != each.name or own_place)
        return None if direct else delay - late

    heard = {
        each.name: [
            (source, age(each, source, delay, window), window)
            for (source, delay), window in zip(each.terms, windows[each.name], strict=True)
        ]
        for each in network.populations
    }
    copies = dict.fromkeys(order, 0)
    for source, old, _ in (term for terms in heard.values() for term in terms):
        copies[source] = max(copies[source], 0 if old is None else old + 1)

    def layer(each: Population) -> Wired:
        name, grid, synapses, kernels = names[each.name], grids[each.name], [], []
        for n, (source, old, (geometry, kernel)) in enumerate(heard[each.name]):
            where: dict[str, Any] = {"source": names[source]}
            if old is not None:
                rows = grids[source].places[0]
                first = (copies[source] - 1 - old) * rows
                where = {"source": f"{names[source]}_past", "rows": (first, rows)}
            synapses.append(Synapses(name=f"weights{n}", **where, **geometry))
            kernels.append(kernel)
        if not synapses:  # a layer has to hear something
            synapses, kernels = [Synapses(name="none", source=name)], [np.zeros((grid.units,) * 2)]
        fan_in = sum(kernel.shape[1] for kernel in kernels)
        fits = fan_in <= MOST_FAN_IN and len(synapses) <= engine.MOST_SYNAPSES
        require(fits, f"node {each.name}: each neuron hears {fan_in:,} values: too many")
        return Wired(name, each.name, grid, each, synapses, kernels)

    layers = []
    for node, each in zip(order, (None, *network.populations), strict=True):
        name, shown = names[node], node or "input"
        layers += [layer(each)] if each else []
        if copies[node]:
            layers.append(_line(f"{name}_past", shown, name, grids[node], copies[node]))
    if copies[node]:  # the output is the last layer's
        layers.append(_line(f"{name}_now", shown, name, grids[node], 1))
    crowded = layers[: MOST_LAYERS + 1][-1].node
    require(
        len(layers) <= MOST_LAYERS, f"node {crowded}: it is past the {MOST_LAYERS} layers that fit"
    )
    sizes = {"input": grids[INPUT].size}
    for wired in layers:
        sizes[wired.node] = sizes.get(wired.node, 0) + wired.grid.size
    _check_count(sizes)
    return grids[INPUT], layers


def _check_count(sizes: dict[str, int]) -> None:
    total, largest = sum(sizes.values()), max(sizes, key=sizes.__getitem__)
    require(
        total <= MOST_WORDS,
        f"node {largest}: it takes {sizes[largest]:,} of {total:,} inputs and neurons;"
        f" {MOST_WORDS:,} fit",
    )
