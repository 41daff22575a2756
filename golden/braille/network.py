"""The convolutional network that marks cells, in NumPy."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage

Weights = Mapping[str, NDArray]
PITCH = 8.0  # pixels from dot to dot in the pictures that it expects
STRIDE = 4  # pixels for each output
MULTIPLE = 2 * STRIDE  # of which a picture's sides must be

# Outputs: the log-odds of a centre, those of six dots, the way to the centre, log(pitch / PITCH).
CENTRE, DOTS, SHIFT, SIZE = 0, slice(1, 7), slice(7, 9), 9


class Layer(NamedTuple):
    inputs: int
    outputs: int
    size: int = 3
    stride: int = 1
    dilation: int = 1
    rectified: bool = True

    @property
    def padding(self) -> int:
        return self.size // 2 * self.dilation


LAYERS = {
    "edges": Layer(1, 16, size=5, stride=2),
    "dots": Layer(16, 32, stride=2),
    "pairs": Layer(32, 32),
    "cells": Layer(32, 48, stride=2),
    "near": Layer(48, 48),
    "far": Layer(48, 48, dilation=2),
    "line": Layer(48, 48, dilation=3),
    "context": Layer(48, 32, size=1),
    "merged": Layer(32, 32),
    "read": Layer(32, 32),
    "out": Layer(32, 10, size=1, rectified=False),
}


def wiring(x: Any, layer: Callable[[str, Any], Any], doubled: Callable[[Any], Any]) -> Any:
    """How the layers connect, for any kind of array.

    A lone dot could be any of the six, so a coarser branch looks along the line for the grid.
    """
    fine = layer("dots", layer("edges", x))
    fine = fine + layer("pairs", fine)
    coarse = layer("cells", fine)
    for name in "near", "far", "line":
        coarse = coarse + layer(name, coarse)
    fine = fine + doubled(layer("context", coarse))
    for name in "merged", "read":
        fine = fine + layer(name, fine)
    return layer("out", fine)


def shapes() -> dict[str, tuple[int, ...]]:
    kernels = {f"{n}.kernel": (c.size, c.size, c.inputs, c.outputs) for n, c in LAYERS.items()}
    return kernels | {f"{name}.bias": (layer.outputs,) for name, layer in LAYERS.items()}


def relief(grey: NDArray) -> NDArray[np.float32]:
    """Grey levels of 0 to 255 as local contrast, whatever the lamp and the paper's colour."""
    level = np.log(grey.astype(np.float32) + 12)
    detail = level - ndimage.uniform_filter(level, 15)
    spread = ndimage.uniform_filter(np.abs(detail), 41)
    return np.arcsinh(detail / (spread + np.float32(0.004)))


def convolve(x: NDArray, layer: Layer, kernel: NDArray, bias: NDArray) -> NDArray[np.float32]:
    """One layer on rows x columns x channels, as a matrix product for each row of the kernel."""
    pad, step = layer.padding, layer.stride
    padded = np.pad(x, ((pad, pad), (pad, pad), (0, 0)))
    windows = sliding_window_view(padded, (2 * pad + 1,) * 2, (0, 1))[::step, ::step]
    taps = windows[..., :: layer.dilation, :: layer.dilation].transpose(3, 0, 1, 4, 2)
    y = bias.astype(np.float32)
    for row, weights in zip(taps, kernel.astype(np.float32), strict=True):
        y = y + np.tensordot(row, weights, 2)
    return np.maximum(y, 0) if layer.rectified else y


def forward(weights: Weights, contrast: NDArray[np.float32]) -> NDArray[np.float32]:
    """The outputs at every STRIDE-th pixel of a `relief`."""
    return wiring(
        contrast[..., None],
        lambda n, x: convolve(x, LAYERS[n], weights[f"{n}.kernel"], weights[f"{n}.bias"]),
        lambda x: x.repeat(2, 0).repeat(2, 1),
    )
