"""What an upload does to the work in hand."""

from pathlib import Path

import pytest

from pages.parts.data.columns import find_columns
from pages.parts.data.state import DataState
from pages.parts.workspace.files import Upload
from pages.parts.workspace.state import Work, Workspace
from spsvm_core.analysis.settings import Analysis
from spsvm_core.groups import GroupSet
from spsvm_core.tables import read_table
from spsvm_core.tables.roles import with_role

INPUTS = Path(__file__).parents[1] / "tables" / "inputs"
GROUPS = GroupSet.from_mapping({"pair": ["IL6", "CRP"]})
WORK = Analysis(groups=GROUPS, ignored=("ALB", "TP53"), seed=3)


def file(name, *change):
    data = (INPUTS / name).read_bytes()
    return Upload(name, data.replace(*change) if change else data)


@pytest.fixture
def state():
    return DataState.of(Workspace(read_table(INPUTS / "clean.csv"), WORK))


def test_a_new_version_keeps_the_groups_and_settings(state):
    state.upload(file("repeated_names.csv"))
    assert state.workspace.table.name == "repeated_names.csv"
    assert state.workspace.analysis == WORK.replace(ignored=())


def test_an_example_starts_afresh_and_there_is_a_way_back(state):
    state.workspace.open(Work.of_example("ionosphere"))
    assert state.workspace.analysis == Analysis()
    state.workspace.open(state.workspace.recent[0])
    assert (state.workspace.table.name, state.workspace.analysis, state.workspace.example) == (
        "clean.csv",
        WORK,
        None,
    )


@pytest.mark.parametrize("change", [(b"S004,", b""), (b"control", b"case"), (b"9.622", b"inf")])
def test_a_file_that_cannot_be_used_leaves_the_work_alone(state, change):
    state.workspace.update(ignored=())
    table, analysis = state.workspace.table, state.workspace.analysis
    state.upload(file("clean.csv", *change))
    assert state.draft.problem
    assert (state.workspace.table, state.workspace.analysis) == (table, analysis)


def test_a_waiting_table_opens_once_it_is_mended(state):
    state.upload(file("clean.csv", b"14.043", b"inf"))
    state.set_roles(with_role(state.roles, ["IL6"], "ignored"))
    assert state.draft is None and "IL6" not in state.workspace.dataset().columns

    state.upload(file("genes_in_rows.tsv"))
    assert state.workspace.table.name == "clean.csv"
    state.change_files(labels=file("labels_shuffled.csv"))
    state.upload(file("genes_in_rows.tsv", b"9.622", b"1.5"))  # the labels stay with a new version
    assert (state.draft, state.workspace.table.frame["TP53"][0]) == (None, 1.5)
    assert state.workspace.analysis.groups == GROUPS


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("mean", ["mean radius", "mean area"]),
        ("AGE", ["age"]),
        ("*area, a?e", ["mean area", "age"]),
        ("x[*", ["x[1]"]),
        ("age mean radius stage", ["mean radius", "age", "stage"]),
    ],
)
def test_finding_columns(query, found):
    assert find_columns(query, ["mean radius", "mean area", "age", "stage", "x[1]"]) == (found, [])


def test_unknown_names_in_a_list_are_reported():
    names, notes = find_columns("age\nstaeg", ["age", "stage"])
    assert names == ["age"] and "'staeg'" in notes[0]
