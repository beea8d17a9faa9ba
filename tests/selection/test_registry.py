import json

import numpy as np
import pytest

from spsvm_core import Analysis, InputError, compare, load_model, run
from spsvm_core.cli.main import main
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.registry import METHODS
from spsvm_core.selection.rivals.ranking import Ranking, budget_method
from tests.support.samples import noise


def by_covariance(model, design, budgets):
    return [Ranking(Membership(design).largest(np.abs(design.X.T @ design.y)))] * len(budgets)


COVARIANCE = budget_method(
    by_covariance,
    name="covariance",
    title="Covariance filter",
    summary="Ranks each column by its covariance with the label.",
    sentence="Selection was by covariance {cite}.",
    references=("A reference for the covariance filter.",),
)


@pytest.fixture
def frame():
    table = noise(0, 40, 4)
    return table.assign(x2=table.x2 + 3 * (table.label == "b"))


def test_a_method_from_one_file_reaches_compare_the_command_the_model_file_and_the_report(
    frame, monkeypatch, tmp_path, capsys
):
    monkeypatch.setitem(METHODS, COVARIANCE.name, COVARIANCE)
    monkeypatch.chdir(tmp_path)
    frame.to_csv("table.csv", index=False)
    compared = compare(frame, Analysis(keep=1), methods=["covariance", "f-test"])
    assert compared.table.loc["covariance", "selected"] == ["x2"] and "Covariance filter" in repr(compared)

    flags = ["--method", "covariance", "--keep", "1", "--json"]
    assert main(["fit", "table.csv", *flags, "--model", "model.json", "--report", "report.html"]) == 0
    assert json.loads(capsys.readouterr().out)["cv_error"] == compared.table.loc["covariance", "error"]
    model = load_model("model.json")
    assert (model.record.method, model.feature_names_in_.tolist()) == ("covariance", ["x2"])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Selection was by covariance [1]." in report and COVARIANCE.references[0] in report


def test_compare_gives_what_the_command_prints(frame, tmp_path, capsys):
    frame.to_csv(tmp_path / "table.csv", index=False)
    main(["compare", str(tmp_path / "table.csv"), "--method", "nu-sp-svm", "--keep", "1", "--json"])
    printed, result = (
        json.loads(capsys.readouterr().out),
        compare(tmp_path / "table.csv", Analysis(keep=1), methods=["nu-sp-svm"]),
    )
    assert [row["error"] for row in printed["methods"]] == result.table.error.tolist()
    assert (printed["verdict"], printed["notes"]) == (result.verdict, result.notes)
    with pytest.raises(InputError, match="Did you mean 'f-test'"):
        compare(frame, methods=["ftest"])


@pytest.mark.parametrize(
    ("settings", "ignored"),
    [
        ({"keep": 3, "kernel": "rbf"}, "'kernel'"),
        ({"method": "f-test", "keep": 1, "norm": 1, "C": 2.0}, "'norm', 'C'"),
        ({"method": "l2-svm", "norm": 2, "C": 2.0}, None),
    ],
)
def test_a_setting_that_the_method_ignores_gets_a_note(frame, settings, ignored):
    notes = [note for note in run(frame, Analysis(folds=2, **settings)).notes if "takes no notice" in note]
    assert [ignored in note for note in notes] == [True] * bool(ignored)
