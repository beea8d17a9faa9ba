"""What the server does first, so that the opening page is drawn soon."""

import os
import threading
from functools import cache, partial
from pathlib import Path

from platformdirs import user_cache_path

from pages.parts.server.application import pool
from spsvm_core.errors import InputError
from spsvm_core.importing import lasting_objects
from spsvm_core.locations import FOLDER_VARIABLE, START_FILE_VARIABLE
from spsvm_core.runtime.stored import StoredItems

_LOCK = threading.Lock()


def prepare_landing() -> None:
    """Once. A page waits for it, and so neither repeats it nor imports the same modules beside it."""
    with _LOCK:
        _prepare()


def _cache_folder() -> Path:
    own = os.environ.get(FOLDER_VARIABLE)
    return Path(own) / "cache" if own else user_cache_path("spsvm-explorer", appauthor=False)


@cache
def _prepare() -> None:
    # Only the example's result goes to disk, never that of a user's table.
    stored = None if START_FILE_VARIABLE in os.environ else StoredItems(_cache_folder())
    if stored is None or not stored.may_hold_any():
        pool().expect_work()  # so that the worker loads the solvers while the server does
    with lasting_objects():
        from pages.parts.workspace.session import starting_workspace
    try:
        plan = starting_workspace().planner().exploration()
    except InputError:  # the page itself will say what is wrong with the table
        return
    if stored is not None and (items := stored.load(plan.key)) is not None:
        pool().adopt(plan, items)
    else:
        pool().request(plan, "server", partial(stored.save, plan.key) if stored else None)
