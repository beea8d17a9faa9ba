import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from spsvm_core import Analysis, InputError, NuSPSVC, NuSPSVCCV, Preprocessor, run
from spsvm_core.analysis.tuning import search_space
from tests.support.samples import near_copies

SMALL = {"Cs": [10], "C_prime_ratios": [1], "norms": [2], "cv": 3, "fill": True, "refit": True}


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(90, 6)), columns=list("abcdef"))
    return X, np.where(X.a + X.b + 0.4 * X.c + 0.5 * random.normal(size=90) > 0, "yes", "no")


@pytest.mark.filterwarnings("ignore:No features were selected")
def test_it_is_a_scikit_learn_estimator():
    check_estimator(NuSPSVCCV([1.0], Cs=[10], C_prime_ratios=[0.1], norms=[1], cv=2), on_skip=None)


def test_errors_are_those_of_a_pipeline_refitted_in_each_fold(data):
    X, y = data
    X = X * np.exp(2 * np.random.default_rng(1).normal(size=X.shape))  # so that the scaling rows matter
    folds = StratifiedKFold(3)
    search = NuSPSVCCV([1 / 3, 1], Cs=[3, 30], C_prime_ratios=[0.1], cv=folds, preprocessor=StandardScaler())
    results = pd.DataFrame(search.fit(X, y).cv_results_)
    for row in results.itertuples():
        model = make_pipeline(StandardScaler(), NuSPSVC(row.nu, C=row.C, C_prime=row.C_prime, norm=row.norm))
        assert row.error == pytest.approx(np.mean(cross_val_predict(model, X, y, cv=folds) != y))
    assert search.cv_error_ == results.error.min()
    winner = make_pipeline(StandardScaler(), NuSPSVC(**search.best_params_)).fit(X, y)
    np.testing.assert_allclose(search.decision_function(X), winner.decision_function(X))


def test_it_agrees_with_the_dashboards_search(data):
    X, y = data
    result = run(X.assign(label=y), Analysis(tune="quick", norm=2, folds=3, rule="min", refine=False))
    tried = search_space(result.exploration.setup, result.analysis).models
    settings = SMALL | {"Cs": [model.C for model in tried], "C_prime_ratios": [tried[0].C_prime / tried[0].C]}
    search = NuSPSVCCV(preprocessor=Preprocessor(), **settings).fit(X, y)
    assert (search.nu_, search.C_, search.cv_error_) == (result.nu, result.analysis.model.C, result.cv_error)
    assert search.selected_groups_ == result.selected


def test_the_rules_lean_towards_fewer_features(data):
    lowest = NuSPSVCCV(**SMALL).fit(*data)
    simplest = NuSPSVCCV(rule="one-se", **SMALL).fit(*data)
    capped = NuSPSVCCV(at_most=1, **SMALL).fit(*data)
    assert capped.get_support().sum() == 1 < simplest.get_support().sum() <= lowest.get_support().sum()
    assert list(simplest.get_feature_names_out()[:2]) == ["a", "b"]


def test_groups_name_the_tables_columns_when_levels_differ_between_folds(data):
    X, y = data
    colour = np.where(y == "yes", "red", "blue").astype(object)
    colour[:3] = "rare"
    X = X.assign(colour=colour)
    search = NuSPSVCCV(
        preprocessor=Preprocessor(), groups={"pair": ["d", "e"]}, always_keep=["f"], at_most=1, **SMALL
    ).fit(X, y)
    assert search.selected_groups_ == ["colour"]
    assert set(search.get_feature_names_out()) == {"f", "colour=red", "colour=blue", "colour=rare"}
    assert search.score(X, y) > 0.95


def test_subjects_stay_together():
    frame = near_copies(0, 20, 60)
    X, y = frame.filter(like="x"), frame.label
    search = NuSPSVCCV([0.5], **SMALL)
    assert search.fit(X, y).cv_error_ < 0.1 < 0.25 < search.fit(X, y, subjects=frame.subject).cv_error_
    with pytest.raises(InputError, match="both sides"):
        search.set_params(cv=KFold(3, shuffle=True, random_state=0).split(X)).fit(X, y, frame.subject)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"rule": "best"}, "rule"),
        ({"Cs": []}, "empty"),
        ({"norms": [3]}, "norms"),
        ({"nus": [2]}, "nus"),
        ({"nus": [1], "at_most": 2}, "at_most"),
        ({"cv": 1}, "at least 2"),
        ({"preprocessor": Preprocessor(), "always_keep": ["z"]}, "'z'"),
    ],
)
def test_bad_settings_are_named(data, settings, words):
    with pytest.raises(InputError, match=words):
        NuSPSVCCV(**settings).fit(*data)
