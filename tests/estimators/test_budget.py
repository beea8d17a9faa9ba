import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

from spsvm_core import Analysis, BudgetClassifier, BudgetRegressor, InputError, load_model, run
from spsvm_core.files.model import model_bytes


@parametrize_with_checks([BudgetClassifier(2), BudgetRegressor(2)])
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
def test_it_is_the_model_of_a_refined_run(table, keep):
    X, y = table
    fitted = BudgetClassifier(keep).fit(X[X.columns[::-1]], y)
    result = run(X.assign(label=y), Analysis(refine=True, keep=keep))
    assert fitted.selected_ == result.selected == ["dose", "income", "town"]
    assert fitted.keep_ == 3
    scores = fitted.decision_function(X[X.columns[::-1]])
    assert scores == pytest.approx(load_model(model_bytes(result)).decision_function(X), abs=1e-6)
    assert fitted.predict_proba(X[X.columns[::-1]])[:, 1] == pytest.approx(1 / (1 + np.exp(-scores)))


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
