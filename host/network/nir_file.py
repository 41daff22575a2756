"""Reading a NIR file as plain data, within limits."""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.host.files import PathLike

MOST_BYTES = 64 << 20
PATIENCE = 120  # seconds; the reader's own limit, on the processor's time, comes first
SIGNATURE = b"\x89HDF\r\n\x1a\n"
# A file can name a filter, which HDF5 would look for among plug-ins. This value turns them off.
ENVIRONMENT = {"HDF5_PLUGIN_PRELOAD": "::", "OPENBLAS_NUM_THREADS": "1"}


def _plain(item: dict[str, Any]) -> Any:
    if "group" in item:
        return {name: _plain(member) for name, member in item["group"].items()}
    if "numbers" in item:
        return np.frombuffer(base64.b64decode(item["numbers"]), "<f8").reshape(item["shape"])
    return item["text"]


def read(path: PathLike) -> dict[str, Any]:
    """The graph, as `nir.NIRGraph.to_dict` would give it."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    require(len(content) <= MOST_BYTES, f"{path}: a NIR file is at most {MOST_BYTES >> 20} MB")
    require(SIGNATURE in content, f"{path}: not a NIR file, which is HDF5")
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.hdf5"],
            input=content,
            capture_output=True,
            check=True,
            timeout=PATIENCE,
            env=os.environ | ENVIRONMENT,
        )
    except subprocess.SubprocessError:
        raise InputError(f"{path}: a damaged HDF5 file") from None
    answer = json.loads(done.stdout)
    require("refused" not in answer, f"{path}: {answer.get('refused')}")
    return _plain(answer)
