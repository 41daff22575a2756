"""The paper's three figures, drawn from our maps."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from pulsear.golden.soundscape import binarise, legion, som
from pulsear.golden.soundscape.features import SIZE
from pulsear.golden.soundscape.grid import Grid
from pulsear.golden.soundscape.loudness import CHANNELS
from pulsear.golden.soundscape.model import Model
from pulsear.golden.soundscape.som import mark_best
from pulsear.host.soundscape.oldoni import SETTLING_STEPS, Maps, Place, distances

SNAPSHOTS = 4


def _hexagons(axes: Axes, grid: Grid, values: NDArray, title: str, **style: Any) -> PolyCollection:
    corners = np.exp(1j * np.pi * (np.arange(6) + 0.5) / 3) / 3**0.5
    cells = grid.places()[:, None] + np.column_stack([corners.real, corners.imag])
    drawn = PolyCollection(list(cells), array=values, edgecolors="white", linewidths=0.4, **style)
    axes.add_collection(drawn)
    axes.set(aspect=1, title=title)
    axes.title.set_fontsize(9)
    axes.autoscale()
    axes.invert_yaxis()
    axes.axis("off")
    return drawn


def _by_loudness(place: Place, quantile: float) -> NDArray[np.int16]:
    order = place.unseen[:, :CHANNELS].sum(axis=1).argsort()
    return place.unseen[order[int(quantile * len(order))]].reshape(1, SIZE)


def context(maps: Maps, park: Place, traffic: Place) -> Figure:
    """Figure 1: a quiet second of the park and a loud one of the street, against both maps."""
    figure = Figure((10, 2.8), layout="constrained")
    samples = (
        ("quiet in P", _by_loudness(park, 0.25)),
        ("traffic in T", _by_loudness(traffic, 0.75)),
    )
    cases = [(*sample, *m) for sample in samples for m in (("T", maps.traffic), ("P", maps.park))]
    found = [distances(model, features)[0] for _, features, _, model in cases]
    panels, limits = figure.subplots(1, 4), (0, np.max(found))
    for axes, letter, (sound, _, place, _), each in zip(panels, "abcd", cases, found, strict=True):
        title = f"({letter}) {sound}, map of {place}\nleast {each.min():.2f}"
        drawn = _hexagons(axes, maps.park.grid, each, title, cmap="viridis_r", clim=limits)
    figure.colorbar(drawn, ax=panels, label="distance", shrink=0.8)
    return figure


def adaptation(maps: Maps, park: Place, traffic: Place) -> Figure:
    """Figure 2: the park's map on unseen seconds, before and after dynamic learning in traffic."""
    figure = Figure((10, 5), layout="constrained")
    for axes, place, name in zip(figure.subplots(2), (traffic, park), "TP", strict=True):
        for model, label in (maps.park, "without"), (maps.adapted, "with"):
            least = distances(model, place.unseen).min(axis=1)
            text = f"{label} dynamic learning: mean {least.mean():.2f}"
            axes.plot(least, linewidth=0.7, alpha=0.8, label=text)
        axes.set(xlabel=f"unseen seconds of {name}", ylabel="distance to the BMU")
        axes.set_ylim(0, 1.25 * axes.get_ylim()[1])
        axes.legend(loc="upper right", ncols=2)
    return figure


def _patches(grid: Grid, stimulus: NDArray) -> int:
    on = stimulus.astype(bool)
    return int(connected_components(grid.neighbours()[on][:, on])[0]) if on.any() else 0


def oscillation(model: Model, place: Place) -> Figure:
    """Figure 3: two seconds in turn, those that stimulate the most regions, and LEGION on each."""
    squared = som.squared_distances(model.habituation(place.unseen), model.weights)
    stimuli = binarise.Binarise(model.design.binarise)(binarise.similarity(mark_best(squared)))
    counts = np.array([_patches(model.grid, stimulus) for stimulus in stimuli])
    counts[counts > SNAPSHOTS] = 0
    first = int((np.minimum(counts[:-1], counts[1:]) * 8 + counts[:-1] + counts[1:]).argmax())

    figure, array = Figure((12, 6), layout="constrained"), legion.Legion(model.design.legion)
    layout = figure.add_gridspec(3, 2 + SNAPSHOTS)
    runs = [array.run(stimuli[second], SETTLING_STEPS) for second in (first, first + 1)]
    for row, active in enumerate(runs):
        second, total = first + row, active.sum(axis=1)
        edges = np.flatnonzero(np.diff(total > 0, prepend=False, append=False)).reshape(-1, 2)
        bursts = edges[edges[:, 1] < len(total)][-SNAPSHOTS:]
        panels = [
            (1 / np.maximum(som.distance(squared[second]), 0.01), f"similarity at {second} s"),
            (stimuli[second], "stimulated"),
            *(
                (active[step], f"active at step {row * SETTLING_STEPS + step}")
                for step in (a + total[a:b].argmax() for a, b in bursts)
            ),
        ]
        for column, (values, title) in enumerate(panels):
            style = {"cmap": "Greys", "clim": (-0.15, 1.1)} if column else {}
            _hexagons(figure.add_subplot(layout[row, column]), model.grid, values, title, **style)
    raster, shown = figure.add_subplot(layout[2, :]), stimuli[first : first + 2].any(axis=0)
    raster.imshow(
        np.concatenate(runs)[:, shown].T, aspect="auto", cmap="Greys", interpolation="none"
    )
    raster.axvline(SETTLING_STEPS, color="tab:red")
    raster.set(xlabel="step; the stimulus changes at the line", ylabel="stimulated node", yticks=[])
    return figure
