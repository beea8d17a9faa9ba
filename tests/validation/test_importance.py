import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import DesignMatrix, Step
from spsvm_core.tasks.classification import Classification
from spsvm_core.validation.importance import PathImportance


def simulated(n_classes):
    """Columns 0 and 1 are near twins with the largest weights, 2 and 3 count alone, and 4 is noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1200, 5))
    X[:, 1] = X[:, 0] + 0.1 * X[:, 1]
    signal = X @ [1.5, 1.5, 1.2, 0.6, 0] + rng.logistic(size=len(X))
    return X, np.digitize(signal, np.quantile(signal, np.arange(1, n_classes) / n_classes))


def lost(X, y, groups, kind=np.asarray):
    fitted = LogisticRegression().fit(X, y)
    step = Step(FittedModel(np.arange(X.shape[1]), fitted.coef_, fitted.intercept_), np.arange(len(groups)))
    found = PathImportance(DesignMatrix(kind(X), y, dict(enumerate(groups))), "none").of(step)
    assert list(found.lost) == sorted(found.lost, reverse=True)
    return found.lost[np.argsort(found.groups)]


@pytest.mark.parametrize(("n_classes", "kind"), [(2, np.asarray), (3, sparse.csr_matrix)])
def test_the_fit_lost_is_near_that_of_a_refit_without_the_column(n_classes, kind):
    X, y = simulated(n_classes)

    def loss(columns):
        return log_loss(y, LogisticRegression().fit(X[:, columns], y).predict_proba(X[:, columns]))

    whole = loss(range(5))
    refitted = [(loss(np.delete(range(5), c)) - whole) / (np.log(n_classes) - whole) for c in range(5)]
    np.testing.assert_allclose(lost(X, y, [[c] for c in range(5)], kind), refitted, atol=0.03)


def test_a_group_loses_only_the_columns_that_no_other_selected_group_holds():
    twins, within, _ = lost(*simulated(2), [[0, 1, 2], [2], [3, 4]])
    assert twins > 0.7 and within == 0


@pytest.mark.parametrize("n_classes", [2, 3])
def test_groups_of_the_same_columns_lose_exactly_nothing_however_the_rows_are_summed(n_classes):
    X, y = simulated(n_classes)
    for rows in range(100, 1200, 100):
        assert lost(X[:rows], y[:rows], [range(5), range(5)]).tolist() == [0, 0]


def test_a_sample_thins_the_large_class_and_keeps_the_rare_one():
    y = np.repeat([0, 1, 2], [900, 7, 93])
    rows = Classification().sample(y, 107)
    assert np.bincount(y[rows]).tolist() == [50, 7, 50] and len(set(rows)) == 107
