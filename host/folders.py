"""Finding the inputs in a folder, with a word about whatever is passed over."""

import logging
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

log = logging.getLogger(__name__)

MOST_NAMED = 5


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """The files, and the folders that are not entered: hidden ones, and links that lead back."""
    above |= {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not path.name.startswith(".") and path.resolve() not in above:
            yield from _walk(path, above)
        else:
            yield path


def find(place: Path, suffixes: Container[str]) -> tuple[list[Path], list[Path]]:
    """The files at or below a path that have one of the suffixes and are not hidden; the rest."""
    found, rest = list[Path](), list[Path]()
    for path in _walk(place, frozenset()) if place.is_dir() else [place]:
        wanted = path.suffix.lower() in suffixes and not path.name.startswith(".")
        (found if wanted and not path.is_dir() else rest).append(path)
    return found, rest


def mention(place: Path, passed_over: Sequence[Path], reason: str) -> None:
    """One line, however many there are. Hidden files come last, as they matter least."""
    if passed_over:
        ordered = sorted(passed_over, key=lambda path: path.name.startswith("."))
        names = [str(p.relative_to(place)) if p != place else p.name for p in ordered[:MOST_NAMED]]
        more = len(ordered) - len(names)
        listed = ", ".join(names) + f" and {more:,} more" * (more > 0)
        log.warning("%s: passed over, as %s: %s", place, reason, listed)
