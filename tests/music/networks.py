"""Networks with random integers, for tests of the arithmetic."""

import numpy as np

from pulsear.golden.music.network import Network


def random_network(rng, rules, inputs, sharpest=127, heaviest=32767):
    return Network(
        np.zeros(inputs, np.float32),
        np.ones(inputs, np.float32),
        rng.integers(-128, 128, (rules, inputs)).astype(np.int8),
        rng.integers(0, sharpest + 1, (rules, inputs)).astype(np.int8),
        rng.integers(-heaviest, heaviest + 1, (rules, inputs)).astype(np.int16),
        rng.integers(-heaviest, heaviest + 1, rules).astype(np.int16),
    )
