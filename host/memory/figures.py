"""The paper's three figures, on one sheet."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from pulsear.host.memory.nakagawa import (
    DISTANCES,
    HEADLINE,
    LOADS,
    NEURONS,
    Course,
    capacity,
)

COLOURS = [*colormaps["tab10"](range(10)), *colormaps["tab20b"]([0, 8])]  # one for each rule


def _course(axes: Axes, course: Course) -> None:
    most = np.log2(course.overlaps.shape[1])
    axes.plot(course.overlaps[:, 1:], color="0.8", linewidth=0.5)
    axes.plot(course.overlaps[:, 0], "x-", label="target's overlap", markersize=4)
    axes.plot(course.entropy / most, "o-", label="entropy / log L", fillstyle="none", markersize=4)
    if course.alpha:
        axes.plot(course.alpha, "k:", label="alpha")
    axes.set(title=course.title, xlabel="step", ylim=(-0.4, 1.05))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))


def draw(courses: Sequence[Course], rates: Mapping[str, NDArray], trials: int) -> Figure:
    figure = Figure((12, 8.5), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=(2, 3))
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    top.suptitle("Figure 1: the overlaps during recall, N = 200, L/N = 0.5")
    for axes, course in zip(top.subplots(1, len(courses), sharey=True), courses, strict=True):
        _course(axes, course)
    top.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)

    second, third = bottom.subplots(1, 2)
    for axes in second, third:
        axes.set_prop_cycle(color=COLOURS)
    for name, rate in rates.items():
        style = "s-" if "entropy" in name else "^:"
        if "nearest" in name:
            style = "k-." if "analogue" in name else "k--"
        second.plot(np.divide(LOADS, NEURONS), rate[:, HEADLINE], style, markersize=3, label=name)
        third.plot(np.divide(DISTANCES, NEURONS), capacity(rate), style, markersize=3)
    second.set(title=f"Figure 2: Hd/N = 0.3, N = 100, {trials:,} trials a point")
    second.set(xlabel="L/N", ylabel="success rate")
    third.set(title="Figure 3: the area under the success rate", xlabel="Hd/N", ylabel="capacity")
    bottom.legend(loc="outside lower center", ncols=3, fontsize="small")
    return figure
