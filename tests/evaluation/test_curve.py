import numpy as np
import pytest
from sklearn import metrics

from spsvm_core.evaluation.curve import Curve, baseline_error, confusion_matrix, error_of


def test_errors_agree_with_scikit_learn():
    y, predicted = np.random.default_rng(0).choice(3, (2, 200), p=[0.7, 0.2, 0.1])
    confusion = confusion_matrix(y, predicted, 3)
    np.testing.assert_array_equal(confusion, metrics.confusion_matrix(y, predicted))
    assert error_of(confusion) == pytest.approx(1 - metrics.accuracy_score(y, predicted))
    assert error_of(confusion, "balanced") == pytest.approx(1 - metrics.balanced_accuracy_score(y, predicted))


def test_the_baseline_is_the_largest_class():
    y = np.repeat([0, 1], [90, 10])
    assert (baseline_error(y), baseline_error(y, "balanced")) == pytest.approx((0.1, 0.5))


def curve_of(mistakes_by_split):
    return Curve.of([[np.array([[50 - m, m], [0, 50]]) for m in split] for split in mistakes_by_split], 2)


def test_the_one_standard_error_rule_goes_towards_fewer_features():
    curve = curve_of([[30, 9, 6, 6], [30, 13, 14, 14]])
    assert curve.standard_error()[2] == pytest.approx(0.04)
    assert (curve.pick("min"), curve.pick("one-se")) == (2, 1)


def test_a_curve_reaches_only_as_far_as_its_slowest_split():
    assert [len(curve_of(splits)) for splits in ([[1, 2, 3], [1]], [[1], []])] == [1, 0]
