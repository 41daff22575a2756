"""The command lines that write a file to a board's flash."""

import shutil
from pathlib import Path

from pulsear.boards.board import Board
from pulsear.golden.params import require


def choose(board: Board, wanted: str | None) -> str:
    """The program asked for, or else the first of the board's that is installed."""
    names = list(board.programmers)
    require(names, "this board names no programmers")
    require(wanted in (None, *names), f"this board is flashed with {' or '.join(names)}")
    return wanted or next(filter(shutil.which, names), names[0])


def command(board: Board, program: str, file: Path, offset: int) -> list[str]:
    """Erases the 64 KB blocks that it needs, writes, and reads back. iceprog does so unasked."""
    action = ["--write-flash", "--verify"] if program == "openFPGALoader" else []
    return [program, *board.programmers[program], *action, "-o", str(offset), str(file.resolve())]
