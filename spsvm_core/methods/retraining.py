"""The retrained model: a standard 2-norm SVM on the selected columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spsvm_core.methods.model import LinearModel, Step
from spsvm_core.solvers.loss import HingeLoss, Matrix, merged_loss
from spsvm_core.solvers.penalty import Grouping, Penalty
from spsvm_core.solvers.problem import Problem
from spsvm_core.solvers.routes import Solver

# C/N on ‖w‖², which is scikit-learn's SVC(C=0.3).
COST_PER_ROW = 0.6


def row_weights(y: np.ndarray, class_weight: str | tuple[float, ...] | None) -> np.ndarray:
    """ω for class indices ``y``: 1, one given for each class, or for "balanced" the same total in each."""
    if isinstance(class_weight, tuple):
        return np.array(class_weight)[y] / np.array(class_weight)[y].mean()
    if class_weight != "balanced":
        return np.ones(len(y))
    counts = np.bincount(y)
    return len(y) / (np.count_nonzero(counts) * counts[y])


class Retrainer:
    """Retrains on one set of rows for any columns; make one for a whole path, as it remembers its last fit.

    ``y`` holds class indices, and ``weights`` the rows' ω (see ``row_weights``).
    """

    def __init__(
        self,
        X: Matrix,
        y: np.ndarray,
        weights: np.ndarray | None = None,
        *,
        cost_per_row: float = COST_PER_ROW,
        solver: str = "auto",
        tol: float = 1e-6,
    ) -> None:
        self._X, self._y, self._n_classes = X, y, max(2, int(y.max()) + 1)
        self._cost = cost_per_row * (np.ones(len(y)) if weights is None else weights)
        self._solver, self._tol = solver, tol
        self._last: tuple[LinearModel, float] | None = None
        self._distinguishing: set[int] | None = None

    def fit(self, columns: Sequence[int] | np.ndarray) -> tuple[LinearModel, float]:
        """The predictor and its relative duality gap. With no columns it predicts the heaviest class."""
        columns = np.unique(np.asarray(columns, dtype=np.intp))
        if self._last is None or not np.array_equal(columns, self._last[0].columns):
            self._last = self._solve(columns)
        return self._last

    def retrained(self, step: Step, columns: np.ndarray) -> Step:
        predictor, gap = self.fit(columns)
        return replace(step, predictor=predictor, gap=max(step.gap or 0.0, gap))

    def _solve(self, columns: np.ndarray) -> tuple[LinearModel, float]:
        X = self._X[:, columns].astype(float, copy=False)
        if not len(columns):
            intercept, _ = HingeLoss(X, self._y, self._cost, self._n_classes).constant_rule()
            return LinearModel(columns, np.zeros((len(intercept), 0)), intercept), 0.0
        # Rows that some columns tell apart are told apart by more, so there is nothing to merge.
        is_distinct = self._distinguishing is not None and self._distinguishing.issubset(columns.tolist())
        loss = (HingeLoss if is_distinct else merged_loss)(X, self._y, self._cost, self._n_classes)
        if loss.n_rows == len(self._y) and not is_distinct:
            self._distinguishing = set(columns.tolist())
        penalty = Penalty(2, Grouping(np.full(loss.n_scores * len(columns), -1), np.zeros(0)))
        known, intercept = np.zeros((loss.n_scores, self._X.shape[1])), np.zeros(loss.n_scores)
        if self._last is not None:
            last = self._last[0]
            known[:, last.columns], intercept = last.coef, last.intercept
        solver = Solver(self._solver, self._tol, guess=(known[:, columns], intercept))
        found = solver.solve(Problem(loss, penalty))
        return LinearModel(columns, found.coef, found.intercept), found.gap
