"""What the linear estimators share: reading their input, predicting, and owning up to an uncertified fit."""

import warnings
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from spsvm_core.errors import InputError
from spsvm_core.estimators.named_groups import Columns
from spsvm_core.methods.model import predicted_classes
from spsvm_core.solvers.loss import Matrix


@dataclass(frozen=True, eq=False)
class Training:
    X: Matrix
    y: np.ndarray  # class indices
    weights: np.ndarray  # sample weight times class weight
    total: float  # N: the sum of the sample weights
    columns: Columns


class LinearClassifier(ClassifierMixin, BaseEstimator):
    """Predicts from ``coef_`` and ``intercept_``."""

    coef_: np.ndarray
    intercept_: np.ndarray

    def decision_function(self, X: Any) -> np.ndarray:
        """Shape (N,), positive for ``classes_[1]``, or (N, K) for more than two classes."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        indices = predicted_classes(self._scores(X))
        return self.classes_[indices]

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "coef_")
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return np.asarray(X @ self.coef_.T) + self.intercept_

    def _read(self, X: Any, y: Any, sample_weight: Any, class_weight: Any) -> Training:
        """Validate the training data, and set ``classes_`` and the input's shape and names."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        weights = _sample_weights(sample_weight, len(y))
        if not weights.all():  # a weight of 0 is the row left out
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        self.classes_, indices = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The rows hold only one class. A classifier needs at least two classes.")
        by_class = compute_class_weight(class_weight, classes=self.classes_, y=y, sample_weight=weights)
        if not (np.isfinite(by_class).all() and by_class.min() >= 0 and by_class.any()):
            raise InputError("class_weight must hold finite numbers, none negative and not all zero.")
        columns = Columns(X.shape[1], getattr(self, "feature_names_in_", None))
        X = sparse.csr_matrix(X) if sparse.issparse(X) else X
        return Training(X, indices, weights * by_class[indices], float(weights.sum()), columns)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class SelectingClassifier(SelectorMixin, LinearClassifier):
    """Also a transformer, which keeps the columns marked in ``support_``."""

    support_: np.ndarray

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it may drop a column that a toy problem needs
        return tags


def warn_if_uncertified(gap: float, tol: float) -> None:
    if not gap <= tol:
        warnings.warn(
            f"No solver certified this fit: its relative duality gap is {gap:.1e}, above tol = {tol:g}. "
            "Put the columns on a common scale, or lower C.",
            ConvergenceWarning,
            stacklevel=3,
        )


def _sample_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None or isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, 1.0 if sample_weight is None else sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise InputError(
            f"sample_weight has shape {weights.shape}. Give one weight for each of the {n_rows} rows."
        )
    if weights.min() < 0 or not weights.any():
        raise InputError("No sample weight may be negative, and at least one weight must be above zero.")
    return weights
