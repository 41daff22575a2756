"""Sending joblib's work to a Dask cluster that the user already runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config

from pulsear.golden.errors import InputError
from pulsear.host.extras import require_extra


@contextmanager
def dask_cluster(address: str) -> Iterator[None]:
    require_extra("cluster", "distributed", "--dask")
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError):
        raise InputError(f"{address}: no Dask scheduler answers there") from None
    with client, parallel_config("dask"):
        yield
