"""Folders of build products, named by the content they were made from."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock


def cached(kind: str, content: str, make: Callable[[Path], None]) -> Path:
    """Return the folder that `make` fills, calling it only for `content` not seen before."""
    root = Path(os.environ.get("PULSEAR_CACHE") or platformdirs.user_cache_path("pulsear")) / kind
    root.mkdir(parents=True, exist_ok=True)
    folder = root.resolve() / hashlib.sha256(content.encode()).hexdigest()[:20]
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / "done").touch()
    return folder
