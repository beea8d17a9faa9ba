"""Warm-started paths over λ, and the choice of C and λ by cross-validation."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, _safe_indexing, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from spsvm_core.errors import InputError
from spsvm_core.estimators.radius import RadiusSumClassifier, RSVCPlusMu

PAPER_GRID = (0.1, 1.0, 10.0, 100.0, 1000.0)


def lam_path(estimator: Any, X: Any, y: Any, lams: Sequence[float] = PAPER_GRID) -> list[Any]:
    """A fitted copy of an ``RSVCPlusMu`` or ``RSVCPlus`` for each λ, each starting from the one before."""
    return list(_fits(estimator, X, y, [{"lam": lam} for lam in lams]))


def _fits(estimator: Any, X: Any, y: Any, settings: list[dict[str, float]]) -> Iterator[RadiusSumClassifier]:
    if not isinstance(estimator, RadiusSumClassifier):
        raise InputError(f"{type(estimator).__name__} has no λ. Use RSVCPlusMu or RSVCPlus.")
    model = clone(estimator)
    fitter = model._fitter(X, y)
    for setting in settings:
        yield copy(model).set_params(**setting)._fit_with(fitter)


class RSVCPlusCV(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Chooses C and λ of an ``RSVCPlusMu`` (the default) or ``RSVCPlus`` by cross-validation, then refits.

    Parameters
    ----------
    estimator : RSVCPlusMu or RSVCPlus, optional
    Cs, lams : sequence of float
        The candidates. Of equally good pairs the first wins, in order of C and then of λ.
    cv : int, splitter or iterable of splits
    preprocessor : transformer, optional
        Refitted on the training rows of each fold.
    n_jobs : int, optional

    Attributes
    ----------
    C_, lam_ : float
    cv_errors_ : ndarray of shape (len(Cs), len(lams))
        The error over all the folds' test rows; balanced if the estimator's ``class_weight`` is "balanced".
    best_estimator_, preprocessor_
        Fitted on all the rows.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        Cs: Sequence[float] = PAPER_GRID,
        lams: Sequence[float] = PAPER_GRID,
        cv: Any = 5,
        preprocessor: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.Cs = Cs
        self.lams = lams
        self.cv = cv
        self.preprocessor = preprocessor
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, subjects: Any = None) -> Self:
        """``subjects`` go to a splitter that takes groups, such as ``StratifiedGroupKFold``."""
        checked = {"accept_sparse": "csr"} if self.preprocessor is None else {"skip_check_array": True}
        X, y = indexable(*validate_data(self, X, y, **checked))
        y = np.asarray(y)
        check_classification_targets(y)
        if not (len(self.Cs) and len(self.lams)):
            raise InputError("Cs and lams each need at least one value.")
        estimator = RSVCPlusMu() if self.estimator is None else self.estimator
        settings = [{"C": C, "lam": lam} for C in self.Cs for lam in self.lams]
        splits = list(check_cv(self.cv, y, classifier=True).split(X, y, subjects))
        jobs = (delayed(self._mistakes)(estimator, settings, X, y, *split) for split in splits)
        mistakes = np.hstack(Parallel(self.n_jobs)(jobs))
        _, tested, counts = np.unique(
            np.concatenate([y[test] for _, test in splits]), return_inverse=True, return_counts=True
        )
        weights = 1 / counts[tested] if estimator.class_weight == "balanced" else None
        errors = np.average(mistakes, axis=1, weights=weights)
        best = settings[int(np.argmax(errors <= errors.min() + 1e-12))]

        self.cv_errors_ = errors.reshape(len(self.Cs), len(self.lams))
        self.C_, self.lam_ = best["C"], best["lam"]
        self.preprocessor_ = None if self.preprocessor is None else clone(self.preprocessor).fit(X, y)
        self.best_estimator_ = clone(estimator).set_params(**best).fit(_encoded(self.preprocessor_, X), y)
        self.classes_ = self.best_estimator_.classes_
        return self

    def _mistakes(
        self, estimator: Any, settings: list[Any], X: Any, y: np.ndarray, train: np.ndarray, test: np.ndarray
    ) -> np.ndarray:
        seen, unseen = _safe_indexing(X, train), _safe_indexing(X, test)
        preprocessor = None if self.preprocessor is None else clone(self.preprocessor).fit(seen, y[train])
        seen, unseen = _encoded(preprocessor, seen), _encoded(preprocessor, unseen)
        return np.array(
            [fit.predict(unseen) != y[test] for fit in _fits(estimator, seen, y[train], settings)]
        )

    def decision_function(self, X: Any) -> np.ndarray:
        X = self._prepared(X)
        return self.best_estimator_.decision_function(X)

    def predict(self, X: Any) -> np.ndarray:
        X = self._prepared(X)
        return self.best_estimator_.predict(X)

    def _prepared(self, X: Any) -> Any:
        check_is_fitted(self, "best_estimator_")
        if self.preprocessor_ is None:
            return validate_data(self, X, accept_sparse="csr", reset=False)
        return self.preprocessor_.transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _encoded(preprocessor: Any, X: Any) -> Any:
    return X if preprocessor is None else preprocessor.transform(X)
