"""The folder that `build` fills and `flash` reads: a bitstream, model.bin and report.json.

The report says what was asked for and holds a hash of both files, so `flash` can write exactly
what was built, or change one choice and keep the rest.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pulsear.api.assembly import describe_alerts
from pulsear.golden.device import image
from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.host.files import PathLike, check_output, marked, save

IMAGE, REPORT = "model.bin", "report.json"
IN_MEMORY = "(a Python object)"  # in place of the name of a model that had none
IMAGE_KIND = marked("a flash image", b"PLS")
REPORT_KIND = marked("a build's report", rb'\{\s*"board":')
BITSTREAM_KIND = marked("a bitstream", rb".{0,256}(\x7e\xaa\x99\x7e|\xff\xff\xbd\xb3)")
Report = dict[str, Any]


class Choices(NamedTuple):
    """What a build was asked for. `settings` holds those of its --config too."""

    board: str = "icebreaker"
    core: str = "approach"
    model: str | None = None
    microphone: str = "i2s"
    alert: Sequence[str] = ()
    pin: str = "rhythm"
    seed: int = 1
    settings: Mapping[str, Any] = {}

    def plain(self) -> dict[str, Any]:
        """As JSON gives them back, so that equal choices compare equal."""
        return json.loads(json.dumps(self._asdict(), default=lambda x: np.asarray(x).tolist()))


def name_of(model: Any) -> str | None:
    """How to find a model again, from any working folder."""
    if not isinstance(model, str | os.PathLike):
        return None if model is None else IN_MEMORY
    return str(Path(model).absolute() if Path(model).is_file() else model)


def folder_for(board: str, out: PathLike | None) -> Path:
    return Path(out) if out else Path("build", re.sub(r"\W", "_", board))


def make(folder: Path, bitstream: Path | None = None, inputs: Iterable[object] = ()) -> None:
    """Make the folder, and refuse it if a build there would replace anything but a build."""
    folder.mkdir(parents=True, exist_ok=True)
    kinds = {folder / IMAGE: IMAGE_KIND, folder / REPORT: REPORT_KIND, bitstream: BITSTREAM_KIND}
    for path, kind in kinds.items():
        if path:
            check_output(path, kind, inputs)


def account(model: Any, choices: Choices) -> Report:
    """The part of a report that speaks of the model in flash."""
    return {
        "alerts": describe_alerts(model, choices.alert, choices.pin),
        "choices": choices.plain(),
        "fingerprint": model.fingerprint.hex(),
        "checksum": image.checksum(model.image()).hex(),
        "image_version": image.VERSION,
    }


def _hashes(report: Report) -> dict[str, str]:
    return {
        key: hashlib.sha256(Path(report[key]).read_bytes()).hexdigest()
        for key in ("bitstream", "image")
    }


def save_report(folder: Path, report: Report) -> Report:
    """Write it last, when the files that it names are in place."""
    report = report | {"sha256": _hashes(report)}
    save(folder / REPORT, json.dumps(report, indent=2).encode() + b"\n")
    return report


def last_build(folder: Path) -> Report | None:
    """The report of the build in `folder`, if there is one. One that is not whole is refused."""
    if not (folder / REPORT).exists():
        return None
    again = "run `pulsear build` again"
    try:
        report = json.loads((folder / REPORT).read_bytes())
        current = report.get("image_version") == image.VERSION
        if current:
            Choices(**report["choices"])
            # The folder may have been moved, or be named from another place.
            report |= {key: str(folder / Path(report[key]).name) for key in report["sha256"]}
            whole = _hashes(report) == report["sha256"]
    except FileNotFoundError:
        whole = False
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{folder / REPORT}: is not a build's report; delete it") from None
    require(current, f"{folder}: was built by another version of pulsear: {again}")
    require(whole, f"{folder}: its files have changed since they were built: {again}")
    return report
