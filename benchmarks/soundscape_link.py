"""Vectors a second through the serial link of a simulated board, and whether they come back right.

python benchmarks/soundscape_link.py MAP INPUT
"""

import sys
from itertools import islice

import numpy as np

from pulsear.api.cores import open_core
from pulsear.api.devices import connect
from pulsear.golden.device import frames


def main(model_file: str, sound: str) -> None:
    entry, model = open_core("soundscape", model_file)
    blocks = list(islice(entry.read(sound, model), 1))
    expected, ends = model.golden()(blocks[0]), []
    with connect("sim", entry, model) as connection:
        connection.restart()
        read, count, got = connection.read, 0, []

        def counted() -> frames.Frame:
            nonlocal count
            count += 1
            return read()

        connection.read = counted
        for output in connection.feed(blocks, len(expected)):
            got += output.tolist()
            ends += [count] * int((output >> 8).sum())
    seconds = (ends[-1] - ends[0]) * frames.SAMPLES / frames.SAMPLE_RATE
    wrong = np.count_nonzero(expected != got)
    print(f"{(len(ends) - 1) / seconds:.1f} vectors a second; {wrong} of {len(got)} bytes wrong")


if __name__ == "__main__":
    main(*sys.argv[1:])
