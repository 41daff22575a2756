"""A test sound."""

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.device.frames import SAMPLE_RATE


def sweep(seconds: float) -> NDArray[np.float64]:
    """A loud, rising tone in noise, which makes a detector fire soon."""
    time = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    tone = np.sin(2 * np.pi * (700 + 600 * time) * time)
    return 0.4 * tone + np.random.default_rng(0).normal(0, 0.1, len(time))
