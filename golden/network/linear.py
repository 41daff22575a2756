"""NIR's nodes that have no state, each as a sparse matrix.

So any run of them multiplies out into the weights of the neurons that follow.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array, eye_array

from pulsear.golden.network.floating import Floats, Shape
from pulsear.golden.network.nodes import MOST_VALUES, PASSING, Node

MOST_CONNECTIONS = 1 << 24  # of one node; the engine would take over a second for each step


class Map(NamedTuple):
    """What a node gives is `matrix` times what it takes, plus `bias`."""

    shape: Shape
    matrix: csr_array
    bias: Floats | float = 0.0


def same(node: Node, shape: Shape) -> Map:
    return Map(shape, eye_array(math.prod(shape), format="csr"))


def _flatten(node: Node, shape: Shape) -> Map:
    """Only the shape changes. Writers differ on whether a batch counts among the dimensions."""
    (start,), (end,) = node.whole("start_dim", 1, -8, 0), node.whole("end_dim", 1, -8, -1)
    start, end = (min(n, len(shape) - 1) % len(shape) for n in (start, end))
    node.need(start <= end, "it ends before it starts")
    return same(node, (*shape[:start], math.prod(shape[start : end + 1]), *shape[end + 1 :]))


def _scale(node: Node, shape: Shape) -> Map:
    return Map(shape, diags_array(node.each("scale", shape), format="csr"))


def _dense(node: Node, shape: Shape) -> Map:
    weight, size = node.numbers("weight"), math.prod(shape)
    is_matrix = weight.ndim >= 2 and math.prod(weight.shape[:-2]) == 1
    node.need(is_matrix, f"its weight has the shape {weight.shape}, which is not a matrix")
    outputs, inputs = weight.shape[-2:]
    node.need(inputs == size, f"it takes {inputs} values, but is given {size}")
    bias = node.each("bias", (outputs,), 0)
    return Map((outputs,), csr_array(weight.reshape(outputs, inputs)), bias)


def _image(node: Node, shape: Shape, axes: int) -> Shape:
    """The input as channels and so many axes."""
    size, sides = math.prod(shape), (1, *shape)[-axes:]
    if node.fields.get("input_shape") is not None:
        sides = node.whole("input_shape", axes, 1)
    node.need(size % math.prod(sides) == 0, f"its input of {shape} is not channels of {sides}")
    return size // math.prod(sides), *sides


def _windows(
    node: Node, image: Shape, kernel: Floats, stride: Shape, before: Shape, after: Shape, gap: Shape
) -> Map:
    """Slide `kernel`, which is (outputs, a group's channels, *window), over a padded image."""
    (channels, *sides), (outputs, per_group, *window) = image, kernel.shape
    groups = channels // per_group
    geometry = list(zip(sides, window, stride, before, after, gap, strict=True))
    places = [(n + a + b - g * (w - 1) - 1) // s + 1 for n, w, s, a, b, g in geometry]
    node.need(min(places) >= 1, f"its window is larger than its input of {image}")
    count = math.prod(places)
    node.need(outputs * count <= MOST_VALUES, f"it gives {outputs * count:,} values: too many")
    node.need(kernel.size * count <= MOST_CONNECTIONS, "it has too many connections")

    # These have a row for each weight, and a column for each place.
    output, channel, *offsets = (index[:, None] for index in kernel.nonzero())
    taken, inside = channel + output // (outputs // groups) * per_group, np.True_
    at_places = np.indices(places).reshape(len(places), -1)
    for offset, place, (n, _, s, a, _, g) in zip(offsets, at_places, geometry, strict=True):
        at = place * s - a + offset * g
        taken, inside = taken * n + at, inside & (at >= 0) & (at < n)
    given = output * count + np.arange(count)
    values = np.broadcast_to(kernel[kernel != 0][:, None], given.shape)
    entries = values[inside], (given[inside], taken[inside])
    return Map((outputs, *places), coo_array(entries, (outputs * count, math.prod(image))).tocsr())


def _convolution(node: Node, shape: Shape) -> Map:
    axes, kernel = int(node.kind[-2]), node.numbers("weight")
    node.need(kernel.ndim == 2 + axes, f"its weight has the shape {kernel.shape}")
    image, (groups,) = _image(node, shape, axes), node.whole("groups", 1, 1, 1)
    channels = kernel.shape[1] * groups
    node.need(image[0] == channels, f"it takes {channels} channels, but is given {image[0]}")
    node.need(len(kernel) % groups == 0, "its groups do not divide its outputs")
    stride, gap = node.whole("stride", axes, 1, 1), node.whole("dilation", axes, 1, 1)
    if isinstance(padding := node.fields.get("padding"), str):
        node.need(padding in ("same", "valid"), "its padding makes no sense")
        reach = np.multiply(gap, np.subtract(kernel.shape[2:], 1)) * (padding == "same")
        before, after = tuple((reach // 2).tolist()), tuple((reach - reach // 2).tolist())
    else:
        before = after = node.whole("padding", axes, 0, 0)
    slid = _windows(node, image, kernel, stride, before, after, gap)
    bias = node.each("bias", (len(kernel),), 0)
    return slid._replace(bias=bias.repeat(math.prod(slid.shape[1:])))


def pooled_values(node: Node) -> int:
    """What a pool's sum is divided by."""
    return math.prod(node.whole("kernel_size", 2, 1)) if node.kind == "AvgPool2d" else 1


def _pool(node: Node, shape: Shape) -> Map:
    image, window = _image(node, shape, 2), node.whole("kernel_size", 2, 1)
    node.need(image[0] * math.prod(window) <= MOST_VALUES, "its window is too large")
    stride, padding = node.whole("stride", 2, 1, window), node.whole("padding", 2, 0, 0)
    kernel = np.full((image[0], 1, *window), 1 / pooled_values(node))
    return _windows(node, image, kernel, stride, padding, padding, (1, 1))


POOLS = "SumPool2d", "AvgPool2d"
MAPS: dict[str, Callable[[Node, Shape], Map]] = {
    **dict.fromkeys(["Linear", "Affine"], _dense),
    **dict.fromkeys(["Conv1d", "Conv2d"], _convolution),
    **dict.fromkeys(POOLS, _pool),
    **dict.fromkeys(["Delay", "Output", PASSING], same),
    "Scale": _scale,
    "Flatten": _flatten,
}
