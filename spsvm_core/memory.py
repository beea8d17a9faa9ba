"""Handing freed memory back to the system."""

import ctypes
import sys

import pyarrow as pa

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_freed_memory() -> None:
    """Arrow and glibc keep what a large table needed for a moment, which is ten times its size."""
    pa.default_memory_pool().release_unused()
    if _TRIM is not None:
        _TRIM(0)
