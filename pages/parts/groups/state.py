"""What the Groups page keeps in a workspace: the edit history and the open dialog."""

import secrets
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import streamlit as st

from pages.parts.workspace.state import PageState, Workspace
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.examples import EXAMPLES
from spsvm_core.groups import GroupSet
from spsvm_core.groups.editing import History
from spsvm_core.groups.editor import Editor
from spsvm_core.groups.suggesting import by_word

MOST_COLUMNS_FOR_OFFER = 2000  # beyond it, names are codes, and reading them all would delay the page


@dataclass(eq=False)
class GroupsState(PageState):
    workspace: Workspace
    editor: Editor
    name: str = field(default_factory=lambda: secrets.token_hex(8))
    dialog: str | None = None
    threshold: float = 0.8
    in_view: tuple[Exploration, int] | None = None  # the path beside the editor, and the slider's step
    # An interrupted run of the page can still be going when the next one starts.
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @classmethod
    def initial(cls, workspace: Workspace) -> Self:
        return cls(workspace, Editor(History(workspace.analysis.groups)))

    @property
    def groups(self) -> GroupSet:
        return self.editor.history.present

    def serve(self, requests: Iterable[Mapping[str, Any]]) -> None:
        with self._lock:
            self.catch_up()
            self.editor.serve(requests, self.workspace.dataset().columns, self.offers())
            self._publish()

    def catch_up(self) -> None:
        """Take in a change from another page, such as a new table's, as an edit that can be undone."""
        with self._lock:
            self.editor.history.record("Changed the groups from another page", self.workspace.analysis.groups)

    def finish_dialog(self, description: str, group_set: GroupSet) -> None:
        with self._lock:
            self.editor.record(description, group_set)
            self._publish()
        self.close_dialog()
        st.rerun()

    def _publish(self) -> None:
        if self.groups != (before := self.workspace.analysis.groups):
            is_picked = self._was_selected(self.groups.marked_kept - before.marked_kept)
            self.workspace.update(groups=self.groups, **({"prespecified": False} if is_picked else {}))

    def _was_selected(self, columns: frozenset[str]) -> bool:
        """To keep a column that the model was seen to select is to choose it from the table."""
        if not columns or self.in_view is None:
            return False
        path, index = self.in_view
        step = path.points[min(index, len(path.points) - 1)].step
        groups = (path.setup.layout.groups[path.setup.group_names[group]] for group in step.selected)
        return not columns.isdisjoint(path.setup.inputs_of(i for members in groups for i in members))

    def open_dialog(self, name: str) -> None:
        self.dialog = name

    def close_dialog(self) -> None:
        self.dialog = None

    def offers(self) -> dict[str, GroupSet]:
        """Groups to be had in one click: an example's own, or else those that the names all but spell out."""

        def from_names() -> dict[str, GroupSet]:
            columns = self.workspace.dataset().columns
            groups = by_word(columns) if len(columns) <= MOST_COLUMNS_FOR_OFFER else []
            telling = len(groups) > 1 and 2 * sum(len(group.members) for group in groups) > len(columns)
            return {"Group by shared word": GroupSet(tuple(groups))} if telling else {}

        example = self.workspace.example
        return (EXAMPLES[example].presets if example else None) or self.workspace.memo("offers", from_names)
