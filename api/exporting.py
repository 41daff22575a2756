"""A core, or one block of it, as Verilog."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from amaranth.hdl import UnusedElaboratable
from numpy.typing import NDArray

from pulsear.api.cores import Entry, open_core
from pulsear.boards.export.bench import bench
from pulsear.boards.export.verilog import verilog
from pulsear.golden.approach.lso import trace_input
from pulsear.golden.params import require
from pulsear.hdl.block import Block
from pulsear.hdl.core import Core
from pulsear.host.audio import quantise
from pulsear.host.device.sweep import sweep
from pulsear.host.files import PathLike, save
from pulsear.host.settings import Settings

WORDS = 30_000  # of input for a bench: enough to fill the paper's delay line and fire

# One block is exported out of a whole core, and Amaranth would warn of each of the others.
warnings.filterwarnings("ignore", r"<pulsear\.", UnusedElaboratable)


def _stimulus(entry: Entry, model: Any, file: PathLike | None, words: int) -> NDArray:
    if file is None:
        require(entry.microphone, f"the {model.core} core needs --input, a file for its bench")
        return quantise(sweep(words / model.sample_rate))
    blocks, size = [], 0
    for block in entry.read(file, model):
        blocks.append(block)
        if (size := size + block.size) >= words:
            break
    whole = np.concatenate(blocks)
    return whole[: max(1, words * len(whole) // whole.size)]


def _feed(core: Core, model: Any, name: str, stages: dict[str, NDArray]) -> tuple[bytes, NDArray]:
    """The part of the image that a block loads, and its input."""
    inputs = stages[["", *core.blocks][list(core.blocks).index(name)]]
    loading = [n for n, block in core.blocks.items() if "load" in block.signature.members]
    if model.core == "approach":
        labels, image = model.design.events.neurons, model.image()
        if name == "traces":
            inputs = trace_input(inputs, model.design.delay.bits)
        return {"events": image[:labels], "drive": image[labels:]}.get(name, b""), inputs
    require(name not in loading or len(loading) == 1, f"{name} shares the image: export the core")
    return model.image() if name in loading else b"", inputs


def export(
    out: PathLike,
    model: Any = None,
    *,
    core: str = "approach",
    block: str | None = None,
    prefix: str = "pulsear",
    input_file: PathLike | None = None,
    words: int = WORDS,
    settings: Settings = (),
    config: PathLike | None = None,
) -> dict[str, Any]:
    """Write the design, its weights, a bench and golden's vectors to the folder `out`.

    The top module is PREFIX_CORE or PREFIX_BLOCK. The bench plays the first `words` of
    `input_file`, or a rising tone.
    """
    require(re.fullmatch(r"[A-Za-z]\w{0,63}", prefix, re.ASCII), "--prefix must be a Verilog name")
    require(words > 0, "--words must be at least 1")
    entry, model = open_core(core, model, settings, config)
    whole = entry.component(model)
    require(
        block is None or block in whole.blocks,
        f"{block} is not a block: choose from {', '.join(whole.blocks)}",
    )
    stimulus = _stimulus(entry, model, input_file, words)
    stages = {"": stimulus, **entry.golden(model).trace(stimulus)}
    part: Block
    if block is None:
        part, weights, inputs = whole, model.image(), stimulus
        expected, what = list(stages.values())[-1], f"the {core} core"
    else:
        require(block in stages, f"{block} has no stage of its own to check: export the core")
        part, (weights, inputs) = whole.blocks[block], _feed(whole, model, block, stages)
        expected, what = stages[block], f"the {block} block of the {core} core"
    require(expected.size, "the bench's input is too short to give any output")

    name = f"{prefix}_{block or core}"
    text = verilog(part, name, what)
    files = {f"{name}.v": text} | bench(part, name, "input clk;" in text, weights, inputs, expected)
    Path(out).mkdir(parents=True, exist_ok=True)
    written = [str(save(Path(out, file), content.encode())) for file, content in files.items()]
    return {"module": name, "files": written}
