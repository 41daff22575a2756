"""Long work, with its progress on standard error."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from joblib import Parallel
from rich.console import Console
from rich.progress import track

T = TypeVar("T")
Job = tuple[Any, Any, Any]  # what `joblib.delayed` makes


def progress(items: Iterable[T], total: int, title: str) -> Iterable[T]:
    console = Console(stderr=True)
    return track(
        items, title, total, console=console, transient=True, disable=not console.is_terminal
    )


def run(jobs: Sequence[Job], title: str) -> list[Any]:
    """The jobs' results in order, from every core."""
    results = Parallel(-1, prefer="threads", return_as="generator")(jobs)
    return list(progress(results, len(jobs), title))
