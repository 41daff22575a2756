"""Clocks that the simulated memory core takes to recall, at N = L = 100 and Hd = 30.

python benchmarks/memory.py
"""

import numpy as np

from pulsear.api.cores import open_core
from pulsear.golden.memory import recall
from pulsear.hdl.core import Core
from pulsear.sim.simulator import PATIENCE, Simulator

CUES = 1000


def main() -> None:
    rng = np.random.default_rng(1)
    for power in 3, 7:
        _, model = open_core("memory", settings={"power": power})
        targets = model.patterns[rng.integers(100, size=CUES)]
        cues = targets * rng.permuted(np.tile(np.repeat([-1, 1], [30, 70]), (CUES, 1)), axis=1)
        run = Simulator(Core(model.graph)).start(model.image())
        start = run.counters.clock
        parts = run.send(recall.to_words(cues).view(np.int16).ravel()), run.finish()
        clocks = (run.counters.clock - start - PATIENCE) / CUES  # it ends on that many idle ones
        data = np.concatenate([part["packets"] for part in parts]).astype(np.uint8)
        right = (recall.from_words(data.view("<u2").reshape(CUES, -1), 100) == targets).all(1)
        print(f"first power {power}: {clocks:,.0f} clocks a recall, {right.mean():.1%} right")


if __name__ == "__main__":
    main()
