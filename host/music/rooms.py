"""Made-up rooms and microphones."""

import numpy as np
from numpy.random import Generator
from scipy import fft, signal

from pulsear.golden.music.frames import RATE
from pulsear.host.audio import Sound
from pulsear.host.music.chance import between


def recorded(sound: Sound, rng: Generator) -> Sound:
    """As a microphone might have caught it: with echoes, an uneven response and noise."""
    if rng.random() < 0.6:
        t = np.arange(RATE // 2) / RATE
        echoes = rng.standard_normal(len(t)) * np.exp(-6.9 * t / between(rng, 0.15, 1.2))
        echoes *= between(rng, 0.1, 1.3) / np.linalg.norm(echoes)
        echoes[0] = 1
        sound = signal.fftconvolve(sound, echoes.astype(np.float32))[: len(sound)]
    size = fft.next_fast_len(len(sound), real=True)
    f = fft.rfftfreq(size, 1 / RATE).astype(np.float32) + 20
    response = np.exp(np.interp(np.log2(f / 20), range(10), rng.normal(0, 0.4, 10)))
    if rng.random() < 0.3:
        response /= (1 + (between(rng, 50, 300) / f) ** 2) * (
            1 + (f / between(rng, 3e3, 8e3)) ** 12
        )
    sound = fft.irfft(fft.rfft(sound, size) * response.astype(np.float32), size)[: len(sound)]
    white = fft.rfft(rng.standard_normal(size, np.float32))
    noise = fft.irfft(white * f ** -rng.uniform(0, 1), size)[: len(sound)]
    sound = sound / (sound.std() + 1e-9) + noise / noise.std() * between(rng, 3e-4, 0.1)
    return (0.05 * sound).astype(np.float32)
