"""Saving and opening the braille network's weights."""

from pathlib import Path

import numpy as np

from pulsear.golden.braille.network import Weights, shapes
from pulsear.golden.params import require
from pulsear.host import model_file
from pulsear.host.files import PathLike

SHIPPED = Path(__file__).with_name("braille.npz")


def save(weights: Weights, path: PathLike) -> None:
    model_file.write(path, "braille", {}, weights)


def load(path: PathLike | None = None) -> Weights:
    with model_file.opened(SHIPPED if path is None else path, "braille") as (_, weights):
        finite = all(w.dtype == np.float16 and np.isfinite(w).all() for w in weights.values())
        found = {name: array.shape for name, array in weights.items()}
        require(finite and found == shapes(), "the weights do not suit the network")
        return weights
