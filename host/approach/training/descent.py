"""Gradient descent on freshly mixed scenes."""

import logging
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import joblib
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from pulsear.host.approach import jobs
from pulsear.host.approach.training import losses
from pulsear.host.approach.training.mixer import Mixer

LANES = 32  # scenes in a batch: half from a reset, half going on from the last batch's state
RATE, READ_OUT_RATE = 3e-3, 4e-2  # a read-out that learns alone needs much larger weights
DECAY = 0.05
KINDS = 0.3  # weight of telling the kinds of sound apart, which keeps the features general
REPORTS = 10
FEW = 100  # updates that are not worth other processes for the mixing

log = logging.getLogger(__name__)
Features = Callable[[NDArray[np.int16]], NDArray]  # from a scene's counts to a network's input


class Batch(NamedTuple):
    """Each is (steps, lanes, ...)."""

    inputs: Tensor
    allowed: Tensor
    kind: Tensor


class Batches(Dataset[Batch]):
    """Each batch has its own seed, so it is the same whichever process mixes it."""

    def __init__(self, mixer: Mixer, features: Features, count: int, seed: int) -> None:
        self.mixer, self.features, self.count, self.seed = mixer, features, count, seed

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Batch:
        scenes = [self.mixer.scene((self.seed, index, n), n < LANES // 2) for n in range(LANES)]
        rows = [(self.features(s.counts)[-len(s.kind) :], s.allowed, s.kind) for s in scenes]
        return Batch(*(torch.from_numpy(np.stack(part, 1)) for part in zip(*rows, strict=True)))


class Muon(torch.optim.Optimizer):
    """Momentum, made nearly orthogonal (Jordan et al., 2024). Torch's own works in bfloat16,
    which most processors only emulate."""

    def __init__(self, matrices: Iterable[Tensor], lr: float) -> None:
        super().__init__(matrices, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            x = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.07), 0.93)
            x = x / (x.norm() + 1e-12)
            for _ in range(5):
                square = x @ x.T
                x = 3.4445 * x + (2.0315 * square @ square - 4.775 * square) @ x
            matrix.mul_(1 - group["lr"] * DECAY)
            matrix.sub_(x, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def descend(network: Any, batches: Batches, kept: int = 0) -> None:
    """Train `network` in place. With `kept` classes, only the read-out of the later ones learns."""
    torch.set_num_threads(1)  # sums then come in one order, whatever the machine's cores
    classes, count = batches.mixer.classes, len(batches)
    kinds = nn.Linear(network.width, len(batches.mixer.kinds))
    nn.init.zeros_(kinds.weight), nn.init.zeros_(kinds.bias)
    named = dict(network.named_parameters())
    for name, value in named.items():
        if kept and "readout" in name:  # its first rows are the gate, no event and those kept
            value.register_hook(lambda grad: grad.index_fill(0, torch.arange(kept + 2), 0))
        else:
            value.requires_grad_(not kept)
    trained = {name: value for name, value in named.items() if value.requires_grad}
    matrices = {n: v for n, v in trained.items() if v.dim() == 2 and "readout" not in n}
    rate = READ_OUT_RATE if kept else RATE
    groups = [
        {"params": [value], "lr": rate * (4 if "rate" in name else 0.3 if "bias" in name else 1)}
        for name, value in [*trained.items(), *kinds.named_parameters()]
        if name not in matrices
    ]
    optimisers: list[torch.optim.Optimizer] = [torch.optim.Adam(groups, betas=(0.9, 0.98))]
    if matrices:
        optimisers.append(Muon(matrices.values(), RATE))
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda n: min((n + 1) / 30, 1, 1.4 * (1 - n / count)))
        for o in optimisers
    ]
    workers = min(joblib.cpu_count() - 1, 2) * (count > FEW)
    loader = DataLoader(batches, batch_size=None, num_workers=workers)
    states, recent, began = network.rest(LANES), [], time.monotonic()
    for done, batch in enumerate(jobs.progress(loader, count, "Training"), 1):
        states = [
            torch.cat([torch.zeros_like(s[: LANES // 2]), s.roll(1, 0)[LANES // 2 :]])
            for s in states
        ]
        logits, features, states = network(batch.inputs, states)
        loss = losses.loss(logits[..., 1 : 2 + len(classes)], batch.allowed, classes, kept)
        recent.append(loss.item())
        guesses = kinds(features[::4] / 4).flatten(0, 1)
        confusion = functional.cross_entropy(
            guesses, batch.kind[::4].flatten(), ignore_index=-1, reduction="sum"
        )
        (loss + KINDS * confusion / len(guesses)).backward()
        nn.utils.clip_grad_norm_(trained.values(), 5.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        network.constrain()
        if done * REPORTS % count < REPORTS:
            seconds = time.monotonic() - began
            log.info("Update %d of %d: loss %.3f, %.0f s", done, count, np.mean(recent), seconds)
            recent.clear()
