import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, ShuffleSplit, TimeSeriesSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

from spsvm_core import Analysis, BudgetClassifier, BudgetRegressor, InputError, load_model, run, save_model
from spsvm_core.analysis import fitting


@parametrize_with_checks([BudgetClassifier(2, cv=2), BudgetRegressor(2, cv=2)])
def test_it_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 5)), columns=["dose", "age", "noise", "more noise", "income"])
    frame["town"] = rng.choice(["north", "south", "east"], 400)
    is_case = frame["dose"] ** 2 + 2 * (frame["town"] == "east") + rng.logistic(size=400) / 2 > 1.5
    frame.loc[is_case & (rng.random(400) < 0.5), "income"] = np.nan
    return frame, np.where(is_case, "yes", "no")


@pytest.mark.parametrize("keep", [3, None])
def test_it_is_the_model_of_run(table, keep):
    X, y = table
    fitted = BudgetClassifier(keep).fit(X[X.columns[::-1]], y)
    result = run(X.assign(label=y), Analysis(keep=keep))
    assert fitted.selected_ == result.selected == ["dose", "income", "town"]
    assert (fitted.keep_, fitted.equation_) == (3, result.equation)
    assert fitted.predict_proba(X[X.columns[::-1]]) == pytest.approx(result.predict_proba(X))


@pytest.fixture(scope="module")
def rare():
    """About one row in ten is a case, by the first two of four columns."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 4))
    return X, (2 * X[:, 0] + X[:, 1] + rng.logistic(size=500) > 3.5).astype(int)


def test_probabilities_average_the_prevalence_and_importances_follow_the_effects(rare):
    X, y = rare
    fitted = BudgetClassifier(2).fit(X, y)
    assert fitted.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.015)
    straight = BudgetClassifier(2, effects="straight", class_weight=None, cv=2).fit(X, y)
    spreads = np.abs(LogisticRegression().fit(X[:, :2], y).coef_[0]) * X[:, :2].std(axis=0)
    assert straight.feature_importances_ == pytest.approx([*spreads / spreads.sum(), 0, 0], abs=0.02)


def test_weights_count_in_the_selection_and_in_the_probabilities(rare):
    X, y = rare
    weights = np.where(y, 4.5, 0.5)
    fitted = BudgetClassifier(2, class_weight=None).fit(X, y, sample_weight=weights)
    predicted = np.average(fitted.predict_proba(X)[:, 1], weights=weights)
    assert predicted == pytest.approx(np.average(y, weights=weights), abs=0.03)
    is_late = np.arange(500) >= 350
    amounts = np.where(is_late, X[:, 3], X[:, 2])
    assert BudgetRegressor(1).fit(X, amounts).selected_ == ["x2"]
    assert BudgetRegressor(1).fit(X, amounts, sample_weight=0.1 + is_late).selected_ == ["x3"]


def test_weights_by_class_move_the_decision_alone(rare):
    X, y = rare
    fitted = BudgetClassifier(2, class_weight={1: 4}).fit(X, y)
    assert (fitted.predict(X) == (fitted.predict_proba(X)[:, 1] > 1 / 5)).all()


@pytest.mark.parametrize("splitter", [TimeSeriesSplit(3), ShuffleSplit(3, random_state=0), GroupKFold(3)])
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_a_splitter_gives_the_folds(rare, splitter, monkeypatch):
    trained, encode = [], fitting.encode
    monkeypatch.setattr(fitting, "encode", lambda *given: trained.append(set(given[1])) or encode(*given))
    subjects = np.arange(500) // 5 if isinstance(splitter, GroupKFold) else None
    X, y = pd.DataFrame(rare[0]), rare[1]
    assert BudgetClassifier(2, cv=splitter).fit(X, y, subjects).selected_ == ["x0", "x1"]
    assert trained == [set(train) for train, _ in splitter.split(*rare, subjects)]


@pytest.mark.parametrize("names", [(10, 2), ("None", "case"), (True, False), ("10", "2"), ("Case", "case")])
def test_it_saves_as_a_model_file_with_the_classes_that_it_was_given(rare, names, tmp_path):
    X, y = pd.DataFrame(rare[0][:200], columns=list("abcd")), np.array(names)[rare[1][:200]]
    fitted = BudgetClassifier(2, cv=2).fit(X, y)
    save_model(fitted, tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert fitted.score(X, y) > 0.7
    assert (loaded.predict(X).astype(str) == fitted.predict(X).astype(str)).all()
    assert loaded.predict_proba(X) == pytest.approx(fitted.predict_proba(X))
    with pytest.raises(InputError, match="fitted"):
        save_model(BudgetClassifier(), tmp_path / "model.json")


def test_a_polars_frame_is_read_as_a_pandas_one(table):
    X, y = table
    frame = pl.from_pandas(X)
    fitted, result = (
        BudgetClassifier(3).fit(frame, pl.Series(y)),
        run(frame.with_columns(label=y), Analysis(keep=3)),
    )
    assert (
        fitted.selected_
        == result.selected
        == sorted(fitted.transform(frame).columns)
        == ["dose", "income", "town"]
    )
    assert fitted.predict_proba(frame) == pytest.approx(result.predict_proba(X))
    assert (result.predict(frame) == result.predict(X)).all()


def test_it_transforms_a_frame_to_its_raw_columns(table):
    X, y = table
    fitted = BudgetClassifier(1, groups={"a": ["dose", "town"], "b": ["town", 2]}, always_keep=["age"]).fit(
        X, y
    )
    assert fitted.selected_ == ["a"]
    pd.testing.assert_frame_equal(fitted.transform(X), X[["dose", "age", "town"]])
    assert fitted.get_feature_names_out().tolist() == ["dose", "age", "town"]


def test_straight_effects_are_linear_on_sparse_input(table):
    X, y = table[0].iloc[:, :4].to_numpy(), table[1]
    score = BudgetClassifier(2, effects="straight").fit(sparse.csr_array(X), y).decision_function
    assert score(3 * X) - score(2 * X) == pytest.approx(score(sparse.csr_array(X)) - score(0 * X))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"keep": 0}, "at least 1"), ({"effects": "wavy"}, "effects"), ({"always_keep": ["x"]}, "'x'")],
)
def test_a_bad_setting_is_named(table, settings, cause):
    with pytest.raises(InputError, match=cause):
        BudgetClassifier(**settings).fit(*table)
