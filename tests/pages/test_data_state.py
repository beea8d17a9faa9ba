"""What an upload does to the work in hand."""

import io
from pathlib import Path

import pandas as pd
import pytest

from pages.parts.data.columns import find_columns
from pages.parts.data.state import DataState
from pages.parts.workspace.files import Upload
from pages.parts.workspace.state import Work, Workspace
from spsvm_core.analysis.settings import Analysis
from spsvm_core.groups import GroupSet
from spsvm_core.reading import read_table
from spsvm_core.tables.roles import with_role

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"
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
    assert state.draft or state.refusal
    assert (state.workspace.table, state.workspace.analysis) == (table, analysis)


def page(state):
    """As the next run of the page finds it."""
    return DataState.of(state.workspace)


def csv(name, frame):
    return Upload(name, frame.to_csv(index=False).encode())


def workbook(name, **sheets):
    with pd.ExcelWriter(file := io.BytesIO()) as writer:
        for title, frame in sheets.items():
            frame.to_excel(writer, sheet_name=title, index=False)
    return Upload(name, file.getvalue())


STUDY = pd.DataFrame(
    {
        "id": [f"P{i}" for i in range(24)],
        **{c: [i % 7 - 1 + k * i / 8 for i in range(24)] for k, c in enumerate("abc")},
    }
)
STUDY = STUDY.astype({"a": int})
LABELS = STUDY[["id"]].assign(status=["ill", "well"] * 12)
WHOLE = STUDY.merge(LABELS)
NEW_ROWS = WHOLE.head(6).assign(id=[f"T{i}" for i in range(6)])


def test_a_waiting_table_opens_once_it_is_mended(state):
    state.upload(file("clean.csv", b"14.043", b"inf"))
    state.set_roles(with_role(state.roles, ["IL6"], "ignored"))
    assert page(state).draft is None and "IL6" not in state.workspace.dataset().columns

    page(state).upload(file("genes_in_rows.tsv"))
    assert state.workspace.table.name == "clean.csv"
    page(state).change_files(labels=file("labels_shuffled.csv"))
    page(state).upload(file("genes_in_rows.tsv", b"9.622", b"1.5"))  # the labels stay with a new version
    assert (page(state).draft, state.workspace.table.frame["TP53"][0]) == (None, 1.5)
    assert state.workspace.analysis.groups == GROUPS


def test_a_refused_labels_file_is_blamed_can_be_mended_and_blocks_nothing(state):
    state.upload(csv("study.csv", STUDY.assign(a=STUDY.a + STUDY.index * 9)))
    state.change_files(samples_in="rows")
    state = page(state)
    state.change_files(labels=csv("wrong.csv", LABELS.assign(id="Q" + LABELS.id)))
    assert (state.refusal.part, state.table.name) == ("labels", "study.csv")
    state.change_files(missing=("-1",))
    state = page(state)
    assert state.refused("labels") and state.table.frame.a.isna().sum() == 1
    state.change_files(labels=csv("labels.csv", LABELS))
    assert (page(state).refusal, state.workspace.dataset().label) == (None, "status")

    page(state).change_files(labels=Upload("empty.csv", b""))
    page(state).change_files(test=csv("test.csv", NEW_ROWS))
    assert state.workspace.dataset().is_test.sum() == 6 and state.workspace.files.labels.name == "labels.csv"


def test_a_new_version_keeps_its_options_sheet_and_label(state):
    other = STUDY[["id"]].assign(outcome=["x"] * 12 + ["y"] * 12)
    state.upload(workbook("v1.xlsx", data=STUDY, labels=LABELS, later=other))
    page(state).change_files(missing=("-1",), labels_sheet="later")
    page(state).upload(workbook("v2.xlsx", data=STUDY.assign(d=STUDY.b**2), labels=LABELS, later=other))
    dataset = state.workspace.dataset()
    assert (dataset.label, dataset.X.a.isna().sum(), "d" in dataset.columns) == ("outcome", 4, True)

    page(state).upload(csv("v3.csv", STUDY.merge(other).assign(label=["p", "q"] * 12)))
    assert (state.workspace.dataset().label, state.workspace.dataset().X.a.isna().sum()) == ("outcome", 4)
    assert "missing-value markers. Not kept: the sheet of labels" in page(state).notes[0]


def test_a_new_version_drops_a_layout_that_no_longer_fits(state):
    state.upload(Upload("v1.csv", b"title\n" + csv("", WHOLE).data))
    page(state).change_files(skip_rows=1, missing=("-1",))
    page(state).upload(csv("v2.csv", WHOLE))
    assert state.workspace.files.options == {"missing": ("-1",)} and state.workspace.table.n_rows == 24


def test_a_test_file_that_no_longer_fits_is_listed_and_can_be_taken_back(state):
    state.upload(csv("v1.csv", WHOLE))
    page(state).change_files(test=csv("test.csv", NEW_ROWS))
    page(state).upload(csv("v2.csv", WHOLE.rename(columns={"c": "C2"})))
    assert state.workspace.title == "v2.csv" and "Not kept: the test file 'test.csv'" in page(state).notes[0]
    page(state).ignore_and_retry(page(state).refusal.error.columns)
    dataset = state.workspace.dataset()
    assert (dataset.is_test.sum(), dataset.columns, page(state).refusal) == (6, ("a", "b"), None)


def test_the_old_label_is_left_out_until_it_is_asked_for(state):
    state.upload(csv("study.csv", WHOLE.assign(label=["x"] * 12 + ["y"] * 12)))
    state = page(state)
    state.set_roles(with_role(state.roles, ["status"], "label"))
    assert state.old_label == "label" and "label" not in state.workspace.dataset().columns
    state.set_roles(with_role(state.roles, ["label"], "feature"))
    assert state.old_label is None and "label" in state.workspace.dataset().columns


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


RAW = pd.DataFrame(
    {"body mass": STUDY.b, "2nd dose (mg)": STUDY.c, "IL-6": STUDY.a, "sex": ["f"] * 12 + ["m"] * 12}
)
RAW = RAW.assign(status=LABELS.status)


@pytest.mark.parametrize(
    "names",
    [RAW.columns, RAW.columns.str.upper(), ["body.mass", "X2nd.dose..mg.", "IL.6", "sex", "status"]],
    ids=["same", "capitals", "R"],
)
@pytest.mark.parametrize("after_a_wrong_file", [False, True])
def test_a_new_version_is_known_by_loose_names_among_all_recent_work(state, names, after_a_wrong_file):
    def work_on(mass, dose, il6, sex, status):
        groups = GroupSet.from_mapping({"pair": [mass, dose]}).with_prices({"pair": 3, il6: 1})
        return Analysis(label=sex, ignored=[status], groups=groups, log=[dose], panel=["pair", il6], seed=4)

    state.upload(csv("v1.csv", RAW))
    page(state).change_files(missing=("-1",))
    state.workspace.analysis = work_on(*RAW.columns)
    if after_a_wrong_file:
        page(state).upload(csv("wrong.csv", WHOLE))
        assert page(state).notes == ["Your work on 'v1.csv' is set aside under Recent."]
    page(state).upload(csv("v2.csv", RAW[2:].set_axis(names, axis=1)))
    assert (state.workspace.title, state.workspace.analysis) == ("v2.csv", work_on(*names))
    assert state.workspace.files.options == {"missing": ("-1",)}
    assert (
        "new version of 'v1.csv'" in page(state).notes[0] and len(page(state).notes) == 1 + after_a_wrong_file
    )


def test_a_guessed_label_stays_in_a_version_that_is_spelt_differently(state):
    state.upload(csv("v1.csv", RAW))
    page(state).upload(csv("v2.csv", RAW.rename(columns=str.upper).assign(CLASS=list("pqr") * 8)))
    assert state.workspace.dataset().label == "STATUS"
