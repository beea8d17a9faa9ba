import numpy as np
import pytest
from sklearn import metrics

from spsvm_core.tasks.classification import BALANCED, ERROR, confusion_matrix
from spsvm_core.validation.curve import Curve
from spsvm_core.validation.scoring import Scored


def test_errors_agree_with_scikit_learn():
    y, predicted = np.random.default_rng(0).choice(3, (2, 200), p=[0.7, 0.2, 0.1])
    confusion = confusion_matrix(y, predicted, 3)
    np.testing.assert_array_equal(confusion, metrics.confusion_matrix(y, predicted))
    assert ERROR.of(confusion) == pytest.approx(1 - metrics.accuracy_score(y, predicted))
    assert BALANCED.of(confusion) == pytest.approx(1 - metrics.balanced_accuracy_score(y, predicted))


def test_the_baseline_is_the_largest_class():
    y = np.repeat([0, 1], [90, 10])
    assert (ERROR.baseline(y), BALANCED.baseline(y)) == pytest.approx((0.1, 0.5))


def curve_of(mistakes_by_split):
    return Curve(
        [
            [Scored(np.array([[50 - m, m], [0, 50]]), 9 - i) for i, m in enumerate(split)]
            for split in mistakes_by_split
        ]
    )


def test_the_one_standard_error_rule_goes_towards_fewer_features():
    curve = curve_of([[30, 9, 6, 6], [30, 13, 14, 14]])
    assert curve.standard_error()[2] == pytest.approx(0.04)
    assert (curve.pick("min"), curve.pick("one-se")) == (2, 1)


def test_a_tie_goes_to_the_earlier_step_or_to_the_one_that_selects_fewer():
    curve = curve_of([[3, 2, 2, 2, 5]])
    assert [curve.pick("min"), curve.pick("min", fewest=True), curve.pick("min", among=[4, 2, 1])] == [
        1,
        3,
        2,
    ]


def test_a_curve_reaches_only_as_far_as_its_slowest_split():
    assert [len(curve_of(splits)) for splits in ([[1, 2, 3], [1]], [[1], []])] == [1, 0]
