"""One tab's work. It outlives page switches and refreshes, which Streamlit's own state does not."""

import os
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import streamlit as st

from pages.parts.server import COOKIE
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup, set_up
from spsvm_core.cli.serve import START_FILE_VARIABLE
from spsvm_core.errors import InputError
from spsvm_core.examples import EXAMPLES
from spsvm_core.export.project import PAGE_SETTINGS, Project, is_project_file, load_project
from spsvm_core.memory import release_freed_memory
from spsvm_core.tables import Dataset, Roles, Table, make_dataset, read_table

LANDING_EXAMPLE = "wdbc"
WAITING_PROJECT = "waiting_project"  # in the state: one that came without its table
SETUPS_KEPT = 6
# Of the workspaces whose tabs are closed.
SHELF_SECONDS = 8 * 3600
SHELF_ENTRIES = 100
SHELF_BYTES = 2**30


@dataclass(eq=False)
class Workspace:
    table: Table
    analysis: Analysis = field(default_factory=Analysis)
    example: str | None = None
    state: dict[str, Any] = field(default_factory=dict)  # for each page's own things
    _dataset: tuple[Table, Roles, Dataset] | None = None
    _setups: dict[Hashable, Setup] = field(default_factory=dict)  # least recently used first

    @classmethod
    def at_start(cls) -> "Workspace":
        opened = _start_file()
        if isinstance(opened, Project) and opened.table is not None:
            return cls(opened.table, opened.analysis, opened.example, dict(opened.pages))
        if isinstance(opened, Table):
            return cls(opened)
        return cls(EXAMPLES[LANDING_EXAMPLE].load(), example=LANDING_EXAMPLE, state={"start_error": opened})

    def open(self, table: Table, analysis: Analysis | None = None, example: str | None = None) -> None:
        self.table, self.analysis, self.example = table, analysis or Analysis(), example
        self._dataset, self._setups = None, {}

    def open_example(self, key: str) -> None:
        self.open(EXAMPLES[key].load(), example=key)

    def open_project(self, project: Project, table: Table | None = None) -> None:
        """On its own table, or on another."""
        self.open(table or project.table or self.table, project.analysis, None if table else project.example)
        for name in (*PAGE_SETTINGS, WAITING_PROJECT):
            self.state.pop(name, None)
        self.state |= project.pages

    def update(self, **settings: Any) -> None:
        """Change the analysis: `update(groups=...)`, or by a setting's own name, `update(norm=1)`."""
        changed = self.analysis.replace(**settings)
        if changed.choice.position != self.analysis.choice.position and "chosen_by" not in settings:
            changed = changed.replace(chosen_by="eye")  # on a page, the curve has been in sight
        self.analysis = changed

    def dataset(self) -> Dataset:
        table, roles = self.table, self.analysis.roles
        if self.example is not None and table is EXAMPLES[self.example].load():
            return _example_dataset(self.example, roles)
        if self._dataset is None or self._dataset[0] is not table or self._dataset[1] != roles:
            self._dataset = table, roles, make_dataset(table, roles)
        return self._dataset[2]

    def setup(self, analysis: Analysis) -> Setup:
        """For this table under `analysis`, whose roles must be the workspace's own."""
        key = self.key(analysis)
        if (setup := self._setups.pop(key, None)) is None:
            setup = set_up(self.dataset(), analysis)
            release_freed_memory()
        self._setups = dict([*self._setups.items(), (key, setup)][-SETUPS_KEPT:])
        return setup

    def key(self, analysis: Analysis) -> Hashable:
        """All that a path depends on: moving the slider leaves it as it is."""
        return self.table.fingerprint, analysis.of_path()

    @property
    def title(self) -> str:
        return self.table.name if self.example is None else EXAMPLES[self.example].title

    def size(self) -> int:
        """Roughly, in bytes: the table, the dataset made of it, and what the Data page keeps."""
        uploads = self.state["data"].size if "data" in self.state else 0
        if self.example is not None:
            return uploads
        return uploads + 16 * (
            self.table.frame.size + (0 if self.table.matrix is None else 2 * self.table.matrix.nnz)
        )


@lru_cache(maxsize=12)
def _example_dataset(key: str, roles: Roles) -> Dataset:
    return make_dataset(EXAMPLES[key].load(), roles)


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


class Shelf:
    """Where a workspace waits between a tab's closing and the same browser's return."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[Workspace, tuple[str, float, int]] = {}  # oldest first

    def put(self, browser: str, workspace: Workspace) -> None:
        with self._lock:
            self._waiting[workspace] = browser, time.monotonic(), workspace.size()
            self._expire()

    def take(self, browser: str, example: str | None = None) -> Workspace | None:
        """The browser's latest workspace; given `example`, its latest on that example."""
        with self._lock:
            self._expire()
            for workspace, (owner, *_) in reversed(self._waiting.items()):
                if owner == browser and example in (None, workspace.example):
                    del self._waiting[workspace]
                    return workspace
        return None

    def withdraw(self, workspace: Workspace) -> None:
        with self._lock:
            self._waiting.pop(workspace, None)

    def _expire(self) -> None:
        total = sum(size for *_, size in self._waiting.values())
        for workspace, (_, since, size) in list(self._waiting.items()):
            crowded = len(self._waiting) > SHELF_ENTRIES or (total > SHELF_BYTES and 0 < size < total)
            if crowded or time.monotonic() - since > SHELF_SECONDS:
                del self._waiting[workspace]
                total -= size


_SHELF = Shelf()


def _shelve(held: tuple[str | None, Workspace]) -> None:
    browser, workspace = held
    if browser is not None:
        _SHELF.put(browser, workspace)


@st.cache_resource(scope="session", on_release=_shelve, show_spinner=False)
def _held() -> tuple[str | None, Workspace]:
    """Released when the tab's connection closes, and made again if it comes back."""
    browser = st.context.cookies.get(COOKIE)
    workspace = st.session_state.get("workspace")
    if workspace is not None:
        _SHELF.withdraw(workspace)
    elif browser is not None:
        # A link to an example must not replace other work, so that stays on the shelf.
        linked = st.query_params.get("example")
        workspace = _SHELF.take(browser, linked if linked in EXAMPLES else None)
    st.session_state["workspace"] = workspace = workspace or Workspace.at_start()
    return browser, workspace


def current() -> Workspace:
    return _held()[1]
