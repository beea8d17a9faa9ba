import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter

from spsvm_core import Analysis, InputError, run
from spsvm_core.analysis.comparison import Comparison, Pin, common_analysis, plan_comparison, titles
from spsvm_core.analysis.leaderboard import Leaderboard, Pinned
from spsvm_core.analysis.setup import set_up
from spsvm_core.runtime.plan import execute
from spsvm_core.selection import nu_sp
from spsvm_core.selection.registry import METHODS
from spsvm_core.summary import comparison as words
from spsvm_core.summary.charts import comparison as charts
from spsvm_core.summary.comparison import differing_settings, pin_verdict
from spsvm_core.tables import Table, make_dataset
from spsvm_core.tasks.classification import ERROR
from spsvm_core.validation.folds import make_splits
from spsvm_core.validation.scoring import Scored
from spsvm_core.validation.significance import differences


def table_of(X, y):
    frame = pd.DataFrame(X, columns=[f"x{i:03}" for i in range(X.shape[1])])
    return Table.from_frame(frame.assign(label=np.array(list("abc"))[y]))


def suppressed(n_classes=2):
    """x000 tells the class only once x001 is taken from it, which a filter cannot see."""
    rng = np.random.default_rng(0)
    y, X = np.arange(150) % n_classes, rng.normal(size=(150, 6))
    X[:, 0] = X[:, 1] + y + 0.15 * X[:, 0]
    X[:, 2] += 0.7 * y
    return table_of(X, y)


def planned(table, comparison, analysis=None, known=None):
    analysis = analysis or Analysis()
    dataset = make_dataset(table, analysis.roles)
    return plan_comparison(
        dataset, set_up(dataset, common_analysis(analysis)), comparison, analysis.seed, known
    )


def compared(table, *methods, analysis=None, **settings):
    comparison = Comparison(methods or None, **settings)
    return Leaderboard(execute(planned(table, comparison, analysis)), analysis or Analysis(), comparison)


@pytest.fixture(scope="module")
def everyone():
    return compared(suppressed(), keep=2)


def test_every_method_runs_and_gives_the_figures_of_fit(everyone):
    rows = {row.name: row for row in everyone.rows}
    assert rows.keys() == titles(everyone.fits.setup.task).keys()
    named = {
        "nu-sp-svm-1": {"norm": 1, "refine": False},
        "f-test": {"method": "f-test"},
        "nu-sp-svm-refined": {},
    }
    for name, settings in named.items():
        alone = run(suppressed(), Analysis(keep=2, **settings))
        assert (rows[name].error, rows[name].selected) == (alone.cv_error, alone.selected)
        assert rows[name].picked == "fixed"
    assert sum(everyone.scores) == len(rows) * (len(rows) - 1) / 2


def test_a_method_over_the_budget_is_marked_and_cannot_win():
    leaderboard = compared(suppressed(), "l2-svm", "f-test", "nu-sp-svm-2", keep=1)
    last = leaderboard.rows[-1]
    assert (last.name, last.over_budget, last.picked) == ("l2-svm", True, "same-folds")
    assert last.error < leaderboard.rows[0].error
    assert "2-norm SVM" not in " ".join(words.verdict(leaderboard))
    assert words.table(leaderboard)["Error"][-1].endswith("*")


def test_the_verdict_names_the_winner_whichever_it_is():
    assert (
        words.verdict(compared(suppressed(), "nu-sp-svm-1", "f-test", keep=2))[0]
        == "ν-SP-SVM (1-norm) wins here."
    )
    blunt = Analysis(norm=2, C=0.001, C_prime=0.0)
    beaten = compared(suppressed(), "nu-sp-svm-2", "svm-rfe", keep=2, analysis=blunt)
    assert words.verdict(beaten)[0] == "SVM-RFE beats ν-SP-SVM here."
    assert any("your C and C′" in note for note in words.remarks(beaten))


def test_nesting_takes_the_flattery_out_of_noise():
    errors = []
    for seed in range(6):
        noise = table_of(np.random.default_rng(seed).normal(size=(40, 20)), np.arange(40) % 2)
        nested = compared(noise, "f-test", nested=True)
        assert words.picking_note(nested) is None
        errors.append([nested.rows[0].run.folds.error().min(), nested.rows[0].error])
    flattered, honest = np.mean(errors, axis=0)
    assert flattered < honest - 0.05
    assert honest == pytest.approx(0.5, abs=0.08)


def test_methods_that_cannot_run_are_skipped_with_the_reason(monkeypatch):
    def refuse(*_):
        raise InputError("Too long.")

    monkeypatch.setattr(nu_sp, "MAX_LP_MARGINS", 200)
    monkeypatch.setitem(METHODS, "dr-svm", replace(METHODS["dr-svm"], path=refuse))
    leaderboard = compared(suppressed(3), "l1-svm", "dr-svm", "f-test")
    assert [row.name for row in leaderboard.rows] == ["f-test"]
    assert leaderboard.fits.skipped["dr-svm"] == "Too long."
    assert "at most 100 rows" in leaderboard.fits.skipped["l1-svm"]
    assert not leaderboard.fits.waiting


def test_partial_results_hold_the_finished_methods_and_are_not_fitted_again():
    comparison = Comparison(("svm-rfe", "f-test"))
    plan = planned(suppressed(), comparison)
    race = plan.combine([list(task()) if i < 8 else [] for i, task in enumerate(plan.tasks)])
    assert ([r.contender.name for r in race.runs], race.waiting) == (["svm-rfe"], ["f-test"])
    rest = planned(suppressed(), comparison, known=race.finished)
    assert len(rest.tasks) == len(plan.tasks) - 8
    assert len(execute(rest).runs) == 2 and rest.key == plan.key


def test_repeats_lend_mcnemars_test_no_evidence():
    y = np.arange(40) % 2
    splits = make_splits(y, "ab", folds=4, seed=0, repeats=3)
    fits = [[Scored(np.eye(2), rows=split.test < wrong) for split in splits] for wrong in (0, 4)]
    assert differences(fits, splits, "mcnemar", ERROR, repeats=3)[0][1] == pytest.approx((-0.1, 1 / 8))


def test_two_pins_are_told_apart_and_tested():
    def pinned(**settings):
        analysis = Analysis(norm=1, **settings)
        return Pinned(Pin.of(analysis), run(suppressed(), analysis).exploration)

    one, two = pinned(keep=1), pinned(keep=2)
    assert differing_settings(one, two) == ["budget 1 against 2"]
    assert pin_verdict(one, two, Comparison())[0] == "B wins."
    assert pin_verdict(one, one, Comparison())[0] == "A and B are level."


def test_the_settings_survive_json_and_refuse_an_unknown_method():
    settings = Comparison(("f-test",), 3, True, "mcnemar", (None, Pin.of(Analysis(keep=2, norm=1))))
    adapter = TypeAdapter(Comparison)
    assert adapter.validate_json(adapter.dump_json(settings)) == settings
    with pytest.raises(InputError, match="Did you mean 'f-test'"):
        Comparison(("ftest",))


def test_the_charts_show_the_standings_and_keep_names_as_text(everyone):
    trace = next(t for t in charts.error_figure(everyone)["data"] if t["name"] == "F-test filter")
    row = next(row for row in everyone.rows if row.name == "f-test")
    marked = int(np.argmax(trace["marker"]["size"]))
    assert (trace["x"][marked], trace["y"][marked]) == (2, row.error)
    pair = [replace(row, selected=["<a href=x>", "b"]), replace(row, selected=["b", "c"])]
    assert charts.overlap_figure(pair)["data"][0]["z"] == [[1, 1 / 3], [1 / 3, 1]]
    assert "<a" not in json.dumps(charts.selection_figure(pair))
    assert "wins" in charts.significance_figure(everyone)["data"][1]["text"][: len(everyone.rows)]
