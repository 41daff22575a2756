"""Turning features into the bytes that a map holds. This step is not in the paper.

A place varies mostly in a few ways, such as overall level or more birds, and those would swamp a
distance. Each of them is damped to the size of the next largest, and the result fills 8 bits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from pulsear.golden.soundscape.features import ONE, SIZE

AXIS_ONE = 1 << 15
GAIN_ONE = 1 << 16
SPREAD = 5  # the RMS of a byte over the training sound, which leaves room for stranger places
FINEST = ONE / 1000  # a byte resolves no less than this, about 0.02 dB
SECONDS_PER_AXIS = 8  # with fewer, an axis would describe the sample and not the place


class Habituation(NamedTuple):
    centre: NDArray[np.int16]  # (768,)
    axes: NDArray[np.int16]  # (axes, 768), of unit length
    damping: NDArray[np.int16]  # (axes,): the share that is taken away along each
    gain: NDArray[np.int32]  # ()

    def __call__(self, features: NDArray[np.int16]) -> NDArray[np.int8]:
        """Floats carry whole numbers here too, so the result is the same on every machine."""
        x, axes = np.subtract(features, self.centre, dtype=np.float64), self.axes.astype(np.float64)
        usual = np.rint(x @ axes.T / AXIS_ONE * self.damping / AXIS_ONE)
        x -= usual @ axes / AXIS_ONE
        return np.rint(x * (self.gain / GAIN_ONE)).clip(-128, 127).astype(np.int8)


def fit(features: NDArray[np.int16], most_axes: int) -> Habituation:
    centre = np.rint(features.mean(axis=0)).astype(np.int16)
    x = features - centre.astype(np.float32)
    covariance = (x.T @ x).astype(np.float64) / len(x)
    count = min(most_axes, len(x) // SECONDS_PER_AXIS)
    power, axes = linalg.eigh(covariance, subset_by_index=(SIZE - 1 - count, SIZE - 1))
    # In a very steady place, stop where the bytes would no longer resolve what is left.
    floor = max(power[0], (SPREAD * FINEST) ** 2 * SIZE / max(count, 1))
    kept = np.sqrt(floor / np.maximum(power[1:], floor))
    left = covariance.trace() - power[1:] @ (1 - kept**2)
    step = max(np.sqrt(max(left, 0) / SIZE) / SPREAD, FINEST)
    return Habituation(
        centre,
        np.rint(axes[:, 1:].T * AXIS_ONE).clip(1 - AXIS_ONE, AXIS_ONE - 1).astype(np.int16),
        np.floor((1 - kept) * AXIS_ONE).astype(np.int16),
        np.array(round(GAIN_ONE / step), np.int32),
    )
