"""What the linear estimators share: reading their input, predicting, and owning up to an uncertified fit."""

import warnings
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from spsvm_core.errors import InputError
from spsvm_core.estimators.named_groups import Columns
from spsvm_core.frames import Matrix
from spsvm_core.tasks import Task
from spsvm_core.tasks.classification import Classification, predicted_classes
from spsvm_core.tasks.regression import Regression


@dataclass(frozen=True, eq=False)
class Training:
    X: Matrix
    y: np.ndarray  # as the task has it
    weights: np.ndarray  # sample weight times class weight
    total: float  # N: the sum of the sample weights
    columns: Columns
    task: Task


class LinearEstimator(BaseEstimator):
    """Predicts from ``coef_`` and ``intercept_``."""

    coef_: np.ndarray
    intercept_: np.ndarray

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "coef_")
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return np.asarray(X @ self.coef_.T) + self.intercept_

    def _training(self, X: Matrix, y: np.ndarray, weights: np.ndarray, total: float, task: Task) -> Training:
        columns = Columns(X.shape[1], getattr(self, "feature_names_in_", None))
        return Training(sparse.csr_matrix(X) if sparse.issparse(X) else X, y, weights, total, columns, task)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class _Selecting(SelectorMixin):
    """Also a transformer, which keeps the columns marked in ``support_``."""

    support_: np.ndarray

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # It may drop a column that a toy problem needs.
        (tags.classifier_tags or tags.regressor_tags).poor_score = True
        return tags


class LinearClassifier(ClassifierMixin, LinearEstimator):
    def decision_function(self, X: Any) -> np.ndarray:
        """Shape (N,), positive for ``classes_[1]``, or (N, K) for more than two classes."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        indices = predicted_classes(self._scores(X))
        return self.classes_[indices]

    def _read(self, X: Any, y: Any, sample_weight: Any, class_weight: Any) -> Training:
        """Validate the training data, and set ``classes_`` and the input's shape and names."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        X, y, weights = _weighted_rows(X, y, sample_weight)
        self.classes_, indices = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The rows hold only one class. A classifier needs at least two classes.")
        by_class = compute_class_weight(class_weight, classes=self.classes_, y=y, sample_weight=weights)
        if not (np.isfinite(by_class).all() and by_class.min() >= 0 and by_class.any()):
            raise InputError("class_weight must hold finite numbers, none negative and not all zero.")
        return self._training(X, indices, weights * by_class[indices], float(weights.sum()), Classification())


class SelectingClassifier(_Selecting, LinearClassifier):
    pass


class SelectingRegressor(_Selecting, RegressorMixin, LinearEstimator):
    def predict(self, X: Any) -> np.ndarray:
        return self._scores(X)

    def _read(self, X: Any, y: Any, sample_weight: Any) -> Training:
        """Validate the training data, and set the input's shape and names."""
        y = None if y is None else _numbers(y)
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2)
        X, y, weights = _weighted_rows(X, y, sample_weight)
        if y.min() == y.max():
            raise InputError(f"y is constant: every row has {y[0]:g}. Regression needs a label that varies.")
        return self._training(X, y, weights, float(weights.sum()), Regression())


def warn_if_uncertified(gap: float, tol: float) -> None:
    if not gap <= tol:
        warnings.warn(
            f"No solver certified this fit: its relative duality gap is {gap:.1e}, above tol = {tol:g}. "
            "Put the columns on a common scale, or lower C.",
            ConvergenceWarning,
            stacklevel=3,
        )


def _numbers(y: Any) -> np.ndarray:
    """A numeric label as floats, in the shape that it came in."""
    given = np.asarray(y)
    if given.dtype.kind == "c":
        return given  # scikit-learn has its own words for it
    if given.dtype.kind in "mM":
        raise InputError("y holds dates or durations. Convert them to numbers, such as days.")
    values = pd.Series(given.ravel())
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
    if len(bad := np.flatnonzero(~np.isfinite(numbers))):
        where = f"at position {bad[0]}" + (
            f", the first of {len(bad):,} that are unusable" if len(bad) > 1 else ""
        )
        if np.isinf(numbers[bad[0]]):
            raise InputError(f"y has an infinite value {where}. Correct it, or leave the row out.")
        if pd.isna(value := values[bad[0]]):
            raise InputError(f"y has a missing value {where}. Fill it in, or leave the row out.")
        raise InputError(
            f"y has the text {str(value)!r} {where}. Regression needs a number in every row: "
            "correct it, or use a classifier if the labels are classes."
        )
    return numbers.reshape(given.shape)


def _weighted_rows(X: Matrix, y: np.ndarray, sample_weight: Any) -> tuple[Matrix, np.ndarray, np.ndarray]:
    """A weight of 0 is the row left out."""
    weights = sample_weights(sample_weight, len(y))
    return (X, y, weights) if weights.all() else (X[weights > 0], y[weights > 0], weights[weights > 0])


def sample_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Checked, with one for each row. None stands for all ones."""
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
