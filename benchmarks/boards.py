"""Build both presets for every board, and print the table of docs/boards.md.

    python benchmarks/boards.py [--netlists]

With --netlists it runs each preset's synthesised iCE40 netlist at its pins instead.
"""

import argparse
import tempfile

from pulsear import api
from pulsear.api.assembly import make_image, make_shell
from pulsear.api.cores import open_core
from pulsear.boards.board import open_board
from pulsear.boards.flow import Flow
from pulsear.host.device.sweep import sweep
from pulsear.sim.device.microphones import PARTS

PRESETS = "paper", "street"
BUILDS = [
    *((board, p, "i2s") for board in ("icebreaker", "upduino_v3", "ulx3s") for p in PRESETS),
    ("icebreaker", "paper", "pdm"),
    ("icebreaker", "busy", "i2s"),
]
COUNTS = "logic_cells", "block_rams", "sprams", "multipliers", "cycles_per_sample"


def builds() -> None:
    for board, preset, microphone in BUILDS:
        with tempfile.TemporaryDirectory() as out:
            report = api.build(board, preset, out=out, microphone=microphone)
        counts = (f"{report[key]:,}" if key in report else "" for key in COUNTS)
        cells = board, preset, microphone, *counts, f"{report['fmax_mhz']:.1f}"
        print("|", " | ".join(cells), "|", flush=True)


def netlists() -> None:
    from pulsear.sim.device import pins

    for preset, seconds in zip(PRESETS, (0.58, 0.25), strict=True):
        _, model = open_core("approach", preset)
        golden = model.golden
        case = pins.Case(make_image(model), golden, PARTS["SPH0645"], sweep(seconds), 5)
        pins.run(Flow(open_board("icebreaker"), make_shell(model)), case, synthesised=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--netlists", action="store_true")
    netlists() if parser.parse_args().netlists else builds()
