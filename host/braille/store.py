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
    _, weights = model_file.read(SHIPPED if path is None else path, "braille")
    sound = all(w.dtype == np.float16 and np.isfinite(w).all() for w in weights.values())
    require(
        sound and {n: w.shape for n, w in weights.items()} == shapes(), f"{path}: a damaged model"
    )
    return weights
