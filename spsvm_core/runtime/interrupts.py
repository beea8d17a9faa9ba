"""Ctrl-C reaches every process of a terminal. Only ours should act on it, and end its workers itself."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Set by the command, whose process is its own. A library must not fork its caller.
MAY_FORK = ContextVar("may_fork", default=False)


@contextmanager
def ctrl_c_held_back() -> Iterator[None]:
    """Until the block ends, and for ever in the processes that it starts."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def children_ignore_ctrl_c() -> Iterator[None]:
    """For processes started in the block, from their first instruction: imports take them seconds."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it would lift the mask
    with ctrl_c_held_back():
        yield
