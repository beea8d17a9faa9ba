"""What an upload does to the work in hand."""

from pathlib import Path

import pytest

from pages.parts.data.columns import find_columns
from pages.parts.data.intake import Upload, intake_of
from pages.parts.workspace.state import Workspace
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
def intake():
    return intake_of(Workspace(read_table(INPUTS / "clean.csv"), WORK))


def test_a_new_version_keeps_the_groups_and_settings(intake):
    intake.upload(file("repeated_names.csv"))
    assert intake.workspace.table.name == "repeated_names.csv"
    assert intake.workspace.analysis == WORK.replace(ignored=())


def test_an_example_starts_afresh_and_there_is_a_way_back(intake):
    intake.open_example("ionosphere")
    assert intake.workspace.analysis == Analysis()
    intake.go_back()
    assert (intake.workspace.table.name, intake.workspace.analysis, intake.workspace.example) == (
        "clean.csv",
        WORK,
        None,
    )


@pytest.mark.parametrize("change", [(b"S004,", b""), (b"control", b"case"), (b"9.622", b"inf")])
def test_a_file_that_cannot_be_used_leaves_the_work_alone(intake, change):
    intake.workspace.update(ignored=())
    table, analysis = intake.workspace.table, intake.workspace.analysis
    intake.upload(file("clean.csv", *change))
    assert intake.draft.problem
    assert (intake.workspace.table, intake.workspace.analysis) == (table, analysis)


def test_a_waiting_table_opens_once_it_is_mended(intake):
    intake.upload(file("clean.csv", b"14.043", b"inf"))
    intake.set_roles(with_role(intake.roles, ["IL6"], "ignored"))
    assert intake.draft is None and "IL6" not in intake.workspace.dataset().columns

    intake.upload(file("genes_in_rows.tsv"))
    assert intake.workspace.table.name == "clean.csv"
    intake.change_files(labels=file("labels_shuffled.csv"))
    intake.upload(file("genes_in_rows.tsv", b"9.622", b"1.5"))  # the labels stay with a new version
    assert (intake.draft, intake.workspace.table.frame["TP53"][0]) == (None, 1.5)
    assert intake.workspace.analysis.groups == GROUPS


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
