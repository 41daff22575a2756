"""The optimiser of the hidden layers."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

DECAY = 0.05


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
