"""Gradient descent on freshly mixed scenes."""

import logging
import time
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from pulsear.host import jobs
from pulsear.host.approach.training import losses
from pulsear.host.approach.training.batches import Batches
from pulsear.host.approach.training.muon import Muon

RATE, READ_OUT_RATE = 3e-3, 4e-2  # a read-out that learns alone needs much larger weights
ANCHOR = 0.3  # pulls an added class towards no event, so that it yields to the trained ones
KINDS = 0.3  # weight of telling the kinds of sound apart, which keeps the features general
REPORTS = 10

log = logging.getLogger(__name__)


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
    kind_of = torch.from_numpy(np.append(batches.mixer.kind_of, -1))
    lanes, recent, began = batches.lanes, [], time.monotonic()
    states = network.rest(lanes)
    for done, batch in enumerate(jobs.progress(batches, count, "Training"), 1):
        states = [
            torch.cat([torch.zeros_like(s[: lanes // 2]), s.roll(1, 0)[lanes // 2 :]])
            for s in states
        ]
        logits, features, states = network(batch.inputs, states)
        loss, false_sirens = losses.loss(
            logits[..., 1 : 2 + len(classes)], batch.allowed, classes, kept
        )
        batches.blamed(batch.piece, false_sirens)
        recent.append(loss.item())
        guesses = kinds(features[::4] / 4).flatten(0, 1)
        confusion = functional.cross_entropy(
            guesses, kind_of[batch.piece[::4]].flatten(), ignore_index=-1, reduction="sum"
        )
        (loss + KINDS * confusion / len(guesses)).backward()
        nn.utils.clip_grad_norm_(trained.values(), 5.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        if kept:
            rows = named["arrays.readout_weights"].data
            rows[kept + 2 : len(classes) + 2].lerp_(rows[1], ANCHOR * schedules[0].get_last_lr()[0])
        network.constrain()
        if done * REPORTS % count < REPORTS:
            seconds = time.monotonic() - began
            log.info("Update %d of %d: loss %.3f, %.0f s", done, count, np.mean(recent), seconds)
            recent.clear()
