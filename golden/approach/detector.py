"""The blocks in a chain. Any split of the input into blocks gives the same bits."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach.conp import Conp
from pulsear.golden.approach.dc import Dc
from pulsear.golden.approach.decimator import Decimator
from pulsear.golden.approach.delay import Delay
from pulsear.golden.approach.events import Events
from pulsear.golden.approach.filterbank import FilterBank
from pulsear.golden.approach.layers import Layers, LayersDesign
from pulsear.golden.approach.learning import FINE, Learner
from pulsear.golden.approach.lm2 import Lm2
from pulsear.golden.approach.lso import Lso, trace_input
from pulsear.golden.approach.model import Model
from pulsear.golden.approach.params import Design
from pulsear.golden.approach.pulses import Pulses
from pulsear.golden.approach.root import Root
from pulsear.golden.approach.synapses import Synapses
from pulsear.golden.chain import BLOCK, Chain, Stage, in_blocks
from pulsear.golden.leaky import Leaky


def ear(design: Design) -> Iterator[Stage]:
    """From 16-bit samples to each step's pulse counts."""
    yield "decimator", Decimator(design.decimator)
    yield "dc", Dc(design.dc)
    yield "bank", FilterBank(design.bank)
    yield "root", Root(design.root)
    yield "envelope", Leaky(design.envelope)
    yield "pulses", Pulses(design.pulses)


def comparisons(design: Design) -> Iterator[Stage]:
    """From pulse counts to what the synapses take."""
    traces = Leaky(design.traces)

    def follow(counts: NDArray[np.int16]) -> NDArray[np.int16]:
        return traces(trace_input(counts, design.delay.bits))

    yield "delay", Delay(design.delay)
    yield "traces", follow
    yield "lso", Lso(design.lso)
    if design.lm2:
        yield "lm2", Lm2(design.lm2)


def classifier(model: Model) -> Iterator[Stage]:
    """From the comparisons to packets of firings and events."""
    design, weights = model.design, model.loaded_weights()
    if isinstance(design.network, LayersDesign):
        layers = Layers(design.network, weights)
        yield "layers", layers.hidden
        yield "drive", layers.read_out
        yield "conp", Conp(design.conp)
    elif design.learning:
        fine = model.weights["conp.weights"].astype(np.int16) << FINE
        learner = Learner(
            design.learning, design.network, design.conp, model.beta, fine, weights["labels"]
        )
        yield "drive", learner
        yield "conp", lambda drive: learner.firing
    else:
        yield "drive", Synapses(weights["conp.weights"])
        yield "conp", Conp(design.conp)
    yield "events", Events(design.events, weights["labels"])


class Detector(Chain):
    """16-bit samples in, packets out: `events.decisions` reads the class of each tick from them."""

    def __init__(self, model: Model) -> None:
        self._ear = Chain(ear(model.design))
        self._rest = Chain(comparisons(model.design), classifier(model))
        super().__init__(self._ear.stages.items(), self._rest.stages.items())
        # The ear may give one step for thousands of samples, so the rest waits for many blocks.
        self._span = BLOCK * min(model.design.step_samples, 32)

    def __call__(self, x: NDArray) -> NDArray:
        return in_blocks(lambda part: self._rest(self._ear(part)), x, self._span)
