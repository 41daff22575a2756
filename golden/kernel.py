"""How the recurrences are compiled."""

from typing import Any

from numba import njit

Int = Any  # a machine integer, whose width Numba takes from the casts

# Cached on disk, and free of Python's lock so that threads can use every core.
kernel = njit(cache=True, nogil=True)
inline = njit(inline="always")
