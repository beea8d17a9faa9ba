"""The retrained model: a standard 2-norm SVM, or for a numeric label SVR, on the selected columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spsvm_core.frames import Matrix
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import Step
from spsvm_core.solvers.loss import hinge_loss
from spsvm_core.solvers.matrices import distinct_rows, take_columns
from spsvm_core.solvers.penalty import Grouping, Penalty
from spsvm_core.solvers.problem import Problem, Start
from spsvm_core.solvers.routes import Solver
from spsvm_core.tasks import Task
from spsvm_core.tasks.classification import Classification
from spsvm_core.tasks.targets import TUBE

# C/N on ‖w‖², which is scikit-learn's SVC(C=0.3).
COST_PER_ROW = 0.6


def row_weights(y: np.ndarray, class_weight: str | None) -> np.ndarray:
    """ω for class indices ``y``: 1, or for "balanced" the same total in each."""
    if class_weight != "balanced":
        return np.ones(len(y))
    counts = np.bincount(y)
    return len(y) / (np.count_nonzero(counts) * counts[y])


class Retrainer:
    """Retrains on one set of rows for any columns; make one for a whole path, as it remembers its last fit.

    ``y`` is the label of ``task``. The errors of a numeric one cost nothing within ``tube``.
    ``weights`` are the rows' ω (see ``row_weights``).
    """

    def __init__(
        self,
        X: Matrix,
        y: np.ndarray,
        weights: np.ndarray | None = None,
        *,
        task: Task = Classification(),  # noqa: B008
        cost_per_row: float = COST_PER_ROW,
        tube: float = TUBE,
        solver: str = "auto",
        tol: float = 1e-6,
    ) -> None:
        self._solver, self._tol = solver, tol
        targets, cost = (
            task.targets(y, tube),
            cost_per_row * (np.ones(len(y)) if weights is None else weights),
        )
        if not cost.all():
            X, targets, cost = X[cost > 0], targets.take(cost > 0), cost[cost > 0]
        self._X, self._targets, self._cost = X, targets, cost
        self._last: tuple[FittedModel, float] | None = None
        self._spent: np.ndarray | None = None  # the last fit's α, as a share of each row's cost
        # Rows that are equal on the compared columns: one row of each set, and each row's set.
        self._is_compared = np.zeros(X.shape[1], bool)
        self._sets: tuple[np.ndarray, np.ndarray] | None = None

    def fit(self, columns: Sequence[int] | np.ndarray) -> tuple[FittedModel, float]:
        """The predictor and its relative duality gap. With no columns it is the best constant."""
        columns = np.unique(np.asarray(columns, dtype=np.intp))
        if self._last is None or not np.array_equal(columns, self._last[0].columns):
            self._last = self._solve(columns)
        return self._last

    def retrained(self, step: Step, columns: np.ndarray) -> Step:
        predictor, gap = self.fit(columns)
        return replace(step, predictor=predictor, gap=max(step.gap or 0.0, gap))

    def _solve(self, columns: np.ndarray) -> tuple[FittedModel, float]:
        X = take_columns(self._X, columns).astype(float, copy=False)
        if not len(columns):
            loss = hinge_loss(X, self._targets, self._cost)
            intercept, self._spent = loss.constant_rule()[0] + loss.offset, None
            return FittedModel(columns, np.zeros((len(intercept), 0)), intercept), 0.0
        first, copy_of = self._equal_rows(X, columns)
        loss = hinge_loss(X[first], self._targets.take(first), np.bincount(copy_of, self._cost))
        known = np.zeros((loss.n_scores, self._X.shape[1]))
        intercept, alpha = np.full(loss.n_scores, loss.offset), np.zeros_like(loss.required)
        if self._last is not None and self._spent is not None:
            last = self._last[0]
            known[:, last.columns], intercept = last.coef, last.intercept
            alpha = loss.from_rows(self._spent.take(first, 1)) * loss.cost
        penalty = Penalty(2, Grouping(np.full(loss.n_scores * len(columns), -1), np.zeros(0)))
        solver = Solver(self._solver, self._tol, guess=Start(known[:, columns], intercept, alpha))
        found = solver.solve(Problem(loss, penalty))
        self._spent = loss.by_row(found.alpha / loss.cost).take(copy_of, 1)
        return FittedModel(columns, found.coef, found.intercept), found.gap

    def _equal_rows(self, X: Matrix, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Along a path columns are mostly added, and they can only divide the sets that there are."""
        is_new = ~self._is_compared[columns]
        n_dropped = self._is_compared.sum() - (~is_new).sum()
        if self._sets is None or n_dropped > len(columns) // 10:
            self._is_compared[:] = False
            self._sets = distinct_rows(X, self._targets.kinds())
        elif is_new.any() and len(self._sets[0]) < len(self._cost):
            self._sets = distinct_rows(X[:, is_new], self._sets[1])
        else:
            return self._sets
        self._is_compared[columns] = True
        return self._sets
