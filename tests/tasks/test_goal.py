import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from spsvm_core.tasks.classification import AUC_SHORTFALL, ClassEvaluation, Classification
from spsvm_core.tasks.goal import Goal, sensitivity_threshold

FIVE_TO_ONE = Classification(("good", "bad"), goal=Goal(miss_costs=(("bad", 5.0),)))


def test_costs_of_five_to_one_cut_the_probability_at_a_sixth():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-1, 2, 20_000)
    y = (rng.random(20_000) < expit(log_odds)).astype(int)
    (threshold,) = FIVE_TO_ONE.threshold(y, 4 * log_odds[:, None] + 1)
    assert expit((threshold - 1) / 4) == pytest.approx(1 / 6, abs=0.01)


def test_the_cost_its_baseline_and_its_interval():
    y, scores = np.repeat([0, 1], [80, 20]), np.repeat([-1.0, 1, -1, 1], [70, 10, 4, 16])[:, None]
    cost = FIVE_TO_ONE.measure("error")
    assert cost.of(FIVE_TO_ONE.tally(y, scores)) == pytest.approx((10 + 5 * 4) / 100)
    assert cost.baseline(y) == pytest.approx(0.8)
    value, low, high = ClassEvaluation(y, scores[None]).error(cost)
    assert 0.15 < low < value < high < 0.55


def test_new_cases_are_found_as_often_as_was_asked():
    rng, y = np.random.default_rng(0), np.ones(39, int)
    found = [
        (rng.normal(size=200) > sensitivity_threshold(y, rng.normal(size=(39, 1)), 0.9)).mean()
        for _ in range(300)
    ]
    assert np.mean(found) == pytest.approx(0.9, abs=0.01)


def test_the_ranking_tally_gives_the_auc():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=90)
    scores = (y + rng.normal(size=90)).round(1)[:, None]
    assert 1 - AUC_SHORTFALL.of(FIVE_TO_ONE.ranking(y, scores)) == pytest.approx(roc_auc_score(y, scores))


def test_predictive_values_are_restated_by_bayes_rule():
    y, scores = np.repeat([0, 1], [50, 50]), np.repeat([-1.0, 1, -1, 1], [45, 5, 10, 40])[None, :, None]
    found = ClassEvaluation(y, scores)
    assert found.predictive_value(1, 0.01).value == pytest.approx(0.008 / (0.008 + 0.099))
    assert found.predictive_value(0, 0.01).value == pytest.approx(0.891 / (0.891 + 0.002))
    assert found.predictive_value(1, 0.5) == pytest.approx(found.precision(1))
