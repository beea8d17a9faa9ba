import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression

from spsvm_core import Analysis, Preprocessor, run
from spsvm_core.analysis.effects import COULD_BE_CHANCE, Sample, effects_table
from spsvm_core.analysis.raw_model import RawModel
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.tasks.classification import Classification
from spsvm_core.tasks.predictions.rule import PredictionRule
from spsvm_core.tasks.regression import Regression
from tests.support.samples import bent

TRUE = {"per unit": 0.08, "west vs north": 0.9, "east vs north": 0.0}


def cohort(n, seed, copies=1):
    """Simulated. Copies of a row share its subject's label."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"age": rng.normal(60, 9, n), "site": np.resize(["north", "east", "north", "west"], n)})
    score = (0.08 * (X.age - 60) + 0.9 * (X.site == "west")).to_numpy()
    labels = {"classes": (rng.random(n) < expit(score)).astype(int), "number": score + rng.normal(size=n)}
    units = np.arange(n).repeat(copies)
    return X.iloc[units], {name: y[units] for name, y in labels.items()}, units


def changes_in_score(X, y, units=None):
    """The table for an unshrunk fit, by change."""
    is_number = y.dtype.kind == "f"
    preprocessor = Preprocessor().fit(X)
    encoded = preprocessor.transform(X)
    fit = (LinearRegression() if is_number else LogisticRegression(C=1e4)).fit(encoded, y)
    model = FittedModel(np.arange(4), np.atleast_2d(fit.coef_), np.atleast_1d(fit.intercept_))
    sample = Sample(Regression() if is_number else Classification(), encoded, y, units, ())
    table = effects_table(RawModel(model, preprocessor.encoding_), PredictionRule(), sample, {"age", "site"})
    return table.set_index("change")


def test_an_interval_is_the_textbook_one():
    X, labels, _ = cohort(2000, 0)
    terms = np.column_stack([np.ones(2000), X.age, X.site == "east", X.site == "west"])
    fit = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky").fit(
        terms, labels["classes"]
    )
    p = fit.predict_proba(terms)[:, 1]
    errors = np.sqrt(np.diag(np.linalg.inv(terms.T * (p * (1 - p)) @ terms)))
    expected = np.array(stats.norm.interval(0.95, fit.coef_[0], errors)).T[1:]
    found = changes_in_score(X, labels["classes"]).loc[["per unit", "east vs north", "west vs north"]]
    assert (np.abs(found[["low", "high"]] - expected).to_numpy() < 0.1 * errors[1:, None]).all()


@pytest.mark.parametrize(("label", "copies"), [("classes", 1), ("number", 1), ("classes", 4)])
def test_intervals_hold_the_true_effects(label, copies):
    covered = []
    for seed in range(60):
        X, labels, units = cohort(120, seed, copies)
        table = changes_in_score(X, labels[label], units)
        covered += [table.low[change] <= true <= table.high[change] for change, true in TRUE.items()]
    assert 0.92 <= np.mean(covered) < 0.995


def test_intervals_hold_the_average_effects_of_a_pair():
    covered = []
    for rng in map(np.random.default_rng, range(30)):
        x, z = rng.normal(size=(2, 200))
        y = x + z + 2 * np.tanh(2 * x) * np.tanh(2 * z) + rng.normal(size=200)
        table = run(pd.DataFrame({"x": x, "z": z, "label": y}), Analysis(keep=2, folds=2)).effects
        for row in table.itertuples():
            end, middle = map(float, row.change.replace("−", "-").split()[:3:2])
            partner = np.tanh(2 * (z if row.feature == "x" else x)).mean()
            true = end - middle + 2 * partner * (np.tanh(2 * end) - np.tanh(2 * middle))
            covered.append(row.low <= true <= row.high)
    assert len(covered) == 120 and np.mean(covered) >= 0.88


def test_odds_ratios_are_the_models_own_and_only_clear_and_kept_features_have_intervals():
    X, labels, _ = cohort(500, 1)
    frame = X.assign(status=labels["classes"], noise=np.random.default_rng(5).normal(size=500))
    result = run(frame, Analysis(label="status", always_keep=["site"], keep=2, folds=3, effects="straight"))
    table = result.effects.set_index(["feature", "change"])
    rows = pd.DataFrame({"age": [60, 61, 60], "site": ["north", "north", "west"], "noise": 0.0})
    odds = np.exp(result.predict_table(rows).score)
    assert table["odds ratio"]["age", "per unit"] == pytest.approx(odds[1] / odds[0])
    assert table["odds ratio"]["site", "west vs north"] == pytest.approx(odds[2] / odds[0])
    assert table["odds ratio"]["site", "north (reference)"] == 1
    assert set(table.dropna().index.get_level_values(0)) == {"age", "site"}
    assert table.note["noise", "per unit"] == COULD_BE_CHANCE


@pytest.mark.parametrize("label", ["amount", "kind"])
def test_a_curved_or_paired_feature_is_compared_with_its_median(label):
    frame = bent(500, 0)[["year", "marker", "dose", "site", label]]
    table = run(frame, Analysis(label=label, keep=4, folds=2, log=("marker",))).effects
    year = table[table.feature == "year"]
    assert year.change.str.endswith("(the median)").all() and year.low.notna().all()
    assert "depends on" in table[table.feature == "dose"].note.iloc[0]
    if label == "amount":  # twice the distance from 2000, in deviations
        assert (year.low < 2 * 1.28 + 0.3).all() and (year.high > 2 * 1.28 - 0.3).all()
    else:
        assert set(table["class"]) == {"mid vs low", "top vs low"}
