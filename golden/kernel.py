"""How the recurrences are compiled."""

from numba import njit

# Cached on disk, and free of Python's lock so that threads can use every core.
kernel = njit(cache=True, nogil=True)
inline = njit(inline="always")
