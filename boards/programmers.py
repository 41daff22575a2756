"""Writing a file to a board's flash with openFPGALoader or iceprog, and judging whether it worked.

The exit code is not enough: on an iCE40, openFPGALoader exits 0 after a failed erase, a failed
comparison or an FPGA that never starts. So a write counts only if the program also says that it
read the flash back, and complains of nothing.
"""

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pulsear.boards.board import Board
from pulsear.golden.errors import CheckError, InputError
from pulsear.golden.params import require

TIMEOUT = 1800  # s; the ULX3S's JTAG takes minutes


class Program(NamedTuple):
    """A programmer's options, and regular expressions for lines that it prints."""

    write: tuple[str, ...]  # erases the blocks that it needs, writes, and reads back
    unprotect: str  # lifts the flash's write protection first
    compared: str  # it has read the flash back
    complaint: str  # something went wrong, and the line says what
    not_started: str  # the FPGA did not configure itself afterwards


PROGRAMS = {
    "openFPGALoader": Program(
        write=("--write-flash", "--verify"),
        unprotect="--unprotect-flash",
        compared=r"^Verifying write",
        complaint=r"(?i)\berror\b|\bfail|^unable to|^flash overflow",
        not_started=r"^(Wait for CDONE|Refresh:)\s*FAIL",
    ),
    "iceprog": Program(
        write=(),
        unprotect="-p",
        compared=r"VERIFY OK",
        complaint=r"(?i)^can't|: can't|^failed|^found difference|^(read|write) error",
        not_started=r"^cdone: low\nBye",
    ),
}
PROTECTED = (
    "the flash is write-protected. `--unprotect` lifts that, and replaces what it guards, such as"
    " the ULX3S's DFU bootloader"
)


def choose(board: Board, wanted: str | None) -> str:
    """The program asked for, or else the first of the board's that is installed."""
    names = list(board.programmers)
    require(names, "this board names no programmers")
    require(set(names) <= set(PROGRAMS), f"a board's programmers are {' or '.join(PROGRAMS)}")
    require(wanted in (None, *names), f"this board is flashed with {' or '.join(names)}")
    return wanted or next(filter(shutil.which, names), names[0])


def command(board: Board, name: str, file: Path, offset: int, unprotect: bool) -> list[str]:
    """The command line that writes `file` at `offset`."""
    program = PROGRAMS[name]
    options = [*board.programmers[name], *program.write, *[program.unprotect] * unprotect]
    return [name, *options, "-o", str(offset), str(file.resolve())]


def run(words: Sequence[str]) -> None:
    """Run a `command`. Raises CheckError, with the program's own words, unless it worked."""
    name = words[0]
    try:
        done = subprocess.run(
            words,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=TIMEOUT,
        )
    except FileNotFoundError:
        raise InputError(f"{name} is not installed") from None
    except subprocess.TimeoutExpired:
        raise CheckError(f"{name} was still running after {TIMEOUT // 60} minutes") from None
    # The file's own name may hold any word, and colours would hide the start of a line.
    printed = re.sub(r"\x1b\[[\d;]*m", "", done.stdout.replace(words[-1], "the file"))
    if problem := _problem(PROGRAMS[name], printed, done.returncode):
        raise CheckError(f"{name}: {problem}")


def _problem(program: Program, printed: str, exit_code: int) -> str | None:
    if "block protection is set" in printed:
        return PROTECTED
    lines = [line.strip() for line in printed.splitlines() if line.strip()]
    complaints = [
        line
        for line in lines
        if re.search(program.complaint, line) and not re.search(program.not_started, line)
    ]
    if complaints:
        # A progress bar ends in a bare "Fail", and the reason, if there is one, follows.
        return next((line for line in complaints if " " in line), "erasing or reading failed")
    if re.search(program.not_started, printed, re.MULTILINE):
        return "the flash was written, but the FPGA did not start: does it hold a bitstream?"
    if exit_code:
        return lines[-1] if lines else f"exit {exit_code}"
    if not re.search(program.compared, printed, re.MULTILINE):
        return "it ended without reading the flash back, so the write cannot be trusted"
    return None
