"""Golden's LSO against the floating-point equations, on recordings at several levels.

python benchmarks/equations.py AUDIO... [--write]
"""

import sys
from pathlib import Path

import numpy as np
from figures import publish

from pulsear import api
from pulsear.golden.approach.detector import Detector
from pulsear.host import audio

sys.path.append(str(Path(__file__).parent.parent))
from tests.approach import oracle


def main() -> None:
    model = api.load_model("paper")
    files = [name for name in sys.argv[1:] if name != "--write"]
    sounds = [audio.read(name, model.sample_rate, 4 * model.sample_rate) for name in files]
    rows = []
    for level in 0, -20, -40, -60:
        close = []
        for sound in sounds:
            samples = audio.quantise(sound / abs(sound).max() * 10 ** (level / 20))
            positions = Detector(model).trace(samples)["lso"][:, 0]
            close.append(oracle.lso_agreement(samples, model.params.lso.firing()[positions]))
        steps = np.concatenate(close)
        worst = min(clip.mean() for clip in close if len(clip))
        rows.append((level, f"{len(steps):,}", f"{steps.mean():.2%}", f"{worst:.2%}"))
    publish("equations", ["Peak, dBFS", "Steps counted", "Within one neuron", "Worst clip"], rows)


if __name__ == "__main__":
    main()
