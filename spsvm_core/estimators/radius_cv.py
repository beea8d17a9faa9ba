"""Warm-started paths over λ, and the choice of C and λ by cross-validation."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import MetaEstimatorMixin, clone

from spsvm_core.errors import InputError
from spsvm_core.estimators.cross_validated import CrossValidatedClassifier
from spsvm_core.estimators.radius import RadiusSumClassifier, RSVCPlusMu
from spsvm_core.selection.model import Step
from spsvm_core.tasks.classification import BALANCED, ERROR
from spsvm_core.validation.scoring import step_of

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


@dataclass(repr=False, eq=False)
class RSVCPlusCV(MetaEstimatorMixin, CrossValidatedClassifier):
    """Chooses C and λ of an ``RSVCPlusMu`` (the default) or ``RSVCPlus`` by cross-validation, then refits.

    Parameters
    ----------
    estimator : RSVCPlusMu or RSVCPlus, optional
    Cs, lams : sequence of float
        The candidates. Of equally good pairs the first wins, in order of C and then of λ.
    cv : int, splitter or iterable of splits
        A number gives stratified folds, which keep each of ``fit``'s ``subjects`` together.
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

    estimator: Any = None
    _: KW_ONLY
    Cs: Sequence[float] = PAPER_GRID
    lams: Sequence[float] = PAPER_GRID
    cv: Any = 5
    preprocessor: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, subjects: Any = None) -> Self:
        """``subjects`` names each row's subject, whose rows are then never on both sides of a fold."""
        X, y = self._read(X, y, subjects)
        if not (len(self.Cs) and len(self.lams)):
            raise InputError("Cs and lams each need at least one value.")
        estimator = RSVCPlusMu() if self.estimator is None else self.estimator
        settings = [{"C": C, "lam": lam} for C in self.Cs for lam in self.lams]
        splits = self._splits(X, y, subjects, seed=None if subjects is None else 0)
        curve = self._curve(X, y, splits, (estimator, settings), estimator.tol)
        measure = BALANCED if estimator.class_weight == "balanced" else ERROR
        best = settings[curve.pick("min", measure)]

        self.cv_errors_ = curve.error(measure).reshape(len(self.Cs), len(self.lams))
        self.C_, self.lam_ = best["C"], best["lam"]
        self.preprocessor_, encoded = self._fit_preprocessor(X, y)
        self.best_estimator_ = clone(estimator).set_params(**best).fit(encoded, y)
        self.classes_ = self.best_estimator_.classes_
        return self

    def _steps(
        self, preprocessor: Any, X: Any, y: np.ndarray, classes: np.ndarray, grid: Any
    ) -> Iterator[Step]:
        estimator, settings = grid
        return (
            step_of(fit.predict, classes, (), fit.duality_gap_) for fit in _fits(estimator, X, y, settings)
        )
