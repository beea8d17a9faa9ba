"""Stands in for a solver call that takes for ever."""

import ctypes
import os


def block_in_native_code():
    """It holds the GIL and heeds no signal, but uses no CPU."""
    if os.name == "nt":
        ctypes.PyDLL("kernel32").Sleep(600_000)
    libc, lock = ctypes.PyDLL(None), ctypes.create_string_buffer(64)
    libc.pthread_mutex_init(lock, None)
    libc.pthread_mutex_lock(lock)
    libc.pthread_mutex_lock(lock)
