"""Small imported networks for the gateware."""

import nir
import numpy as np

from pulsear import api
from tests.network.graphs import DT, chain, dense, neurons, pulses

RATE = 46_875
EAR = {"bank.channels": 4, "bank.low": 500, "bank.high": 2000, "naming.quiet": 0.03}


def case():
    """Fed by the host, with a delay line, carries and snnTorch's reset, and words to clip."""
    rng = np.random.default_rng(0)
    graph = chain(
        [3],
        a=dense(rng, 3, 4, 2),
        first=neurons("CubaLIF", 4, rng),
        late=nir.Delay(np.array([0, 2, 2, 3]) * DT),
        b=dense(rng, 4, 2),
        last=neurons("LI", 2, rng),
    )
    x = pulses(graph, steps=40, runs=1, density=0.5)[:, 0]
    model = api.network.import_nir(graph, DT, like="snntorch", samples=x)[0]
    words = model.words(x)
    words[-3:] = [[-1, 256, 255], [-32768, 32767, 0], [1, 2, 3]]
    return model, words


def tone(hertz, seconds=0.08):
    return 0.3 * np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE)


def listener(**options):
    """Names a tone of 500 Hz "low", and one of 2 kHz "high"."""
    layer = api.network.Layer(np.array([[1, 0, 0, -1], [-1, 0, 0, 1]]) / 50, bias=-0.3, decay=0.3)
    return api.network.from_arrays(
        [layer], ear=True, settings=EAR, labels=["low", "high"], **options
    )[0]
