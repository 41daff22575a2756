"""The same job on many files, on every core."""

import logging
import os
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from logging.handlers import BufferingHandler
from typing import TypeVar

from pulsear.golden.errors import InputError
from pulsear.host.files import PathLike

T = TypeVar("T")
Files = PathLike | Iterable[PathLike]
OnError = Callable[[InputError], None] | None
PROCESS = uuid.uuid4()  # a job that finds another value here has been sent to a worker
MOST_WARNINGS = 1000  # from one file

log = logging.getLogger("pulsear")


def paths(files: Files) -> list[PathLike]:
    return [files] if isinstance(files, str | os.PathLike) else list(files)


def _guarded(job: Callable[[PathLike], T], path: PathLike) -> T | InputError:
    try:
        return job(path)
    except InputError as error:
        return error


def _sent(
    job: Callable[[PathLike], T], path: PathLike, sender: uuid.UUID
) -> tuple[T | InputError, list[str]]:
    """The result, and the warnings that the user would not see in a worker's own log."""
    if sender == PROCESS:
        return _guarded(job, path), []
    kept, thread = BufferingHandler(MOST_WARNINGS), threading.get_ident()
    kept.addFilter(lambda record: record.thread == thread and record.levelno >= logging.WARNING)
    log.addHandler(kept)
    try:
        return _guarded(job, path), [record.getMessage() for record in kept.buffer]
    finally:
        log.removeHandler(kept)


def each_file(job: Callable[[PathLike], T], files: Files, on_error: OnError = None) -> Iterator[T]:
    """Results in the files' order. A bad file raises, or goes to `on_error` and the rest finish.

    Threads do, as the kernels and the simulator release Python's lock; `joblib.parallel_config`
    chooses anything else.
    """
    results: Iterable[tuple[T | InputError, list[str]]]
    if len(files := paths(files)) == 1:
        results = [(_guarded(job, files[0]), [])]
    else:
        from joblib import Parallel, delayed  # a tenth of a second that one file can do without

        jobs = (delayed(_sent)(job, path, PROCESS) for path in files)
        results = Parallel(-1, prefer="threads", return_as="generator")(jobs)
    for result, warnings in results:
        for warning in warnings:
            log.warning("%s", warning)
        if not isinstance(result, InputError):
            yield result
        elif on_error:
            on_error(result)
        else:
            raise result
