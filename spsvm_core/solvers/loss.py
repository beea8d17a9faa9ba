"""The rows' side of the problem: the hinge loss, for two classes or more, and the tube for a numeric label.

Arrays over classes and rows have shape (K, N). Two classes are the case where the first class's score is
fixed at 0, so that one row of weights is left and the margin is 1; with more classes the margin is 2.
"""

from copy import copy
from functools import cached_property

import numpy as np
from scipy import sparse

from spsvm_core.frames import Matrix
from spsvm_core.solvers.matrices import column_squares, distinct_rows, gram, spread_over
from spsvm_core.tasks.targets import ClassTargets, Targets


class HingeLoss:
    """Σ_l cost_l max_k shortfall_kl, where a row's shortfall against its own class is 0."""

    # The origin and the scale of the scores. The routes work from that origin, and `Solver` adds it back.
    offset, unit = 0.0, 1.0

    def __init__(self, X: Matrix, y: np.ndarray, cost: np.ndarray, n_classes: int) -> None:
        self.X, self.y, self.cost, self.n_classes = X, y, cost, n_classes
        self.n_rows, self.n_columns = X.shape
        self.n_scores = 1 if n_classes == 2 else n_classes
        n_weights, n_margins = self.n_scores * self.n_columns, self.n_rows * (n_classes - 1)
        self.is_tall, self.most_on_margin = n_weights <= n_margins, min(n_weights, n_margins)
        self.margin = 1.0 if n_classes == 2 else 2.0
        self.own = (np.arange(n_classes)[:, None] == y).astype(float)
        self.rivals = self.own == 0
        self.required = self.margin * (1 - self.own)
        self.class_costs = self.own @ cost
        self.total_cost = float(cost.sum())
        self._own_index = y * self.n_rows + np.arange(self.n_rows)
        # How a class's score follows from the rows of weights.
        self.class_scores = np.eye(n_classes)[:, -self.n_scores :]
        self._rival_sign = self.own[::-1] * np.array([[-1.0], [1.0]]) if n_classes == 2 else None

    @cached_property
    def spread(self) -> float:
        """The root mean square of a typical column."""
        return float(np.sqrt(np.median(column_squares(self.X)) / self.n_rows))

    @cached_property
    def with_constant_column(self) -> Matrix:
        """X with a last column of ones, whose weight is the intercept."""
        if sparse.issparse(self.X):
            return sparse.hstack([self.X, np.ones((self.n_rows, 1))], format="csr")
        wider = np.empty((self.n_rows, self.n_columns + 1))
        wider[:, :-1], wider[:, -1] = self.X, 1.0
        return wider

    @cached_property
    def kernel(self) -> np.ndarray | None:
        """X Xᵀ, where it is much smaller than X."""
        return gram(self.X) if self.n_rows <= 500 and 4 * self.n_rows <= self.n_columns else None

    def cheaper(self, factor: float) -> "HingeLoss":
        """The same rows, with every cost divided by ``factor``."""
        other = copy(self)
        other.cost, other.class_costs = self.cost / factor, self.class_costs / factor
        other.total_cost = self.total_cost / factor
        return other

    def by_row(self, alpha: np.ndarray) -> np.ndarray:
        """``alpha`` with one column for each row of the data, so that it can be carried to other rows."""
        return alpha

    def from_rows(self, values: np.ndarray) -> np.ndarray:
        """The inverse of ``by_row``."""
        return values

    def scores(self, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
        return coef @ self.X.T + intercept[:, None]

    def advantages(self, scores: np.ndarray) -> np.ndarray:
        """By how much each class outscores the row's own."""
        if self._rival_sign is not None:
            return self._rival_sign * scores
        scores = np.ascontiguousarray(scores)
        return scores - scores.take(self._own_index)

    def shortfalls(self, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
        return self.required + self.advantages(self.scores(coef, intercept))

    def value(self, shortfalls: np.ndarray) -> float:
        return float(shortfalls.max(axis=0) @ self.cost)

    def earned(self, alpha: np.ndarray) -> float:
        """The dual's linear term."""
        return float(np.vdot(self.required, alpha))

    def signed(self, alpha: np.ndarray) -> np.ndarray:
        """How much each row pulls on each row of weights: α y for two classes."""
        if self.n_classes == 2:
            return alpha[:1] - alpha[1:]
        return self.own * alpha.sum(axis=0) - alpha

    def pull(self, alpha: np.ndarray) -> np.ndarray:
        """z = Σ α y x, shaped like the weights."""
        return self.signed(alpha) @ self.X

    def shares(self, alpha: np.ndarray) -> np.ndarray:
        """``alpha`` with each row's unspent cost put on its own class, so that a row sums to its cost."""
        unspent = self.cost - alpha.sum(axis=0)
        return alpha + self.own * np.where(unspent > 1e-13 * self.cost, unspent, 0.0)

    def move_signs(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Shape (m, n_scores): the change in ``signed`` when a unit of share moves between two classes."""
        return self.class_scores[source] - self.class_scores[target]

    def move_matrix(self, rows: np.ndarray, signs: np.ndarray) -> Matrix:
        """The change in the flattened ``pull`` for each move."""
        return spread_over(self.X[rows], signs)

    def best_intercept(self, coef: np.ndarray) -> np.ndarray:
        """For two classes, the middle of the intercepts that minimise the loss."""
        kinks = self.required[0] - self.required[1] - self.X @ coef[0]
        return np.array([best_intercept(kinks, self.cost, self.class_costs[1])])

    def constant_rule(self) -> tuple[np.ndarray, float]:
        """The intercept that always predicts the costliest class, and its loss."""
        first = int(self.class_costs.argmax())
        others = self.total_cost - self.class_costs[first]
        if self.n_classes == 2:
            return np.array([2.0 * first - 1]), 2 * others
        return 2 * (np.eye(self.n_classes)[first] - 1 / self.n_classes), 4 * others


class TubeLoss(HingeLoss):
    """Σ_l cost_l (|label_l - score_l| - tube)₊.

    Each row is two hinge rows: one whose score must reach label - tube, and one whose score must stay
    under label + tube. A row that `is_ceiling` marks has the second alone: its label is only a bound.
    """

    def __init__(
        self, X: Matrix, labels: np.ndarray, cost: np.ndarray, tube: float, is_ceiling: np.ndarray
    ) -> None:
        self._is_present = np.concatenate([~is_ceiling, np.ones(len(labels), bool)])
        sides, rows = np.divmod(np.flatnonzero(self._is_present), len(labels))
        super().__init__(X[rows], 1 - sides, cost[rows], 2)
        self.is_tall, self.most_on_margin = self.n_columns <= len(labels), min(X.shape)
        # Far from 0, the dual's linear term would be lost in rounding.
        self.offset = float(np.quantile(labels, 0.5, method="lower"))
        labels = labels - self.offset
        self.margin = self.unit = float(np.average(np.abs(labels), weights=cost)) or 1.0
        self.required = self.rivals * (np.concatenate([labels, -labels])[self._is_present] - tube)
        self._constant = self.best_intercept(np.zeros((1, self.n_columns)))
        self._constant_shortfalls = self.required + self.advantages(self._constant[:, None])

    def by_row(self, alpha: np.ndarray) -> np.ndarray:
        both = np.zeros((2, len(self._is_present)))
        both[:, self._is_present] = alpha
        return both.reshape(4, -1)

    def from_rows(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(2, -1).compress(self._is_present, axis=1)

    def constant_rule(self) -> tuple[np.ndarray, float]:
        """The best constant, which is about the median, and its loss."""
        return self._constant, self.value(self._constant_shortfalls)


def best_intercept(kinks: np.ndarray, cost: np.ndarray, positive_cost: float) -> float:
    """The middle of the intercepts of least hinge loss. Row l is on its margin at the intercept kinks[l]."""
    order, rounding = kinks.argsort(), 1e-12 * cost.sum()
    slopes = cost[order].cumsum() - positive_cost
    ends = slopes.searchsorted([-rounding, rounding]).clip(max=len(kinks) - 1)
    return float(kinks[order[ends]].mean())


def hinge_loss(X: Matrix, targets: Targets, cost: np.ndarray) -> HingeLoss:
    """The loss of the rows X (N, d), at a cost (N,) for each."""
    if isinstance(targets, ClassTargets):
        return HingeLoss(X, targets.y, cost, targets.n_classes)
    return TubeLoss(X, targets.labels, cost, targets.tube, targets.is_ceiling)


def merged_loss(X: Matrix, targets: Targets, cost: np.ndarray) -> HingeLoss:
    """That loss with equal rows merged.

    Their order does not depend on the rows' own. Repeated rows make the dual degenerate, and a few
    categorical columns leave little else.
    """
    if not cost.all():
        X, targets, cost = X[cost > 0], targets.take(cost > 0), cost[cost > 0]
    first, copy_of = distinct_rows(X, targets.kinds())
    return hinge_loss(X[first], targets.take(first), np.bincount(copy_of, cost))
