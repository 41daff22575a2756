"""From third-octave levels to the paper's 768 features: 16 filters over a 48-channel cochleagram.

The paper gives the kinds of filter and how many there are. Their scales are reconstructed.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pulsear.golden.params import RETRAINING, Frozen, param
from pulsear.golden.soundscape.loudness import CHANNELS, cochleagram

FILTERS = 16
SIZE = FILTERS * CHANNELS
MEMORY = 12  # seconds before the present one that a filter sees
ONE = 1 << 10  # a feature of 1: a factor e in loudness
TAP_ONE = 1 << 14
Scale = Annotated[float, Field(ge=0.1, le=12)]
Gain = Annotated[float, Field(ge=0, le=4)]


def _gaussians(offsets: NDArray, scale: float) -> NDArray[np.float64]:
    """Each row sums to 1, so a flat input stays flat up to the edges."""
    taps = np.exp(-0.5 * (offsets / scale) ** 2)
    return taps / taps.sum(axis=-1, keepdims=True)


def _across(bark: float) -> NDArray[np.float64]:
    centres = np.arange(CHANNELS) / 2
    return _gaussians(centres[:, None] - centres, bark)


class FeatureParams(Frozen):
    knee: float = param(
        0.02, "loudness in sone/Bark above which it is taken as a logarithm", RETRAINING, ge=0.001
    )
    intensity: tuple[Scale, Scale, Scale, Scale] = param(
        (0.25, 0.5, 1, 2), "the Gaussians' widths in Bark", RETRAINING
    )
    spectral: tuple[Scale, Scale, Scale, Scale, Scale, Scale] = param(
        (0.4, 0.6, 0.9, 1.35, 2, 3), "centres in Bark; a surround is twice as wide", RETRAINING
    )
    temporal: tuple[Scale, Scale, Scale, Scale, Scale, Scale] = param(
        (1, 1.5, 2, 3, 4, 6), "surrounds in s; the centre is the present second", RETRAINING
    )
    gains: tuple[Gain, Gain, Gain] = param(
        (0.75, 3, 0.75), "of intensity, spectral contrast and temporal contrast", RETRAINING
    )

    def taps(self) -> tuple[NDArray, NDArray, NDArray]:
        """Whole numbers: ten filters across frequency, and the two factors of the temporal six."""
        loud, contrast, onset = self.gains
        across = [loud * _across(scale) for scale in self.intensity]
        across += [contrast * (_across(scale) - _across(2 * scale)) for scale in self.spectral]
        ago = np.arange(MEMORY, -1, -1)
        along = [(ago == 0) - _gaussians(ago, scale) for scale in self.temporal]
        parts = np.concatenate(across).T, onset * _across(0.5).T, np.array(along)
        spectral, smooth, temporal = (np.rint(part * TAP_ONE) for part in parts)
        return spectral, smooth, temporal


class Features:
    """(seconds, 28) in dB to (seconds, 768). Before its first second, a sound was steady.

    Every product is a whole number below 2^53, so no split into blocks changes a bit.
    """

    def __init__(self, params: FeatureParams) -> None:
        self.knee = params.knee
        self.spectral, self.smooth, self.temporal = params.taps()
        self.past: NDArray | None = None

    def restart(self) -> None:
        """Forget the past, as after a gap."""
        self.past = None

    def __call__(self, levels: NDArray) -> NDArray[np.int16]:
        loud = np.rint(ONE * np.log1p(cochleagram(levels) / self.knee))
        smooth = loud @ self.smooth
        past = smooth[:1].repeat(MEMORY, axis=0) if self.past is None else self.past
        history = np.concatenate([past, smooth])
        self.past = history[-MEMORY:]
        windows = np.lib.stride_tricks.sliding_window_view(history, MEMORY + 1, axis=0)
        # Onsets only, or the quiet after a rare sound would be as rare as the sound.
        onsets = np.maximum(self.temporal @ windows.swapaxes(1, 2), 0) / TAP_ONE
        features = np.hstack([loud @ self.spectral, onsets.reshape(len(levels), -1)])
        return np.rint(features / TAP_ONE).clip(-32768, 32767).astype(np.int16)
