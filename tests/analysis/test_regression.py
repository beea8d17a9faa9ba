"""A numeric label through the whole library."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_regressor
from sklearn.linear_model import BayesianRidge
from sklearn.preprocessing import scale

from spsvm_core import Analysis, BudgetRegressor, InputError, compare, load_example, load_model, run
from spsvm_core.analysis.setup import suited_to
from spsvm_core.cli.main import main
from spsvm_core.examples import EXAMPLES
from spsvm_core.files.model import model_bytes


def table(n=120, seed=0, signal=1.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n, 5)), columns=list("abcde"))
    frame["kind"] = random.choice(["x", "y", "z"], n)
    effect = 3 * frame.a + 2 * frame.b.abs() + 3 * (frame.kind == "y")
    return frame.assign(label=signal * effect + random.normal(size=n) - 5)


@pytest.fixture(scope="module")
def result():
    return run(table(), Analysis(keep=3))


def test_it_finds_the_features_and_the_curve(result):
    assert result.selected == ["a", "b", "kind"] and result.cv_error == pytest.approx(1, abs=0.2)
    assert result.weights.set_index("term").effect[["a", "b"]].tolist() == ["straight", "curved"]
    summary = result.to_dict()
    assert summary["cv_rmse"] == pytest.approx(result.cv_error) and summary["cv_r2"] > 0.85


def test_the_straight_model_is_scikit_learns_bayesian_ridge():
    X, y = table()[list("abcde")], table().label
    model = BudgetRegressor(keep=5, effects="straight").fit(X, y)
    assert model.predict(X) == pytest.approx(BayesianRidge().fit(scale(X), y).predict(scale(X)), abs=0.01)


@pytest.mark.parametrize("refine", [True, False])
def test_the_labels_units_change_nothing_but_the_units(refine):
    frame, analysis = table(), Analysis(refine=refine, keep=2)
    plain, moved = run(frame, analysis), run(frame.assign(label=1e9 + 50 * frame.label), analysis)
    assert moved.selected == plain.selected and moved.cv_error == pytest.approx(50 * plain.cv_error, rel=1e-3)


def test_the_estimator_is_the_same_model(result):
    X = table().drop(columns="label")
    model = BudgetRegressor(keep=3).fit(X, table().label)
    assert model.selected_ == result.selected and model.predict(X) == pytest.approx(result.predict(X))


def test_the_saved_models_intervals_cover_new_rows():
    fitted, new = run(table(500), Analysis(keep=3)), table(3000, seed=1)
    model = load_model(model_bytes(fitted))
    found = model.predict_table(new)
    assert is_regressor(model) and found.error == pytest.approx(fitted.cv_error, rel=0.1)
    assert 0.85 < new.label.between(found.frame.lower, found.frame.upper).mean() < 0.95
    assert found.contributions(0).sum() == pytest.approx(found.frame.prediction[0])


def test_a_logged_label_is_predicted_in_its_own_units(result):
    frame = table()
    logged = run(frame.assign(label=2**frame.label), Analysis(keep=3, log_label=True))
    ends = ["prediction", "lower", "upper"]
    assert np.allclose(logged.predict_table(frame)[ends], 2 ** result.predict_table(frame)[ends], rtol=1e-4)


def test_pure_noise_is_called_so():
    noise = run(table(signal=0), Analysis(nested=True, folds=3))
    assert noise.to_dict()["report"]["r2"]["value"] == pytest.approx(0, abs=0.1)
    assert any("better than guessing" in note and "predicting the mean" in note for note in noise.notes)


def test_the_checks_run_with_subjects_and_test_rows():
    frame = table().assign(subject=np.arange(120) // 2, split=["train"] * 90 + ["test"] * 30)
    checks = {"nested": True, "permutations": 4, "resamples": 3, "learning_curve": True, "folds": 2}
    found = run(frame, Analysis(keep=2, groups={"always_keep": ["a"]}, **checks)).to_dict()
    assert found["p_value"] == 0.2 and found["held_out_rmse"] < found["always_kept_rmse"]


def test_prices_and_a_panel_work():
    prices = dict.fromkeys("bcde", 1) | {"a": 10, "kind": 2}
    assert run(table(), Analysis(prices=prices, spend=3)).selected == ["b", "kind"]
    panel = run(table(), Analysis(panel=["a", "c"]))
    assert panel.selected == ["a", "c"] and 1.5 < panel.cv_error < 2.5


def test_the_channels_taps_are_found():
    found = run(load_example("channel"), Analysis(keep=5, folds=2))
    assert set(found.selected) == EXAMPLES["channel"].true_features


def test_the_rivals_are_those_for_a_number():
    board = compare(table(60)[["a", "c", "label"]], Analysis(keep=1, folds=2)).table
    rivals = {"lasso", "elastic-net", "svr-rfe", "f-test", "random-forest", "svr"}
    assert {name for name in board.index if not name.startswith("nu-sp")} == rivals
    assert all(selected == ["a"] for selected in board.selected.drop("svr")) and board.error.max() < 3


@pytest.mark.parametrize(
    "settings",
    [{"class_weight": "balanced"}, {"sensitivity": 0.9}, {"measure": "auc"}, {"method": "r-svm-plus"}],
)
def test_what_is_for_classes_is_refused_or_dropped_on_switching(settings, result):
    with pytest.raises(InputError, match=r"numeric label|label is a number"):
        run(table(), Analysis(**settings)).to_dict()
    assert suited_to(Analysis(**settings), result.table) == Analysis()


def test_the_command_writes_every_file_without_a_word_of_classes(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(60)[["a", "kind", "label"]].to_csv("t.csv", index=False)
    files = "--model m.json --report r.html --tables out --script s.py --project p.spsvm"
    assert not main(f"fit t.csv --nested --task regression {files}".split())
    assert not main(["predict", "m.json", "t.csv", "-o", "new.csv", "--explain", "1"])
    report = re.sub(r"<(script|style).*?</\1>|<[^>]+>", " ", (tmp_path / "r.html").read_text(), flags=re.S)
    said = capsys.readouterr().out
    assert "RMSE" in said and "RMSE" in report and not re.search(r"(?i)class|guessing", said + report)
    folds = pd.read_csv("out/out-of-fold.csv")
    assert not main(["fit", "p.spsvm", "--json"])
    assert json.loads(capsys.readouterr().out)["cv_rmse"] == pytest.approx((folds.residual**2).mean() ** 0.5)
