import numpy as np
import pytest
from sklearn import metrics

from spsvm_core.tables.study_design import StudyDesign
from spsvm_core.tasks.regression import MAE, RMSE, NumericEvaluation, Regression
from spsvm_core.validation.folds import make_splits


def drawn(seed, n=60):
    """The true RMSE is 1, and the true R² is 0.8."""
    random = np.random.default_rng(seed)
    predicted = 2 * random.normal(size=n)
    return NumericEvaluation(predicted + random.normal(size=n), predicted[None, :, None])


def test_the_figures_agree_with_scikit_learn_and_tallies_add_up():
    found, task = drawn(0), Regression()
    y, scores = found.y, found.scores[0]
    expected = [
        f(y, scores) for f in (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
    ]
    assert [estimate.value for estimate in found.figures().values()] == pytest.approx(expected)
    tally = task.tally(y[:7], scores[:7]) + task.tally(y[7:], scores[7:])
    assert [RMSE.of(tally), MAE.of(tally)] == pytest.approx(expected[:2])


def test_the_intervals_cover_the_truth():
    truth = {"rmse": 1.0, "mae": (2 / np.pi) ** 0.5, "r2": 0.8}
    hits = [
        [e.low <= truth[name] <= e.high for name, e in drawn(seed).figures().items()] for seed in range(300)
    ]
    assert np.mean(hits, axis=0) == pytest.approx(0.95, abs=0.04)


def test_copies_within_a_subject_add_no_evidence():
    once = drawn(1)
    thrice = NumericEvaluation(np.tile(once.y, 3), np.tile(once.scores, (1, 3, 1)), np.tile(np.arange(60), 3))
    assert thrice.error() == pytest.approx(once.error())


def test_folds_keep_subjects_whole_and_span_the_label():
    subjects = np.arange(100) // 2
    splits = make_splits(subjects.astype(float), (), folds=5, seed=0, study=StudyDesign(subjects))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(100))
    for train, test in splits:
        assert set(subjects[train]).isdisjoint(subjects[test]) and set(subjects[test] // 5) == set(range(10))
