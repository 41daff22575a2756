"""A small memory, and cues that reach every stream and branch of its core."""

import numpy as np

from pulsear.golden.memory import recall
from pulsear.golden.memory.rules import POWER


def case(neurons=40, count=12, power=POWER):
    """Damaged patterns, a negative, noise, and a pattern stored twice, which never settles."""
    rng = np.random.default_rng(0)
    patterns = rng.choice(np.int8([-1, 1]), (count, neurons))
    patterns[-1] = patterns[0]
    cues = patterns[np.arange(6) % count] * rng.choice([-1, 1], (6, neurons), p=[0.3, 0.7])
    words = recall.to_words(np.vstack([cues, -patterns[:1]]))
    noise = rng.integers(1 << 16, size=(3, words.shape[1]))
    return recall.Model(patterns, power), np.vstack([words, noise]).astype(np.int16)
