"""Which workspace a tab has: the one that its browser left, or else a new one."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from ipaddress import ip_address

import streamlit as st

from pages.parts.server.middleware import COOKIE
from pages.parts.workspace.saved import SavedAnalyses
from pages.parts.workspace.state import Work, Workspace
from spsvm_core.errors import InputError
from spsvm_core.examples import EXAMPLES
from spsvm_core.files.project import Project, is_project_file, load_project
from spsvm_core.locations import START_FILE_VARIABLE
from spsvm_core.memory import release_freed_memory
from spsvm_core.reading import read_table
from spsvm_core.tables import Table

LANDING_EXAMPLE = "wdbc"
# Of the workspaces whose tabs are closed.
RETAINED_SECONDS = 8 * 3600
RETAINED_ENTRIES = 100
RETAINED_BYTES = 2**30


@cache
def _start_file() -> Table | Project | str | None:
    """The table or project named on the command line, or why it cannot be read."""
    path = os.environ.get(START_FILE_VARIABLE)
    try:
        if path is not None and is_project_file(path):
            return load_project(path).complete("Open the project on the Export page, which asks for it.")
        return None if path is None else read_table(path)
    except InputError as error:
        return str(error)


def starting_work() -> Work:
    opened = _start_file()
    if isinstance(opened, Project):
        return Work.of_project(opened)
    return Work(opened) if isinstance(opened, Table) else Work.of_example(LANDING_EXAMPLE)


def starting_workspace() -> Workspace:
    error = _start_file()
    store = SavedAnalyses.of_user() if _has_one_user() else None
    return Workspace(
        **vars(starting_work()), start_error=error if isinstance(error, str) else None, store=store
    )


def _has_one_user() -> bool:
    """Whether only this computer can reach the server, which a proxy's name would undo."""
    address = st.get_option("server.address") or ""
    with suppress(ValueError):
        return (address == "localhost" or ip_address(address).is_loopback) and not st.get_option(
            "server.corsAllowedOrigins"
        )
    return False


class RetainedWorkspaces:
    """The workspaces of closed tabs, each kept for a while in case its browser returns."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._waiting: dict[Workspace, tuple[str, float, int]] = {}  # oldest first
        self._timer: threading.Timer | None = None

    def put(self, browser: str, workspace: Workspace) -> None:
        with self._lock:
            self._waiting[workspace] = browser, self._clock(), workspace.size()
            self._expire()

    def take(self, browser: str, example: str | None = None) -> Workspace | None:
        """The browser's latest workspace on `example` (None for a table of its own), or else its latest."""
        with self._lock:
            self._expire()
            owned = [
                workspace for workspace, (owner, *_) in reversed(self._waiting.items()) if owner == browser
            ]
            if (found := max(owned, key=lambda w: w.example == example, default=None)) is not None:
                del self._waiting[found]
            return found

    def withdraw(self, workspace: Workspace) -> None:
        with self._lock:
            self._waiting.pop(workspace, None)

    def _expire(self) -> None:
        total = sum(size for *_, size in self._waiting.values())
        for workspace, (_, since, size) in list(self._waiting.items()):
            is_crowded = len(self._waiting) > RETAINED_ENTRIES or (
                total > RETAINED_BYTES and 0 < size < total
            )
            is_old = self._clock() - since >= RETAINED_SECONDS
            if is_crowded or is_old:
                del self._waiting[workspace]
                total -= size
            if is_old:  # Streamlit lets go of a closed tab's state only when another tab comes or goes
                vars(workspace).update(vars(starting_workspace()))
        if self._waiting and self._timer is None:
            oldest = min(since for _, since, _ in self._waiting.values())
            self._timer = threading.Timer(oldest + RETAINED_SECONDS - self._clock(), self._expire_when_idle)
            self._timer.daemon = True
            self._timer.start()

    def _expire_when_idle(self) -> None:
        with self._lock:
            self._timer = None
            self._expire()
        release_freed_memory()


_RETAINED = RetainedWorkspaces()


def _retain(held: tuple[str | None, Workspace]) -> None:
    browser, workspace = held
    workspace.save()
    if browser is not None:
        _RETAINED.put(browser, workspace)


@st.cache_resource(scope="session", on_release=_retain, show_spinner=False)
def _browser_and_workspace() -> tuple[str | None, Workspace]:
    """Released when the tab's connection closes, and made again if it comes back."""
    browser = st.context.cookies.get(COOKIE)
    workspace = st.session_state.get("workspace")
    if workspace is not None:
        _RETAINED.withdraw(workspace)
    elif browser is not None:
        linked = st.query_params.get("example")
        workspace = _RETAINED.take(browser, linked if linked in EXAMPLES else None)
    st.session_state["workspace"] = workspace = workspace or starting_workspace()
    return browser, workspace


def current() -> Workspace:
    return _browser_and_workspace()[1]
