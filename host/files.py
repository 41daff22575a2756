"""Outputs: the check that one destroys nothing, and writing it whole or not at all."""

import os
import re
import secrets
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pulsear.golden.errors import InputError
from pulsear.golden.params import require

PathLike = str | os.PathLike[str]
MARK_BYTES = 1 << 16  # how much of a file's start is searched for the mark of its kind


class Kind(NamedTuple):
    """A kind of output. It is known by its content, because a name can be given to anything."""

    name: str  # completes "is not ...", such as "a MIDI file"
    holds: Callable[[Path], bool]  # whether an existing file is one


def marked(name: str, pattern: bytes) -> Kind:
    """The kind of file that starts with a regular expression, in which `.` is any byte.

    For example `marked("a MIDI file", b"MThd")`, or `b".*mark"` for a mark in the first 64 KB.
    """

    def holds(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(re.match(pattern, file.read(MARK_BYTES), re.DOTALL))

    return Kind(name, holds)


def archived(name: str, *arrays: str) -> Kind:
    """The kind of NPZ file that holds at least these arrays."""

    def holds(path: Path) -> bool:
        try:
            with zipfile.ZipFile(path) as archive:
                return {f"{array}.npy" for array in arrays} <= set(archive.namelist())
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            return False

    return Kind(name, holds)


def check_output(path: PathLike, kind: Kind | None, inputs: Iterable[object] = ()) -> None:
    """Refuse an output that cannot be written or would destroy something. Call it before the work.

    A file that is already at `path` may be replaced, or appended to, only if it is none of the
    `inputs` under any name, is not write-protected, and is empty or of this `kind`: so a command
    can be run again over its own output. A recording cannot be made again, so its `kind` is None,
    which replaces nothing. Pipes and devices such as /dev/null are always allowed.

    Whatever in `inputs` is not the path of a file (None, "street", an open model) is passed over.
    Leave out an input that may be updated in place, such as the model of `train --from`.
    """
    check_writable(path)
    path = Path(path)
    if not path.exists() or _is_stream(path):
        return
    for each in inputs:
        if isinstance(each, str | os.PathLike) and os.path.exists(each):  # noqa: PTH110
            require(not path.samefile(each), f"{path}: is also an input; name another output")
    # The mode counts even for root, whom the system lets write anything.
    writable = os.access(path, os.W_OK) and path.stat().st_mode & 0o222
    require(writable, f"{path}: is write-protected")
    if path.is_file() and not path.stat().st_size:
        return
    problem = f"exists and is not {kind.name}" if kind else "exists, and is never recorded over"
    require(kind and kind.holds(path), f"{path}: {problem}; name another output, or delete it")


def check_writable(path: PathLike) -> None:
    """The part of `check_output` that asks only whether a file can be made there."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: is a folder")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if not _is_stream(path) and not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: its folder is read-only")


def _is_stream(path: Path) -> bool:
    """A pipe, or a device such as /dev/null, is written to and never replaced."""
    return path.is_fifo() or path.is_char_device()


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block ends well."""
    check_writable(path)
    if _is_stream(path := Path(path)):
        yield path
        return
    target = Path(os.path.realpath(path))  # a link stays, and what it points to is replaced
    scratch = target.with_name(f".{secrets.token_hex(6)}{path.suffix}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def save(path: Path, content: bytes) -> Path:
    with atomic(path) as scratch:
        scratch.write_bytes(content)
    return path


def name_of(path: PathLike) -> str:
    """An input, as messages name it."""
    return "standard input" if str(path) == "-" else str(path)
