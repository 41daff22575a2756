"""Model files: an NPZ archive of integer arrays, and a JSON header. Nothing in one is executed."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.host.files import PathLike, atomic

# The newest format of each core's files. Every earlier one still opens.
FORMATS = {"music": 2, "approach": 2}
FIRST_FORMAT = 1
MOST_BYTES = 64 << 20  # unpacked
DAMAGE = (
    zipfile.BadZipFile, zlib.error, ValueError, KeyError, TypeError, EOFError, OSError,
    RuntimeError, MemoryError,
)  # fmt: skip
Contents = tuple[dict[str, Any], dict[str, NDArray]]  # the header and the arrays
Migration = Callable[[dict[str, Any], dict[str, NDArray]], Contents]


def write(
    path: PathLike, core: str, header: Mapping[str, Any], arrays: Mapping[str, NDArray]
) -> None:
    text = json.dumps({"format": FORMATS.get(core, FIRST_FORMAT), "core": core, **header})
    members: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **members)


def _open(path: PathLike) -> tuple[str, int, dict[str, Any], dict[str, NDArray]]:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MOST_BYTES)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            require(sum(member.file_size for member in members) <= MOST_BYTES, "too large")
            arrays = {  # reading a member whole checks its CRC
                member.filename.removesuffix(".npy"): np.lib.format.read_array(
                    io.BytesIO(archive.read(member)), allow_pickle=False
                )
                for member in members
            }
        header = dict(json.loads(arrays.pop("header").tobytes()))
        version, found = header.pop("format"), str(header.pop("core"))
    except DAMAGE:
        raise InputError(f"{path}: not a pulsear model, or a damaged one") from None
    known = version in range(FIRST_FORMAT, FORMATS.get(found, FIRST_FORMAT) + 1)
    require(known, f"{path}: model format {version} needs a newer pulsear")
    return found, version, header, arrays


def core_of(path: PathLike) -> str:
    return _open(path)[0]


@contextmanager
def opened(path: PathLike, core: str, migrations: Sequence[Migration] = ()) -> Iterator[Contents]:
    """The header, without its format and core, and the arrays.

    `migrations` lead from each format to the next, starting at the first.
    Whatever fails while the caller makes a model of them is reported as damage to the file.
    """
    found, version, header, arrays = _open(path)
    require(found == core, f"{path}: a model of the {found} core, not of {core}")
    try:
        for migrate in migrations[int(version) - FIRST_FORMAT :]:
            header, arrays = migrate(header, arrays)
        yield header, arrays
    except (ValueError, KeyError, TypeError, OverflowError, AttributeError, IndexError) as error:
        raise InputError(f"{path}: a damaged model ({error})") from None
