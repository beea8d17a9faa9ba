"""What people use today, on scikit-learn's estimators: SVM-RFE and the F-test."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import sklearn  # it loads its estimators when they are first named
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.retraining import COST_PER_ROW, row_weights
from spsvm_core.selection.rivals.ranking import (
    Ranking,
    budget_method,
)

_ONE_AT_A_TIME_UP_TO = 64
_SHARE_DROPPED = 0.1
# scikit-learn penalises every weight. A column this much larger all but escapes that.
_STRETCH = 20.0


def fitted(estimator: Any, X: Any, y: np.ndarray, weights: np.ndarray | None) -> Any:
    if sparse.issparse(X):  # liblinear takes 32-bit indices only
        X = sparse.csr_matrix((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # only the order of the weights is used
        return estimator.fit(X, y, sample_weight=weights)


def stretched(design: DesignMatrix) -> tuple[Any, np.ndarray]:
    """The rows with the always-kept columns enlarged, and what each column was multiplied by."""
    stretch = np.ones(design.X.shape[1])
    stretch[list(design.always_keep)] = _STRETCH
    return design.X @ sparse.diags(stretch) if sparse.issparse(design.X) else design.X * stretch, stretch


def eliminate(
    make_svm: Callable[[], Any], model: ModelSettings, design: DesignMatrix, budgets: list[float]
) -> Iterator[Ranking]:
    """scikit-learn's `RFE` knows no groups, and on wide data its fixed step is either coarse or slow."""
    assert model.C is not None
    members, weights = Membership(design), row_weights(design.y, model.class_weight)
    svm = make_svm().set_params(C=model.C / (2 * len(weights)), random_state=0)
    left, lifetime, dropped = np.arange(members.n_groups), np.zeros(members.n_groups), 0
    while len(left):
        columns = members.columns(left)
        found = np.atleast_2d(fitted(svm, design.X[:, columns], design.y, weights).coef_)
        coef = np.zeros((len(found), design.X.shape[1]))
        coef[:, columns] = found
        count = 1 if len(left) <= _ONE_AT_A_TIME_UP_TO else int(_SHARE_DROPPED * len(left))
        weakest = np.argsort(members.lengths(coef)[left], kind="stable")[:count]
        lifetime[left[weakest]] = dropped + np.arange(1, count + 1)
        left, dropped = np.delete(left, weakest), dropped + count
    return iter([Ranking(lifetime / members.n_groups, is_order=True)] * len(budgets))


def _rank_by_f(model: ModelSettings, design: DesignMatrix, budgets: list[float]) -> Iterator[Ranking]:
    f = np.abs(
        design.task.column_tests(design.X, design.y)[0]
    )  # rounding can turn a perfect column's F negative
    # Stored sizes must be finite, and F is not for a column that is constant within each class.
    scores = np.nan_to_num(f, nan=0.0, posinf=1e30)
    return iter([Ranking(Membership(design).largest(scores))] * len(budgets))


_GUYON = (
    "I. Guyon, J. Weston, S. Barnhill and V. Vapnik. Gene selection for cancer classification using support"
    " vector machines. Machine Learning 46, 389-422, 2002."
)
SVM_RFE = budget_method(
    partial(eliminate, lambda: sklearn.svm.LinearSVC()),
    lambda n_rows: COST_PER_ROW * n_rows,
    name="svm-rfe",
    title="SVM-RFE",
    summary="Fits an SVM, drops its weakest columns, and repeats.",
    sentence="Selection was by recursive feature elimination with a linear SVM {cite}.",
    references=(_GUYON,),
)
F_TEST = budget_method(
    _rank_by_f,
    name="f-test",
    title="F-test filter",
    summary="Ranks each column by itself, by how closely it goes with the label.",
    sentence="Selection was by the F statistic of each column alone against the label.",
    tasks=None,
)
