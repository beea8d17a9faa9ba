"""Loading the large libraries quickly, in a process that is our own."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Set by the command. A library must not fork its caller.
OWNS_PROCESS = ContextVar("owns_process", default=False)


@contextmanager
def lasting_objects() -> Iterator[None]:
    """What imports make lives to the end, so searching it for garbage, then or later, is wasted time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
