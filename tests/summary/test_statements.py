"""A sentence about a result says what happened, and no more."""

import runpy
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from spsvm_core import Analysis, read_table, run, save_script
from spsvm_core.analysis.tuning import edited
from spsvm_core.summary import verdict
from spsvm_core.summary.methods_paragraph import methods_text
from spsvm_core.summary.sections import summary_line

STUDY = Path(__file__).parents[1] / "files" / "samples" / "study.csv"
BASE = Analysis(folds=2, at_most=3)


def paragraph(result):
    return methods_text(result)[0]


@pytest.fixture(scope="module")
def tuned():
    return run(STUDY, BASE.replace(tune="quick", norm=2))


@pytest.fixture(scope="module")
def nested():
    return run(STUDY, BASE.replace(nested=True))


@pytest.mark.parametrize("change", [{"C": 3.21}, {"seed": 1}, {"scaling": "robust"}])
def test_a_change_after_tuning_is_not_called_the_searchs_choice(tuned, change):
    assert "Cross-validation chose" in paragraph(tuned) and "a charge for each" in paragraph(tuned)
    result = run(STUDY, edited(tuned.analysis, **change))
    assert "changed the analysis afterwards" in paragraph(result)
    assert "chose the" not in paragraph(result) and "a charge for each" not in paragraph(result)
    assert any("Tune again" in caution for caution in verdict.cautions(result.assessment))


def test_a_stored_analysis_whose_c_was_never_searched_is_found_out(tuned):
    assert "changed the analysis afterwards" in paragraph(run(STUDY, tuned.analysis.replace(C=3.21)))


def test_moving_the_slider_or_asking_for_checks_leaves_the_winner_the_winner(tuned):
    for change in ({"keep": 5}, {"nested": True}, {"score_threshold": 0.3}):
        assert "Cross-validation chose" in paragraph(run(STUDY, edited(tuned.analysis, **change)))


def test_a_method_picked_on_compare_is_owned_to_until_it_is_left():
    picked = edited(BASE, method="l1-svm", keep=2, picked_from=12)
    result = run(STUDY, picked)
    assert "after comparing 12" in paragraph(result)
    assert any("picked from 12" in caution for caution in verdict.cautions(result.assessment))
    assert "selected by 1-norm SVM at a budget of 2," in summary_line(result)
    assert edited(picked, keep=3).choice.picked_from == 12
    assert edited(picked, method="f-test").choice.picked_from == 0


def test_with_test_rows_the_nested_figure_is_given_too():
    frame = pd.read_csv(STUDY)
    table = read_table(frame[:44], test=frame[44:])
    result = run(table, BASE.replace(nested=True))
    assert f"The held-out error was {result.to_dict()['held_out_error']:.1%}" in paragraph(result)
    assert f"{result.nested_error:.1%}" in verdict.training_sentence(result.assessment)


def test_the_curves_error_is_quoted_as_the_curve_shows_it(nested):
    moved = replace(nested, analysis=nested.analysis.replace(score_threshold=1.5)).assessment
    assert moved.cross_validated.error().value != nested.cv_error
    assert f"the curve's {nested.cv_error:.1%}." in verdict.explanation(moved)


def test_the_script_prints_the_error_that_validate_says_to_report(nested, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(STUDY.parent)
    for result, words in [
        (nested, f"Report this: nested cross-validated error {nested.nested_error:.1%} (95%"),
        (run(STUDY, BASE), "Report this: cross-validated error"),
    ]:
        save_script(result, tmp_path / "script.py")
        runpy.run_path(str(tmp_path / "script.py"))
        assert words in capsys.readouterr().out
