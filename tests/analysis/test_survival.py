import json

import numpy as np
import pandas as pd
import pytest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored

from spsvm_core import (
    Analysis,
    BudgetSurvival,
    InputError,
    compare,
    load_model,
    run,
    save_model,
    save_script,
    save_tables,
)
from spsvm_core.cli.main import main
from spsvm_core.summary.charts.comparison import error_figure
from spsvm_core.summary.comparison import table
from spsvm_core.summary.sections import summarise
from tests.support.samples import survival_sample


def cohort(*shape, **options):
    X, y = survival_sample(*shape, **options)
    return pd.DataFrame(X).add_prefix("x").assign(
        time=y["time"], status=np.where(y["event"], "Dead", "Alive")
    ), y


def said(result):
    return " ".join(
        getattr(block, "text", "")
        for section in summarise(result, detail="brief")
        for block in section.blocks
    )


@pytest.fixture(scope="module")
def result():
    return run(cohort(800, 4)[0], Analysis(horizon=2, folds=3))


def test_the_list_the_c_index_and_the_risks_are_true_of_new_rows(result):
    fresh, y = cohort(3000, 4, seed=1)
    predicted, (_, low, high) = result.predict_table(fresh), result.assessment.figures["c_index"]
    assert result.selected == ["x0", "x1"]
    assert low < concordance_index_censored(y["event"], y["time"], predicted.score)[0] < high
    assert (
        np.abs(predicted.probability - (1 - np.exp(-2 / 3 * np.exp(fresh.x0 - fresh.x1 / 2)))).mean() < 0.03
    )
    assert "not proportional" not in said(result)


def test_a_saved_model_gives_the_risk_by_any_horizon(result, tmp_path):
    save_model(result, tmp_path / "model.json")
    model, fresh = load_model(tmp_path / "model.json"), cohort(200, 4, seed=2)[0]
    usual, later = model.predict_table(fresh), model.predict_table(fresh, horizon=6)
    assert usual.frame.probability.tolist() == pytest.approx(result.predict_table(fresh).probability.tolist())
    assert np.abs(later.frame.probability - (1 - np.exp(-2 * np.exp(fresh.x0 - fresh.x1 / 2)))).mean() < 0.04
    assert usual.figures["c_index"].value > 0.7
    with pytest.raises(InputError, match="at most the longest 'time'"):
        model.predict_table(fresh, horizon=1825)


def test_the_command_takes_the_event_and_the_horizon(tmp_path, capsys):
    table, model = tmp_path / "cohort.csv", str(tmp_path / "model.json")
    cohort(90, 3, decimals=0)[0].rename(columns={"time": "p", "status": "q"}).to_csv(table, index=False)
    flags = ["--label", "p", "--event", "q", "--horizon", "3", "--always-keep", "x1", "--json"]
    assert main(["fit", str(table), *flags, "--model", model]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["cv_c_index"] == pytest.approx(1 - printed["cv_error"]) and printed["cv_c_index"] > 0.65
    assert printed["horizon"] == 3 and printed["added_value"]["c_index"]["low"] > 0
    assert main(["predict", model, str(table), "--horizon", "1"]) == 0
    assert "by time 1 " in capsys.readouterr().err


def test_test_rows_are_judged_and_every_table_is_written(tmp_path):
    frame = cohort(120, 3)[0].assign(split=["train", "train", "test"] * 40)
    result = run(frame, Analysis(keep=2, folds=2))
    save_tables(result, tmp_path)
    assert result.assessment.basis == "held-out" and "status" in pd.read_csv(tmp_path / "data.csv")
    assert pd.read_csv(tmp_path / "out-of-fold.csv").probability.between(0, 1).sum() == 120
    frame.loc[frame.split == "test", "status"] = "Alive"
    assert run(frame, Analysis(keep=2, folds=2)).assessment.basis == "planned"


def test_the_script_names_both_columns(result, tmp_path):
    save_script(result, tmp_path / "script.py")
    script = (tmp_path / "script.py").read_text(encoding="utf-8")
    assert 'label="time"' in script and 'event="status"' in script


def test_noise_has_a_c_index_of_a_half():
    frame = cohort(150, 12)[0].drop(columns=["x0", "x1"])
    assessment = run(frame, Analysis(folds=3)).assessment
    assert assessment.figures["c_index"].low < 0.5 < assessment.figures["c_index"].high
    assert not assessment.beats_guessing


def test_an_effect_that_fades_is_remarked_on():
    frame = cohort(400, 3)[0]
    later = np.random.default_rng(0).exponential(3, len(frame))
    frame["time"] = np.where(frame.time < 1, frame.time, 1 + later)
    assert "The effect of 'x0' fades with time" in said(run(frame, Analysis(keep=1, folds=2)))


def test_a_few_events_are_fitted_and_too_few_are_refused():
    frame = cohort(60, 3)[0]
    few = frame.assign(status=np.where(frame.index < 5, "Dead", "Alive"))
    assert "only 5 events" in " ".join(run(few, Analysis(nested=True)).notes)
    with pytest.raises(InputError, match="too few events for these folds: 3"):
        run(few[2:])


def test_the_usual_rivals_are_compared_by_their_c_index():
    board = compare(cohort(100, 4)[0], Analysis(folds=2, keep=2), methods=["lasso-cox", "f-test"])
    assert len(board.table) == 2 and (board.table.error < 0.35).all()
    for cell in table(board)["C-index"]:
        value, spread = map(float, cell.split(" ± "))
        assert value > 0.65 and spread < 0.1
    assert all(min(trace["y"]) > 0.6 for trace in error_figure(board)["data"])


def test_the_estimator_agrees_with_a_plain_cox_model_on_tied_times():
    X, y = survival_sample(600, 2, decimals=0)
    model = BudgetSurvival(keep=2, effects="straight").fit(X, y)
    referee = CoxPHSurvivalAnalysis().fit(X, y)
    slopes = model.predict(np.eye(2)) - model.predict(np.zeros((1, 2)))
    assert slopes == pytest.approx(referee.coef_, rel=0.05)
    assert model.score(X, y) == pytest.approx(referee.score(X, y), abs=1e-3)
    risks = [1 - curve(3) for curve in referee.predict_survival_function(X[:20])]
    assert model.predict_risk(X[:20], horizon=3) == pytest.approx(risks, abs=0.02)


@pytest.mark.parametrize("order", [("time", "event"), ("event", "time")])
def test_the_estimator_takes_two_columns_in_either_order(order):
    X, y = survival_sample(60, 3)
    expected = BudgetSurvival(keep=1).fit(X, y).predict(X)
    columns = pd.DataFrame(y)[list(order)]
    for given in (columns, columns.to_numpy(float)):
        assert BudgetSurvival(keep=1).fit(X, given).predict(X) == pytest.approx(expected)
    with pytest.raises(InputError, match="negative"):
        BudgetSurvival().fit(X, columns.assign(time=-columns.time))
