"""Fitting the network to photos and rendered pages."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from pulsear.golden.braille import network
from pulsear.golden.braille.cells import Cells
from pulsear.golden.braille.network import CENTRE, DOTS, LAYERS, SHIFT, SIZE
from pulsear.host.braille import render
from pulsear.host.braille.crops import Page, crop

log = logging.getLogger(__name__)

PHOTOS, RENDERED = 5, 3  # views in a batch; every other batch has one of clutter too
UPDATES_PER_PAGE = 20  # for each rendered page
RATE = 6e-3


class Network(nn.Module):
    """Golden's network, with batch normalisation that `weights` folds away."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions, self.norms = nn.ModuleDict(), nn.ModuleDict()
        for name, c in LAYERS.items():
            self.convolutions[name] = nn.Conv2d(
                c.inputs, c.outputs, c.size, c.stride, c.padding, c.dilation, bias=not c.rectified
            )
            if c.rectified:
                self.norms[name] = nn.BatchNorm2d(c.outputs, momentum=0.02)

    def layer(self, name: str, x: Tensor) -> Tensor:
        x = self.convolutions[name](x)
        return self.norms[name](x).relu_() if name in self.norms else x

    def forward(self, x: Tensor) -> Tensor:
        x = x[:, None].contiguous(memory_format=torch.channels_last)
        y = network.wiring(x, self.layer, lambda y: functional.interpolate(y, scale_factor=2))
        return y.permute(0, 2, 3, 1)

    def weights(self) -> dict[str, NDArray]:
        arrays: dict[str, NDArray] = {}
        for name, layer in self.eval().convolutions.items():
            if name in self.norms:
                layer = nn.utils.fuse_conv_bn_eval(layer, self.norms[name])  # type: ignore[type-var, arg-type]
            kernel, bias = (p.detach().numpy().astype(np.float16) for p in layer.parameters())
            arrays |= {f"{name}.kernel": kernel.transpose(2, 3, 1, 0), f"{name}.bias": bias}
        return arrays


def _loss(y: Tensor, targets: Tensor) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits
    near = targets[..., CENTRE] > 0.1
    found, wanted = y[near], targets[near]
    errors = (
        entropy(found[:, DOTS], wanted[:, DOTS], reduction="none").sum(1)
        + 0.5 * (found[:, SHIFT] - wanted[:, SHIFT]).abs().sum(1)
        + (found[:, SIZE] - wanted[:, SIZE]).abs()
    )
    centres = entropy(y[..., CENTRE], targets[..., CENTRE], reduction="sum")
    return (centres + (errors * wanted[:, CENTRE]).sum()) / (50 * len(y))


def _made(count: int, rng: Generator) -> tuple[list[Page], list[Page]]:
    nothing = Cells(np.empty((0, 2)), np.empty(0, int), 10.0)
    texts = (render.random_lines(rng, rng.choice([1, 2, 6, 6, 6]), 16) for _ in range(count))
    pages = [Page(*render.page(lines, rng, pitch=10.0, skew=4.0)) for lines in texts]
    return pages, [Page(render.clutter(rng, 384), nothing) for _ in range(count // 4 + 1)]


def fit(photos: Sequence[Page], updates: int, seed: int) -> dict[str, NDArray]:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    rendered, clutter = _made(updates // UPDATES_PER_PAGE + 1, rng)
    net = Network()
    descent = torch.optim.AdamW(net.parameters(), RATE, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(descent, RATE, updates + 20, pct_start=0.1)
    recent = 0.0
    for update in range(1, updates + 1):
        kinds = [photos] * PHOTOS + [rendered] * RENDERED
        kinds[-1] = clutter if update % 2 else rendered
        views = [crop(kind[int(rng.integers(len(kind)))], rng) for kind in kinds]
        x, targets = (torch.from_numpy(np.stack(part)) for part in zip(*views, strict=True))
        loss = _loss(net(x), targets)
        descent.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 3.0)
        descent.step()
        schedule.step()
        recent += loss.item()
        if update % 250 == 0:
            log.info("Update %d of %d: loss %.3f", update, updates, recent / 250)
            recent = 0.0
    return net.weights()
