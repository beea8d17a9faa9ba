import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from spsvm_core.tasks.classification import BALANCED, ClassEvaluation, auc_interval
from spsvm_core.tasks.evaluation import wilson
from spsvm_core.validation.folds import make_splits


def shifted(seed, n=80, threshold=0.0):
    y = (np.arange(n) % 4 == 0).astype(int)
    scores = np.random.default_rng(seed).normal(size=n) + 2 * y - 1
    return ClassEvaluation(y, scores[None, :, None], threshold=threshold)


@pytest.mark.parametrize("wrong", [0, 3, 20, 40])
def test_wilson_agrees_with_scipy(wrong):
    assert wilson(wrong / 40, 40)[1:] == pytest.approx(binomtest(wrong, 40).proportion_ci(method="wilson"))


@pytest.mark.parametrize("threshold", [0.0, -0.7])
def test_figures_agree_with_scikit_learn(threshold):
    found = shifted(0, threshold=threshold)
    y, scores = found.y, found.scores.ravel()
    called = scores > threshold
    assert {name: estimate.value for name, estimate in found.figures().items()} == pytest.approx(
        {
            "error": metrics.zero_one_loss(y, called),
            "balanced_error": 1 - metrics.balanced_accuracy_score(y, called),
            "auc": metrics.roc_auc_score(y, scores),
            "sensitivity": metrics.recall_score(y, called),
            "specificity": metrics.recall_score(y, called, pos_label=0),
            "precision": metrics.precision_score(y, called),
            "npv": metrics.precision_score(y, called, pos_label=0),
        }
    )


def test_intervals_cover_the_truth_about_95_times_in_100():
    samples = [shifted(seed) for seed in range(300)]
    # For unit normals at ±1, these are Φ(−1) and Φ(√2).
    for truth, estimates in (
        (0.1587, [sample.error(BALANCED) for sample in samples]),
        (0.9214, [sample.auc() for sample in samples]),
    ):
        assert 0.92 <= np.mean([low <= truth <= high for _, low, high in estimates]) <= 0.995


def test_a_perfect_ranking_of_few_rows_is_still_uncertain():
    assert 0.6 < auc_interval(1.0, 10, 10).low < auc_interval(1.0, 100, 100).low < 1
    assert auc_interval(0.0, 10, 10).high == pytest.approx(1 - auc_interval(1.0, 10, 10).low)


def test_neither_repeats_nor_a_subjects_copies_narrow_an_interval():
    once = shifted(1)
    repeated = ClassEvaluation(once.y, np.repeat(once.scores, 3, axis=0))
    copied = ClassEvaluation(
        np.repeat(once.y, 3), np.repeat(once.scores, 3, axis=1), np.repeat(np.arange(80), 3)
    )
    for other in (repeated, copied):
        np.testing.assert_allclose(list(other.figures().values()), list(once.figures().values()))


def test_scores_from_repeated_folds_return_to_their_rows():
    y = np.arange(12) % 2
    splits = make_splits(y, "ab", folds=3, seed=0, repeats=2)
    scores = [split.test[:, None] + 100.0 * (number // 3) for number, split in enumerate(splits)]
    found = ClassEvaluation.from_folds(y, None, splits, scores)
    assert found.scores[..., 0].tolist() == [list(range(12)), list(range(100, 112))]


def test_figures_that_need_an_absent_class_are_left_out():
    found = ClassEvaluation(np.zeros(4, int), -np.ones((1, 4, 1)))
    assert set(found.figures()) == {"error", "balanced_error", "specificity", "npv"}


def test_many_classes_are_each_judged_against_the_rest():
    found = ClassEvaluation(np.array([0, 1, 2, 2]), np.eye(3)[[0, 1, 2, 1]][None])
    assert found.error(BALANCED).value == pytest.approx(1 / 6)
    assert (found.recall(2).value, found.precision(1).value) == (0.5, 0.5)
    assert found.specificity(1).value == pytest.approx(2 / 3)
    assert found.auc().value == pytest.approx((1 + 5 / 6 + 3 / 4) / 3)
