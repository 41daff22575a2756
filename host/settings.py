"""Changes to parameters, from the command line and from TOML files."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pulsear.golden.errors import InputError
from pulsear.host.files import PathLike
from pulsear.host.tables import text

Settings = Mapping[str, Any] | Iterable[str]


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _dotted(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def gather(settings: Settings = (), config: PathLike | None = None) -> dict[str, Any]:
    """Values by dotted name. `settings`, a mapping or NAME=VALUE texts, override the file."""
    tables: list[Mapping[str, Any]] = []
    if config is not None:
        content = text(Path(config), "UTF-8")
        try:
            tables.append(tomllib.loads(content))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{config}: not TOML ({error})") from None
    if isinstance(settings, Mapping):
        tables.append(settings)
    else:
        for line in settings:
            try:
                tables.append(tomllib.loads(line))
            except ValueError:
                raise InputError(f"{line}: expected NAME=VALUE, such as conp.tau=0.05") from None
    return {name: value for table in tables for name, value in _dotted(table)}
