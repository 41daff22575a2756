"""A core, or one block of it, as Verilog."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulsear.api.cores import Entry, open_core
from pulsear.boards.export.files import files
from pulsear.golden.device.frames import SAMPLE_RATE
from pulsear.golden.params import require
from pulsear.host import audio, kinds
from pulsear.host.device.sweep import sweep
from pulsear.host.files import PathLike, check_output, save
from pulsear.host.settings import Settings

WORDS = 30_000  # of input for a bench: enough to fill the paper's delay line and fire


def _stimulus(entry: Entry, model: Any, file: PathLike | None, words: int) -> NDArray:
    if file is None:
        require(model.microphones, f"the {model.core} core needs --input, a file for its bench")
        sound = audio.quantise(sweep(words / SAMPLE_RATE))
        return np.repeat(sound, model.microphones)[:words]
    blocks, size = [], 0
    for block in entry.read(file, model):
        blocks.append(block)
        if (size := size + block.size) >= words:
            break
    whole = np.concatenate(blocks)
    return whole[: max(1, words * len(whole) // whole.size)]


def export(
    out: PathLike,
    model: Any = None,
    *,
    core: str | None = None,
    block: str | None = None,
    prefix: str = "pulsear",
    input_file: PathLike | None = None,
    channel: int | None = None,
    words: int = WORDS,
    settings: Settings = (),
    config: PathLike | None = None,
) -> dict[str, Any]:
    """Write the design, its weights, a bench and golden's vectors to the folder `out`.

    `block` is the name of a stage, or of any stream that it gives. The top module is PREFIX_CORE
    or PREFIX_BLOCK. The bench plays the first `words` of `input_file`, or a rising tone.
    `channel` chooses one channel of that file, counting from 1.
    """
    require(re.fullmatch(r"[A-Za-z]\w{0,63}", prefix, re.ASCII), "--prefix must be a Verilog name")
    require(words > 0, "--words must be at least 1")
    entry, model = open_core(core, model, settings, config)
    if block is not None:
        model.graph.stage(block)  # refuses an unknown name before the input is read
    name = f"{prefix}_{block or model.core}"
    require(re.fullmatch(r"\w+", name, re.ASCII), f"{name} is not a Verilog name")
    input_file = input_file and audio.on_channel(input_file, channel)
    texts = files(model, block, _stimulus(entry, model, input_file, words), name)
    Path(out).mkdir(parents=True, exist_ok=True)
    for file in texts:
        check_output(Path(out, file), kinds.EXPORTED, [input_file, config])
    written = [str(save(Path(out, file), text.encode())) for file, text in texts.items()]
    return {"module": name, "files": written}
