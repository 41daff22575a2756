"""The random draws that made-up sounds share."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.golden.music.frames import RATE


def between(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def wander(count: int, rate: float, rng: Generator) -> NDArray:
    """Noise that changes about `rate` times a second."""
    knots = rng.standard_normal(int(count * rate / RATE) + 2)
    return np.interp(np.arange(count) * rate / RATE, np.arange(len(knots)), knots)
