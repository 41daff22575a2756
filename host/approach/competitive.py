"""Training a network with no layers: competitive learning, then fine-tuning with a teacher."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach import learning
from pulsear.golden.approach.model import Class, Model
from pulsear.golden.approach.neurons import FIRED
from pulsear.golden.approach.params import Params
from pulsear.golden.chain import Chain
from pulsear.golden.params import require

# 16-bit samples, and the class of each tick: 0 for no event, -1 to leave the tick out.
Clip = tuple[NDArray[np.int16], NDArray[np.int8]]
NO_EVENT = 127  # class 0 as a teacher's target, where 0 means that there is no teacher
MOST_DRAWN = 10_000  # traces that the first weights are chosen from


class Examples:
    """Clips as the synapses see them: the LM2's firing, and the right class, on each step."""

    def __init__(self, params: Params, clips: Sequence[Clip]) -> None:
        self.params = params.changed({"learning.on_device": False})
        self.design = design = self.params.design()
        self.steps = []
        for samples, ticks in clips:
            firing = Chain(design.part(until="lm2"))(samples)
            truth = np.full(len(firing), learning.NONE, np.int8)
            known = ticks.astype(np.int8).repeat(design.events.tick)[: len(firing)]
            truth[: len(known)] = known
            self.steps.append((firing, truth))

    def firings(self, model: Model) -> Iterator[tuple[NDArray, NDArray, NDArray]]:
        """For each clip, every firing's step, neuron and right class."""
        for firing, truth in self.steps:
            competition = Chain(model.design.part("lm2", "conp"), model.loaded_weights())
            steps, neurons = np.nonzero(competition(firing)[:, 1:] >= FIRED)
            yield steps, neurons, truth[steps]

    def sampled_weights(self, rng: np.random.Generator) -> NDArray[np.int16]:
        """Input traces, scaled, from each class in turn: random weights would never win.

        As in k-means++, a trace unlike those already drawn is the likelier. Twins fire together.
        """
        network, tick = self.design.drive, self.design.events.tick
        rate = self.params.learner().rule.trace_rate
        stride = tick * -(-sum(len(truth) for _, truth in self.steps) // (tick * MOST_DRAWN))
        traces = np.concatenate(
            [
                learning.input_traces(firing, network.rows, network.inputs, rate, stride)
                for firing, _ in self.steps
            ]
        ).reshape(-1, network.rows * network.inputs)
        truth = np.concatenate([truth[stride - 1 :: stride] for _, truth in self.steps])
        usable = (truth >= 0) & traces.any(axis=1)
        require(usable.any(), "there is no labelled sound to learn from")
        units, truth = traces[usable].astype(np.float64), truth[usable]
        units /= np.linalg.norm(units, axis=1, keepdims=True)
        distance, drawn = np.ones(len(units)), []
        for wanted in np.resize(np.unique(truth), self.design.events.neurons):
            odds = (truth == wanted) * np.maximum(distance, 1e-6)
            drawn.append(units[rng.choice(len(units), p=odds / odds.sum())])
            distance = np.minimum(distance, 1 - (units * drawn[-1]).sum(axis=1))
        weights = np.rint(np.array(drawn) * learning.ONE).astype(np.int16)
        return weights.reshape(-1, network.rows, network.inputs)


class Trainer:
    def __init__(
        self, examples: Examples, classes: Sequence[Class], seed: int, start: Model | None = None
    ) -> None:
        self.examples, self.classes = examples, tuple(classes)
        self.rng = np.random.default_rng(seed)
        self.labels = np.zeros(examples.design.events.neurons, np.int8)
        if start is None:
            self.weights = examples.sampled_weights(self.rng)
        else:
            self.weights = start.weights["conp.weights"].astype(np.int16) << learning.FINE

    def model(self) -> Model:
        coarse = np.clip(self.weights >> learning.FINE, -128, 127).astype(np.int8)
        weights = {"labels": self.labels.copy(), "conp.weights": coarse}
        return Model(self.examples.params, self.examples.design, self.classes, weights)

    def _epoch(self, teacher: bool) -> None:
        design = self.examples.params.learner()
        beta, labels = self.model().beta, np.where(self.labels, self.labels, NO_EVENT)
        for n in self.rng.permutation(len(self.examples.steps)):
            firing, truth = self.examples.steps[n]
            targets = np.where(truth, truth, NO_EVENT) if teacher else np.minimum(truth, 0)
            learner = learning.Learner(design, beta, self.weights, labels)
            learner(firing, targets)

    def _label(self) -> None:
        """Each neuron takes the class that it fires most for."""
        counts = np.zeros((len(self.labels), len(self.classes) + 1), np.int64)
        for _, neurons, truth in self.examples.firings(self.model()):
            np.add.at(counts, (neurons[truth >= 0], truth[truth >= 0]), 1)
        self.labels = counts.argmax(axis=1).astype(np.int8)

    def compete(self) -> Model:
        for _ in range(self.examples.params.learning.epochs):
            self._epoch(teacher=False)
        self._label()
        return self.model()

    def tune(self) -> Model:
        for _ in range(self.examples.params.learning.tuning):
            self._epoch(teacher=True)
        return self.model()


def fit(
    params: Params,
    classes: Sequence[Class],
    clips: Sequence[Clip],
    seed: int,
    start: Model | None = None,
) -> Model:
    trainer = Trainer(Examples(params, clips), classes, seed, start)
    trainer.compete()
    return replace(trainer.tune(), params=params, design=params.design())
