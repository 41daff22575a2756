"""Plain tunes, made without the code that makes training material."""

import numpy as np

RATE = 16_000


def tune(numbers, seconds=0.4, partials=(1, 0.5, 0.3), rate=RATE):
    t = np.arange(round(seconds * rate)) / rate
    shape = np.clip(t / 0.01, 0, 1) * np.clip((seconds - 0.02 - t) / 0.02, 0, 1)
    tones = []
    for midi in numbers:
        f = 440 * 2 ** ((midi - 69) / 12)
        waves = [
            a * np.sin(2 * np.pi * n * f * t) for n, a in enumerate(partials, 1) if 2 * n * f < rate
        ]
        tones.append(0.2 * shape * sum(waves))
    return np.concatenate(tones, dtype=np.float32)


def following(midi):
    """One unbroken tone, with a MIDI number for each of its samples."""
    phase = 2 * np.pi * np.cumsum(440 * 2 ** ((midi - 69) / 12)) / RATE
    return sum(0.2 / n * np.sin(n * phase) for n in range(1, 6)).astype(np.float32)
