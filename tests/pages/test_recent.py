"""The ways back: the tab's recent work, and the analyses that outlive a restart."""

from zipfile import ZipFile

import pandas as pd
import pytest

from pages.parts.widgets.recent import offers_for, summary_of
from pages.parts.workspace import saved, state
from pages.parts.workspace.saved import SavedAnalyses
from pages.parts.workspace.state import Work, Workspace
from spsvm_core import Analysis, load_project
from spsvm_core.groups import GroupSet
from spsvm_core.tables import Table
from tests.support.samples import noise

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
    for path in store.folder.iterdir():
        assert not any(b"123456" in ZipFile(path).read(member) for member in ZipFile(path).namelist())
        assert load_project(path).table is None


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


def test_a_settings_file_that_is_named_by_the_tables_checksum_is_offered(store):
    store.folder.mkdir()
    name = f"{table().fingerprint}-0123456789abcdef-groups.json"
    (store.folder / name).write_text('{"format": "spsvm-analysis", "version": 2, "keep": 1}')
    assert [offer.analysis.choice.keep for offer in offers_for(Workspace(table(), store=store))] == [1]


STUDY = noise(0, 30, 3).round(2).assign(id=[f"P{row}" for row in range(30)], x2=["lost", *range(29)])


@pytest.mark.parametrize("with_test_file", [False, True])
def test_work_is_found_again_by_its_file_however_that_was_read(site, with_test_file):
    def give_test_file():
        if with_test_file:
            rows = STUDY[:6].assign(id=list("ABCDEF"), x0=STUDY.x0 + 1)
            tab.open("Labels and test files").drop("Held-out", "new.csv", rows.to_csv(index=False))

    site.pool.is_paused = True
    tab = site.open("/data").upload("study.csv", STUDY)
    tab.workspace.update(seed=1)  # an older state
    tab.open("Reading").fill("Also missing", "lost; 7")
    give_test_file()
    tab.go_to("Groups").edit_groups("create", name="pair", members=["x0", "x1"])
    before = tab.workspace.table.fingerprint, tab.workspace.analysis

    site.restart()
    tab = site.open("/groups")
    assert "'study.csv' is saved" in tab.alerts("toast")[0]
    tab.upload("study.csv", STUDY).click("Restore it")
    assert ["'new.csv'" in toast for toast in tab.alerts("toast")] == [True] * with_test_file
    give_test_file()
    assert (tab.workspace.table.fingerprint, tab.workspace.analysis) == before


def test_work_with_a_labels_file_is_offered_once_that_is_given_again(site):
    def upload():
        tab = site.open("/data").upload("study.csv", STUDY.drop(columns=["label", "x2"]))
        labels = STUDY[["id", "label"]].to_csv(index=False)
        return tab.open("Labels and test files").drop("Labels in another", "labels.csv", labels)

    upload().workspace.update(label="label", positive="a")
    site.restart()
    assert upload().click("Restore it").workspace.analysis == Analysis(label="label", positive="a")


def test_refreshing_groups_after_a_restart_brings_the_groups_back(site):
    site.pool.is_paused = True
    tab = site.open("/groups?example=wdbc&keep=2").edit_groups("create", name="size", members=["mean area"])
    address, analysis = tab.address, tab.workspace.analysis
    site.restart()
    tab = site.open(address)
    assert (tab.workspace.analysis, tab.address) == (analysis, address) and len(tab.alerts("toast")) == 1


def test_settings_are_listed_in_words():
    analysis = Analysis(dropped=["c"], panel=["a", "b"], prespecified=False, rare_below=9)
    assert summary_of(analysis) == "your own panel of 2, 1 class left out, 1 other setting"
