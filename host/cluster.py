"""Sending joblib's work to a Dask cluster that the user already runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from joblib import parallel_config

from pulsear.golden.errors import InputError
from pulsear.golden.params import require


@contextmanager
def dask_cluster(address: str) -> Iterator[None]:
    require(find_spec("distributed"), "--dask needs the cluster extra: pip install '.[cluster]'")
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError):
        raise InputError(f"{address}: no Dask scheduler answers there") from None
    with client, parallel_config("dask"):
        yield
