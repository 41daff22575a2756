"""The scenes of each update, as tensors."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import joblib
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from pulsear.host.approach.training.mixer import Mixer

LANES = 32  # scenes in a batch: half from a reset, half going on from the last batch's state
ROUNDS = 10
MEMORY = 0.6  # of the blame, from one round to the next
PRIOR = 100  # steps of the usual blame that every piece starts with
FEW = 100  # updates that are not worth other processes for the mixing

Features = Callable[[NDArray[np.int16]], NDArray]  # from a scene's counts to a network's input


class Batch(NamedTuple):
    """Each is (steps, lanes, ...)."""

    inputs: Tensor
    allowed: Tensor
    piece: Tensor


class Batches(Dataset[Batch]):
    """Each batch has its own seed, so it is the same whichever process mixes it.

    They come in rounds. Each round has more of the sounds that were `blamed` in those before it.
    """

    def __init__(self, mixer: Mixer, features: Features, count: int, seed: int) -> None:
        self.mixer, self.features, self.count, self.seed = mixer, features, count, seed
        self.lanes = LANES
        self.blame, self.heard = np.zeros((2, len(mixer.kind_of) + 1))  # the last is for no piece

    def blamed(self, pieces: Tensor, false_sirens: Tensor) -> None:
        numbers = pieces.numpy().ravel()
        np.add.at(self.blame, numbers, false_sirens.double().numpy().ravel())
        np.add.at(self.heard, numbers, 1)

    def __iter__(self) -> Iterator[Batch]:
        workers = min(joblib.cpu_count() - 1, 2) * (self.count > FEW)
        for indices in np.array_split(np.arange(self.count), min(ROUNDS, self.count)):
            yield from DataLoader(self, None, sampler=indices.tolist(), num_workers=workers)
            usual = self.blame[:-1].sum() / (self.heard[:-1].sum() + 1)
            self.mixer.stress((self.blame + PRIOR * usual) / (self.heard + PRIOR))
            self.blame *= MEMORY
            self.heard *= MEMORY

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Batch:
        scenes = [
            self.mixer.scene((self.seed, index, n), n < self.lanes // 2) for n in range(self.lanes)
        ]
        rows = [(self.features(s.counts)[-len(s.piece) :], s.allowed, s.piece) for s in scenes]
        return Batch(*(torch.from_numpy(np.stack(part, 1)) for part in zip(*rows, strict=True)))
