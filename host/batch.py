"""The same job on many files, on every core."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pulsear.golden.errors import InputError
from pulsear.host.files import PathLike

T = TypeVar("T")
Files = PathLike | Iterable[PathLike]
OnError = Callable[[InputError], None] | None


def paths(files: Files) -> list[PathLike]:
    return [files] if isinstance(files, str | os.PathLike) else list(files)


def _guarded(job: Callable[[PathLike], T], path: PathLike) -> T | InputError:
    try:
        return job(path)
    except InputError as error:
        return error


def each_file(job: Callable[[PathLike], T], files: Files, on_error: OnError = None) -> Iterator[T]:
    """Results in the files' order. A bad file raises, or goes to `on_error` and the rest finish.

    Threads do, as the kernels and the simulator release Python's lock; `joblib.parallel_config`
    chooses anything else.
    """
    results: Iterable[T | InputError]
    if len(files := paths(files)) == 1:
        results = [_guarded(job, files[0])]
    else:
        from joblib import Parallel, delayed  # a tenth of a second that one file can do without

        jobs = (delayed(_guarded)(job, path) for path in files)
        results = Parallel(-1, prefer="threads", return_as="generator")(jobs)
    for result in results:
        if not isinstance(result, InputError):
            yield result
        elif on_error:
            on_error(result)
        else:
            raise result
