"""One thread for the numerical libraries, so that rounding does not depend on n_jobs."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Finding them takes as long as a small fit, and only an import brings a new one."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    return _libraries(len(sys.modules)).limit(limits=1)
