from pages.parts.workspace.looks import Looks
from pages.parts.workspace.saved import SavedAnalyses
from pages.parts.workspace.state import Workspace
from spsvm_core import Analysis
from spsvm_core.tables import Table
from tests.support.samples import noise


def test_looks_are_remembered_after_a_restart_and_by_earlier_work(tmp_path):
    table, store = Table.from_frame(noise(0, 20, 2)), SavedAnalyses(tmp_path)
    workspace = Workspace(table, Analysis(keep=1), store=store)
    Looks.of(workspace).add(["first"])
    workspace.remember()
    workspace.update(keep=2)
    Looks.of(workspace).add(["second"])
    workspace.open(workspace.recent[0])
    for later in (workspace, Workspace(table, store=store)):
        assert set(Looks.of(later).models) == {"first", "second"}
    assert not Looks.of(Workspace(Table.from_frame(noise(1, 20, 2)), store=store)).models


def with_test_rows(site):
    frame = noise(0, 60, 3).assign(part=["train"] * 40 + ["test"] * 20)
    tab = site.open("/data").upload("study.csv", frame)
    tab.workspace.update(label="label", split="part", folds=2, keep=1)
    return tab


def test_test_rows_are_hidden_for_each_model_until_asked_for_and_models_are_counted_once(site):
    tab = with_test_rows(site).go_to("Validate")

    def is_hidden(**settings):
        tab.workspace.update(**settings)
        return bool(tab.run().controls("Score the 20 test rows"))

    before = tab.text
    assert tab.click("Score the 20 test rows").text != before and not is_hidden(resamples=2)
    assert is_hidden(keep=2) and tab.click("Score the 20 test rows") and not is_hidden(keep=1)
    assert len(Looks.of(tab.workspace).models) == 2


def test_export_spends_no_test_row_unasked(site):
    def columns():
        return " ".join(tab.app.dataframe[0].value.columns)

    tab = with_test_rows(site).go_to("Export")
    hidden = tab.download("Download the report")
    assert len(tab.open("Tables").choose("Out-of-fold predictions").app.dataframe[0].value) == 40
    assert tab.choose("Every budget") and "held-out" not in columns()
    assert not Looks.of(tab.workspace).models

    assert tab.click("Score the 20 test rows") and "held-out" not in columns()
    assert len(Looks.of(tab.workspace).models) == 1
    assert tab.click("Score every budget") and "held-out" in columns()
    assert len(Looks.of(tab.workspace).models) == 3
    assert (
        b"3 models" in tab.open("Report and model").download("Download the report")
        and b"3 models" not in hidden
    )
