"""Comparing the simulated gateware with the golden model."""

from functools import partial
from itertools import islice
from typing import Any

from pulsear.api.cores import core_for, open_core
from pulsear.golden.params import require
from pulsear.hdl.core import Core
from pulsear.host import audio, kinds
from pulsear.host.batch import Files, OnError, each_file, paths
from pulsear.host.files import PathLike, atomic, check_output
from pulsear.host.settings import Settings
from pulsear.sim.simulator import Simulator
from pulsear.sim.verify import compare, write_waves


def verify(
    files: Files,
    model: Any = None,
    core: str | None = None,
    settings: Settings = (),
    config: PathLike | None = None,
    waves: PathLike | None = None,
    on_error: OnError = None,
    *,
    channel: int | None = None,
) -> list[dict[str, Any]]:
    """Compare every value of every stage, for each file.

    A result has `file`, `compared`, `mismatches`, the same counts under `stages`, and `first`:
    None, or the `stage`, `sample`, `channel`, `golden` and `gateware` of the earliest stage's first
    mismatch. `waves` names a VCD file to write around the first of those. The argument `channel`
    chooses one channel of every sound, counting from 1.
    """
    core = core or core_for(model)
    require(channel is None or core != "memory", "the memory core reads no sound, so no channel")
    files = [audio.on_channel(path, channel) for path in paths(files)]
    require("-" not in files, "verify reads its input twice, so it needs a file")
    if waves is not None:
        check_output(waves, kinds.WAVES, [*files, model, config])
    entry, model = open_core(core, model, settings, config)
    image = model.image()

    def opens(path: PathLike) -> PathLike:
        list(islice(entry.read(path, model), 1))
        return path

    files = list(each_file(opens, files, on_error))  # before the long compilation
    if not files:
        return []
    simulator = Simulator(Core(model.graph))

    def check(path: PathLike) -> dict[str, Any]:
        blocks = partial(entry.read, path, model)
        result = compare(model.golden, simulator, image, blocks)
        # A pass must say something of every stage, so the input has to reach the output.
        reached = result["stages"][model.graph.output]["compared"]
        require(reached or result["first"], f"{path}: too short to give any output to compare")
        return {"file": str(path), **result}

    results = list(each_file(check, files, on_error))
    failed = next((result for result in results if result["first"]), None)
    if waves is not None and failed:
        full = Simulator(Core(model.graph), waves=True)
        blocks, first = (
            partial(entry.read, audio.on_channel(failed["file"], channel), model),
            failed["first"],
        )
        with atomic(waves) as scratch:
            write_waves(simulator, full, image, blocks, first["stage"], first["index"], scratch)
    return results
