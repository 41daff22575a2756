"""Turning features into the bytes that a map holds. This step is not in the paper.

From one second to the next most like it, a place varies mostly in a few ways, such as a nearer car
or another bird, and those would swamp a distance. Each of them is damped to the size of the next
largest, and the result fills 8 bits. What tells night from day is left for the map's nodes to
cover: to damp that too would hide foreign sounds that differ in the same ways.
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
ALIKE_SHARE = 1 / 32  # of the seconds, which count as the same sound as a given one
MOST_COMPARED = 900  # seconds, each with every other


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


def _local_variation(x: NDArray[np.float32]) -> NDArray:
    """How each second differs from the mean of those most like it."""
    products = x @ x.T
    remoteness = products.diagonal() - 2 * products  # a squared distance, less a constant a row
    np.fill_diagonal(remoteness, np.inf)
    count = max(1, round(len(x) * ALIKE_SHARE))
    alike = np.zeros_like(products)
    np.put_along_axis(alike, remoteness.argpartition(count - 1)[:, :count], 1 / count, axis=1)
    return x - alike @ x


def fit(features: NDArray[np.int16], most_axes: int) -> Habituation:
    centre = np.rint(features.mean(axis=0)).astype(np.int16)
    x = features - centre.astype(np.float32)
    local = _local_variation(x[:: -(-len(x) // MOST_COMPARED)])
    covariance = (local.T @ local).astype(np.float64) / len(local)
    count = min(most_axes, len(x) // SECONDS_PER_AXIS)
    power, axes = linalg.eigh(covariance, subset_by_index=(SIZE - 1 - count, SIZE - 1))
    # In a very steady place, stop where the bytes would no longer resolve what is left.
    floor = max(power[0], (SPREAD * FINEST) ** 2 * SIZE / max(count, 1))
    kept = np.sqrt(floor / np.maximum(power[1:], floor))
    along = np.square(x @ axes[:, 1:].astype(np.float32)).mean(axis=0, dtype=np.float64)
    left = np.square(x).sum(dtype=np.float64) / len(x) - along @ (1 - kept**2)
    step = max(np.sqrt(max(left, 0) / SIZE) / SPREAD, FINEST)
    return Habituation(
        centre,
        np.rint(axes[:, 1:].T * AXIS_ONE).clip(1 - AXIS_ONE, AXIS_ONE - 1).astype(np.int16),
        np.floor((1 - kept) * AXIS_ONE).astype(np.int16),
        np.array(round(GAIN_ONE / step), np.int32),
    )
