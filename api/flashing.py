"""Writing a bitstream and a model to a board."""

import logging
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pulsear.api.assembly import make_image, make_shell
from pulsear.api.building import IMAGE, build, folder_for
from pulsear.api.cores import open_core
from pulsear.boards import programmers, tools
from pulsear.boards.board import open_board
from pulsear.host.files import PathLike, save
from pulsear.host.settings import Settings

log = logging.getLogger(__name__)


def flash(
    board: str = "icebreaker",
    model: Any = None,
    *,
    core: str = "approach",
    out: PathLike | None = None,
    microphone: str = "i2s",
    alert: Sequence[str] = (),
    seed: int = 1,
    model_only: bool = False,
    programmer: str | None = None,
    dry_run: bool = False,
    settings: Settings = (),
    config: PathLike | None = None,
) -> list[list[str]]:
    """Build if need be, write the model and the bitstream, and return the commands that did it.

    With `model_only` nothing is synthesised; the device refuses a model of another shape. With
    `dry_run` the files are made but the commands are not run.
    """
    platform = open_board(board)
    program = programmers.choose(platform, programmer)
    entry, model = open_core(core, model, settings, config)
    folder = folder_for(board, out)
    files = {folder / IMAGE: platform.flash_offset}
    if model_only:
        make_shell(entry, model, microphone)  # refuses a model that no bitstream could run
        save(folder / IMAGE, make_image(entry, model, alert))
    else:
        built = build(
            board, model, core=core, out=folder, microphone=microphone, alert=alert, seed=seed
        )
        files[Path(built["bitstream"])] = 0
    commands = [programmers.command(platform, program, *file) for file in files.items()]
    for command in [] if dry_run else commands:
        log.info("%s", shlex.join(command))
        tools.run(command, folder)
    return commands
