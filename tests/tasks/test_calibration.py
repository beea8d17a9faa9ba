import numpy as np
import pytest
from scipy.special import expit, logit, softmax
from sklearn.calibration import _sigmoid_calibration
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

from spsvm_core.tasks.calibration import Calibration, Reliability
from spsvm_core.tasks.classification import ClassEvaluation
from spsvm_core.validation.folds import make_splits


def overconfident(n=4000, seed=0):
    """Scores that are three times the true log odds, and shifted."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(-1, 1.5, n)
    return (rng.random(n) < expit(truth)).astype(int), 3 * truth[:, None] + 2, expit(truth)


def test_two_classes_get_platts_sigmoid():
    y, scores, truth = overconfident()
    a, b = _sigmoid_calibration(scores[:, 0], y)
    found = Calibration.fit(y, scores).probabilities(scores)[:, 1]
    np.testing.assert_allclose(found, expit(-a * scores[:, 0] - b), atol=3e-3)
    assert np.abs(found - truth).max() < 0.04


def test_more_classes_recover_their_probabilities():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(6000, 4)) * 1.5 + [1, 0, 0, -1]
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    scores = 5 * logits + [0, 3, -2, 0]
    assert np.abs(Calibration.fit(y, scores).probabilities(scores) - softmax(logits, axis=1)).max() < 0.06


@pytest.mark.parametrize("scores", [np.zeros(40), np.arange(40.0) % 7, -1e9 * (np.arange(40) < 10)])
def test_scores_that_tell_nothing_or_point_the_wrong_way_get_the_prevalence(scores):
    y = (np.arange(40) < 10).astype(int)
    found = Calibration.fit(y, scores[:, None]).probabilities(np.array([[-50.0], [50.0]]))
    np.testing.assert_allclose(found[:, 1], 0.25, atol=0.01)


def test_separated_classes_are_not_given_certainty():
    y = np.arange(20) % 2
    found = Calibration.fit(y, 2.0 * y[:, None] - 1).probabilities(np.array([[1.0]]))[0, 1]
    assert 0.8 < found < 11 / 12


def test_slope_brier_score_and_net_benefit_agree_with_their_definitions():
    y, scores, _ = overconfident(500)
    p = expit(scores[:, 0])
    found = Reliability(y, np.column_stack([1 - p, p]))
    referee = LogisticRegression(C=1e9, tol=1e-10).fit(logit(p)[:, None], y)
    assert found.slope.value == pytest.approx(referee.coef_[0, 0], rel=1e-4)
    assert found.brier.value == pytest.approx(brier_score_loss(y, p))
    assert found.brier_of_prevalence == pytest.approx(y.var())
    own, everyone = found.net_benefit(np.array([0.2]))
    assert own[0] == pytest.approx((y[p >= 0.2].sum() - (1 - y[p >= 0.2]).sum() / 4) / 500)
    assert everyone[0] == pytest.approx(y.mean() - (1 - y.mean()) / 4)
    predicted, observed, counts = found.bins(1)
    assert (predicted @ counts, observed @ counts) == pytest.approx((p.sum(), y.sum()))


def test_probabilities_that_are_all_too_high_are_noticed_though_their_slope_is_right():
    y, _, truth = overconfident()
    right, high = (Reliability(y, np.column_stack([1 - p, p])) for p in (truth, expit(logit(truth) + 1)))
    assert (right.misjudged_class, high.misjudged_class) == (None, 1)
    assert high.slope.value == pytest.approx(right.slope.value)


def test_a_folds_own_labels_do_not_reach_its_probabilities():
    y, scores, _ = overconfident(200)
    splits = make_splits(y, "ab", folds=4, seed=0)
    changed = y.copy()
    changed[splits[0].test] ^= 1
    first, second = (
        ClassEvaluation.from_folds(
            labels, None, splits, [scores[s.test] for s in splits]
        ).reliability.probabilities
        for labels in (y, changed)
    )
    np.testing.assert_array_equal(first[splits[0].test], second[splits[0].test])
    assert not np.allclose(first[splits[1].test], second[splits[1].test])


@pytest.mark.parametrize(("n", "copies"), [(80, 1), (400, 1), (80, 5)])
def test_the_intervals_hold_the_true_slope_and_brier_score(n, copies):
    """The probabilities are too extreme: the true slope is 2/3. Copies of a row share a subject."""
    rng, units = np.random.default_rng(0), np.arange(n).repeat(copies)
    fresh = rng.normal(-1, 1.5, 200_000)
    true_brier = np.mean(expit(fresh) * (1 - expit(fresh)) + (expit(1.5 * fresh) - expit(fresh)) ** 2)
    covered = []
    for log_odds in rng.normal(-1, 1.5, (200, n)):
        y, p = (rng.random(n) < expit(log_odds)).astype(int), expit(1.5 * log_odds)
        found = Reliability(y[units], np.column_stack([1 - p, p])[units], units)
        slope, brier = found.slope, found.brier
        covered.append([slope.low <= 2 / 3 <= slope.high, brier.low <= true_brier <= brier.high])
    assert np.mean(covered, axis=0) == pytest.approx([0.955, 0.955], abs=0.035)
