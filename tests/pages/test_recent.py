"""The ways back: the tab's recent work, and the analyses that outlive a restart."""

import pandas as pd
import pytest

from pages.parts.widgets.recent import offers_for
from pages.parts.workspace import saved, state
from pages.parts.workspace.saved import SavedAnalyses
from pages.parts.workspace.state import Work, Workspace
from spsvm_core.groups import GroupSet
from spsvm_core.tables import Table

GROUPS = GroupSet.from_mapping({"pair": ["a", "b"]})


def table(number=0):
    return Table.from_frame(pd.DataFrame({"a": [number, 123456.5], "b": [1, 2]}), f"table {number}")


@pytest.fixture
def store(tmp_path):
    return SavedAnalyses(tmp_path / "analyses")


def test_no_run_of_wrong_uploads_pushes_real_work_out():
    workspace = Workspace(table())
    workspace.update(groups=GROUPS)
    for number in range(1, 30):
        workspace.open(Work(table(number)))
    assert [work.title for work in workspace.recent] == [f"table {n}" for n in (*range(28, 19, -1), 0)]
    workspace.open(workspace.recent[-1])
    assert workspace.analysis.groups == GROUPS and workspace.recent[0].title == "table 29"


def test_the_history_is_bounded_in_bytes_and_lists_nothing_twice(monkeypatch):
    monkeypatch.setattr(state, "RECENT_BYTES", 3 * Work(table()).size())
    workspace = Workspace(table())
    for number in (1, 2, 3, 4, 3, 4):
        workspace.open(Work(table(number)))
    assert [work.title for work in workspace.recent] == ["table 3", "table 2"]


def test_an_analysis_is_offered_after_restarts_and_holds_no_row(store):
    Workspace(table(), store=store).update(groups=GROUPS)
    for keep in range(1, 9):  # none of these restores it first
        Workspace(table(), store=store).update(keep=keep)
    offers = offers_for(Workspace(table(), store=store))
    assert len(offers) == saved.MOST_OF_A_TABLE and offers[0].analysis.groups == GROUPS
    assert not offers_for(Workspace(table(1), store=store))
    assert not any("123456" in path.read_text() for path in store.folder.iterdir())


def test_saving_is_bounded_and_can_be_switched_off_and_cleared(store, monkeypatch):
    monkeypatch.setattr(saved, "MOST_FILES", 3)
    for number in range(5):
        Workspace(table(number), store=store).update(keep=1)
    assert store.count() == 3 and store.of_table(table(4))
    store.clear()
    store.switch(False)
    Workspace(table(), store=SavedAnalyses(store.folder)).update(keep=1)
    assert store.count() == 0


def test_a_damaged_file_or_a_folder_that_cannot_be_made_stops_nothing(store, tmp_path):
    Workspace(table(), store=store).update(keep=1)
    next(store.folder.iterdir()).write_text("{")
    assert store.of_table(table()) == []
    (tmp_path / "file").touch()
    workspace = Workspace(table(), store=SavedAnalyses(tmp_path / "file" / "analyses"))
    workspace.update(keep=1)
    assert workspace.store.error and workspace.analysis.choice.keep == 1
