"""A trained map: parameters, the integers derived from them, thresholds and weights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from pulsear.golden.graph import Graph
from pulsear.golden.model import GraphModel
from pulsear.golden.params import RETRAINING, Frozen, param, require
from pulsear.golden.soundscape import bands
from pulsear.golden.soundscape.answers import AnswersDesign
from pulsear.golden.soundscape.binarise import (
    BinariseDesign,
    BinariseParams,
    BinariseRule,
    SimilarityDesign,
)
from pulsear.golden.soundscape.features import SIZE, FeatureParams
from pulsear.golden.soundscape.grid import LONGEST_SIDE, Grid
from pulsear.golden.soundscape.habituation import Habituation
from pulsear.golden.soundscape.legion import LegionDesign, LegionParams
from pulsear.golden.soundscape.som import WORDS, LearningParams, SomDesign, Thresholds
from pulsear.golden.stage import Stage, Weights

MOST_NODES = 166  # fill the four SPRAMs


class MapParams(Frozen):
    rows: int = param(10, "of nodes", ge=2, le=LONGEST_SIDE)
    columns: int = param(10, "of nodes", ge=3, le=LONGEST_SIDE)
    radius: float = param(0.25, "the last neighbourhood's sigma", RETRAINING, ge=0.1, le=2)
    habituation: int = param(
        12, "how many of a place's usual variations to damp", RETRAINING, ge=0, le=128
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        require(self.rows * self.columns <= MOST_NODES, f"a map has at most {MOST_NODES} nodes")
        return self

    @property
    def grid(self) -> Grid:
        return Grid(rows=self.rows, columns=self.columns)


class Design(Frozen):
    """The integers that a map's file stores, and from which its graph is made."""

    som: SomDesign
    binarise: BinariseRule
    legion: LegionDesign

    @model_validator(mode="after")
    def _one_grid(self) -> Self:
        require(self.som.grid == self.legion.grid, "LEGION needs an oscillator for each node")
        return self


class Params(Frozen):
    calibration: float = param(
        100.0, "sound level in dB of audio with an RMS of full scale", (), ge=0, le=200
    )
    features: FeatureParams = FeatureParams()
    map: MapParams = MapParams()
    learning: LearningParams = LearningParams()
    binarise: BinariseParams = BinariseParams()
    legion: LegionParams = LegionParams()

    def design(self) -> Design:
        grid = self.map.grid
        return Design(
            som=self.learning.design(grid),
            binarise=self.binarise.design(),
            legion=self.legion.design(grid),
        )


@dataclass(frozen=True, eq=False)
class Model(GraphModel):
    params: Params
    design: Design
    bands: range  # those that it listens to
    thresholds: Thresholds
    habituation: Habituation
    weights: NDArray[np.int8]

    core = "soundscape"

    def __post_init__(self) -> None:
        axes = self.habituation.damping.size
        found = [(array.shape, array.dtype) for array in (*self.habituation, self.weights)]
        shapes = (SIZE,), (axes, SIZE), (axes,), (), (self.grid.nodes, SIZE)
        kinds = np.int16, np.int16, np.int16, np.int32, np.int8
        require(found == list(zip(shapes, kinds, strict=True)), "the arrays do not suit the design")
        require(0 <= self.bands.start < self.bands.stop <= bands.COUNT, "there are no such bands")

    @property
    def grid(self) -> Grid:
        return self.design.som.grid

    @cached_property
    def graph(self) -> Graph:
        """Feature vectors in, two bytes a word. For each, a packet of its match and oscillators."""
        design, nodes = self.design, self.grid.nodes
        return Graph(
            stages=(
                Stage.of("som", design.som, outputs={"weights": "map", "match": "match"}),
                Stage.of("similarity", SimilarityDesign()),
                Stage.of("binarise", BinariseDesign(rule=design.binarise, nodes=nodes)),
                Stage.of("legion", design.legion),
                Stage.of("packets", AnswersDesign(nodes=nodes), "legion", "match"),
            ),
            sample_rate=WORDS,  # for each second of sound
        )

    def loaded_weights(self) -> Weights:
        limits = np.array([self.thresholds.start, self.thresholds.stop], np.int32)
        return {"thresholds": limits, "map": self.weights}

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """The same weights under other parameters. Those that need retraining are refused."""
        params = self.params.changed(settings)
        changes = self.params.differences(params)
        for name, needs in changes.items():
            require("retraining" not in needs, f"{name} needs a new map, trained with it")
        design = params.design() if any(changes.values()) else self.design
        return replace(self, params=params, design=design)

    def rare_above(self, squared: int) -> Self:
        return replace(self, thresholds=self.thresholds.model_copy(update={"rare": squared}))
