"""The paper's front end for speech against music, and the features that it compares with."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from pulsear.golden.kernel import kernel
from pulsear.golden.music.frames import decibels, mel_bands

RATE = 11_025
WINDOW, HOP = 256, 128
TOLERANCE = 0.2  # of a frame's standard deviation
CEPSTRA = 12


def windowed(sound: NDArray) -> NDArray[np.float32]:
    """Frames of a sound at RATE, under a Hamming window."""
    padded = np.pad(sound - sound.mean(), (0, max(0, WINDOW - len(sound))))
    return sliding_window_view(padded, WINDOW)[::HOP] * np.hamming(WINDOW).astype(np.float32)


@kernel
def sample_entropy(framed: NDArray) -> NDArray:
    """For each frame, -log of the chance that runs alike for two samples are so for a third."""
    out = np.empty(len(framed))
    for n, x in enumerate(framed):
        limit, twos, threes = np.float32(TOLERANCE * x.std()), 0, 0
        for lag in range(1, len(x) - 2):
            y = x[lag:]
            for i in range(len(y) - 2):
                two = (abs(x[i] - y[i]) <= limit) & (abs(x[i + 1] - y[i + 1]) <= limit)
                twos += two
                threes += two & (abs(x[i + 2] - y[i + 2]) <= limit)
        out[n] = np.log(max(twos, 1) / max(threes, 1))
    return out


def _moments(tracks: NDArray) -> NDArray[np.float32]:
    return np.hstack([tracks.mean(0), tracks.var(0)], dtype=np.float32)


def entropy(sound: NDArray) -> NDArray[np.float32]:
    """The mean and variance of the frames' sample entropy: the paper's two inputs."""
    return _moments(sample_entropy(windowed(sound)))


def energy(sound: NDArray) -> NDArray[np.float32]:
    """The mean and variance of the short-time energy, in dB below its peak."""
    level = decibels((windowed(sound) ** 2).mean(1))
    return _moments(np.maximum(level - level.max(), -80))


def mfcc(sound: NDArray) -> NDArray[np.float32]:
    """The means and variances of the mel cepstrum, without its level."""
    bands = decibels(np.abs(fft.rfft(windowed(sound))) ** 2 @ mel_bands(24, WINDOW, RATE))
    return _moments(fft.dct(bands, norm="ortho")[:, 1 : CEPSTRA + 1])


FEATURES = {"sample entropy": entropy, "short-time energy": energy, "MFCC": mfcc}
