"""Gradient descent on freshly mixed scenes."""

import logging
import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pulsear.host import jobs
from pulsear.host.approach.training import losses
from pulsear.host.approach.training.batches import Batch, Batches
from pulsear.host.approach.training.groups import Group
from pulsear.host.approach.training.network import Array, Network, ReadOut
from pulsear.host.approach.training.optimisers import Optimiser
from pulsear.host.approach.training.setbacks import Setbacks

RATE, READ_OUT_RATE = 4e-3, 0.1  # a read-out that learns alone needs much larger weights
KINDS = 0.15  # weight of telling the kinds of sound apart, which keeps the features general
# The share of neurons that should fire on a step. The few that a pair adds are busier.
FIRING, PAIR_FIRING = 0.24, 0.45
REPORTS = 10

log = logging.getLogger(__name__)


class Thrift:
    """The price of a firing. It rises for as long as too many neurons fire."""

    def __init__(self, aim: float) -> None:
        self.aim, self.usual = aim, 0.0

    def __call__(self, firing: float, progress: float) -> float:
        # The limit comes in slowly, since a neuron that is silenced at once learns nothing.
        excess = firing - self.aim - 0.2 * max(0, 1 - progress / 0.3)
        self.usual = max(0, self.usual + 0.02 * excess)
        return max(0, self.usual + 4 * excess)


def _judge(logits: Array, batch: Batch, groups: Sequence[Group]) -> tuple[float, Array, Array]:
    """The loss of all groups, its gradient, and the blame for false alerts on each step."""
    total, grads, blame = 0.0, [], np.zeros(batch.piece.shape, np.float32)
    parts = np.split(logits, np.cumsum([len(group.rows) for group in groups])[:-1])
    for group, its_logits in zip(groups, parts, strict=True):
        value, grad, false_alerts = losses.loss(
            its_logits, group.allowed(batch.answers), group.stakes
        )
        total += group.stakes.weight * value
        grads.append(np.float32(group.stakes.weight) * grad)
        blame += group.stakes.blame * false_alerts
    return total, np.concatenate(grads).reshape(len(logits), -1), blame


def _tell_kinds(guesser: ReadOut, features: Array, kinds: NDArray, of_features: Array) -> None:
    """Add the gradient of guessing the foremost sound's kind, on a sample of the steps."""
    every = 5
    steps = np.flatnonzero(kinds >= 0)[::every]
    _, grad = losses.softmax(guesser.forward(features[steps]))
    grad[kinds[steps], np.arange(len(steps))] -= 1
    of_features[steps] += guesser.backward(grad * (KINDS * every / len(kinds)))


def descend(network: Network, batches: Batches, groups: Sequence[Group]) -> None:
    """Train `network` in place: its read-out, and those of its layers that learn."""
    pools, count = batches.mixer.pools, len(batches)
    whole, width = network.learning == network.hidden, network.edges[0]
    guesser = ReadOut(np.zeros((len(pools.kinds), width)), np.zeros(len(pools.kinds)))
    kind_of = np.append(pools.kind_of, -1)
    readouts = [network.readout, guesser] if whole else [network.readout]
    optimiser = Optimiser(network.learning, readouts, RATE if network.learning else READ_OUT_RATE)
    thrift, recent, began = Thrift(FIRING if whole else PAIR_FIRING), [], time.monotonic()
    setbacks = Setbacks[tuple[list[dict[str, Array]], Thrift]]()
    for done, batch in enumerate(jobs.progress(batches, count, "Training"), 1):
        loss, grad, blame = _judge(network.forward(batch.inputs, batch.fresh), batch, groups)
        batches.blamed(batch.piece, blame)
        of_features, firing = network.readout.backward(grad), network.firing()
        if whole:
            kinds = kind_of[batch.piece].ravel()
            _tell_kinds(guesser, network.features[:, :width], kinds, of_features[:, :width])
        if network.learning:
            network.backward(of_features, thrift(firing, done / count))
        optimiser.step(min(done / 30, 1, 1.3 * (1 - (done - 1) / count)))
        if earlier := setbacks(loss, ([layer.values for layer in optimiser.layers], thrift)):
            log.info("Update %d: the loss has shot up, so training goes back a little", done)
            values, thrift = earlier
            optimiser.return_to(values)
            network.reset()
        recent.append((loss, 100 * firing))
        if done * REPORTS % count < REPORTS:
            figures = *np.mean(recent, 0), time.monotonic() - began
            log.info("Update %d of %d: loss %.3f, %.0f%% fire, %.0f s", done, count, *figures)
            recent.clear()
