import numpy as np
import pytest
from scipy import stats

from spsvm_core.selection.model import DesignMatrix
from spsvm_core.tasks.regression import NumericEvaluation
from spsvm_core.validation import paired
from spsvm_core.validation.length import EvidenceRule


def test_the_length_is_settled_three_steps_after_the_last_feature_that_pays():
    evidence, counts = -np.cumsum([20, 1, 9, 2, 2, 2, 50]), np.arange(1, 8)
    rule = EvidenceRule(charge=3)
    assert (rule.pick(evidence, counts), rule.reach(evidence, counts)) == (2, 6)
    assert rule.reach(evidence[:5], counts[:5]) is None


def test_with_prices_a_dear_feature_is_waited_for_and_the_cheapest_good_list_wins():
    evidence, counts = [-1, -1, -2, -2, -2, -39, -40], [1, 2, 3, 4, 5, 4, 2]
    assert EvidenceRule(charge=3, is_priced=True).pick(evidence, counts) == 5


def test_a_feature_is_charged_less_where_many_columns_are_real():
    X, y = np.random.default_rng(0).normal(size=(60, 1000)), np.arange(60) % 2
    groups = {str(column): [column] for column in range(1000)}
    sparse = EvidenceRule.of(DesignMatrix(X, y, groups))
    dense = EvidenceRule.of(DesignMatrix(X + np.outer(y, 2.0 * (np.arange(1000) < 100)), y, groups))
    assert (sparse.log_odds, dense.log_odds) == pytest.approx((np.log(1000), np.log(10)), abs=0.2)
    assert dense.charge < sparse.charge / 2


def test_with_few_units_the_jackknife_is_the_paired_t_test_on_their_means():
    random, subjects = np.random.default_rng(0), np.arange(12).repeat(5)
    y, scores = random.normal(size=60), random.normal(size=(2, 1, 12, 1)).repeat(5, axis=2)
    first, second = (NumericEvaluation(y, own, subjects) for own in scores)
    means = [rows.row_losses.reshape(12, 5).mean(axis=1) for rows in (first, second)]
    expected = stats.ttest_rel(*means, alternative="less").pvalue
    assert paired.confidence(first, second) == pytest.approx(1 - expected)


def test_the_interval_holds_the_error_of_a_skewed_label():
    misses = np.random.default_rng(0).lognormal(size=(200, 150)) - np.exp(0.5)
    intervals = [NumericEvaluation(y, np.zeros((1, 150, 1)), widening=1.6).error() for y in misses]
    truth = stats.lognorm(1).std()
    assert np.mean([interval.low < truth < interval.high for interval in intervals]) >= 0.9


def test_it_is_settled_after_two_where_they_gain_next_to_nothing():
    assert EvidenceRule(charge=3).reach(-np.cumsum([20, 1, 1, 1]), np.arange(1, 5)) == 3
