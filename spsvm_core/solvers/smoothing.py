"""A starting point for the standard SVM on tall data, from a hinge whose corner is rounded off.

At a large cost the dual is too steep to climb from afar. The rounded problem is a few linear solves in the
weights, and as its corner narrows it leaves only the rows near the margin for the QP to settle.
"""

from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from spsvm_core.solvers.line_search import flat_point
from spsvm_core.solvers.loss import HingeLoss, gram
from spsvm_core.solvers.problem import Start

_FIRST_WIDTH = 0.3  # in margins
_NARROWING = 5
_STAGES = 10
_STEPS = 40


def smoothed_start(loss: HingeLoss, coef: np.ndarray, intercept: np.ndarray, tol: float) -> Start:
    """A point near the optimum of ‖w‖² + loss; the search starts from the given rule."""
    rounded = _Rounded(loss.with_constant_column(), np.column_stack([coef, intercept]))
    for _ in range(_STAGES):
        rounded.minimise(slack=0.1)
        in_doubt = np.count_nonzero(rounded.fractions) - loss.n_rows
        if in_doubt <= 1.5 * coef.size + 20 or rounded.gap() <= tol:
            break
        rounded.narrow()
    rounded.minimise(slack=0.0)
    return Start(rounded.rule[:, :-1], rounded.rule[:, -1], rounded.alpha())


class _Rounded:
    """A row splits its cost among the classes: centre + shortfalls / width, projected on the simplex."""

    def __init__(self, loss: HingeLoss, rule: np.ndarray) -> None:
        self.loss, self.rule = loss, rule  # the last column of both is the intercept's
        self.ceiling = (1 - loss.own) * loss.cost
        self.ridge = np.append(np.full(loss.n_columns - 1, 2.0), 0.0)
        self.width, self.centre = _FIRST_WIDTH * loss.margin, np.zeros_like(loss.required)
        self.shortfalls = loss.shortfalls(rule, np.zeros(loss.n_scores))
        self.fractions = _onto_simplex(self.shortfalls / self.width)
        self.exact = False

    def alpha(self) -> np.ndarray:
        return self.fractions * self.ceiling

    def gap(self) -> float:
        """The part of the duality gap that the rounding causes, relative to the objective."""
        hinge = self.loss.value(self.shortfalls)
        unexplained = hinge - (self.fractions * self.shortfalls).sum(axis=0) @ self.loss.cost
        return unexplained / (hinge + (self.rule[:, :-1] ** 2).sum())

    def narrow(self) -> None:
        self.centre, self.width = self.fractions, self.width / _NARROWING
        self.fractions = _onto_simplex(self.centre + self.shortfalls / self.width)
        self.exact = False

    def minimise(self, slack: float) -> None:
        """Newton steps, until one promises less than ``slack`` widths for each unit of cost in doubt."""
        loss = self.loss
        for _ in range(_STEPS):
            if self.exact:
                return
            support = self.fractions > 0
            (band,) = (self.fractions.max(axis=0) < 1).nonzero()
            gradient = self.ridge * self.rule - loss.pull(self.alpha())
            _, step, failed = lapack.dposv(self._hessian(support, band), -gradient.ravel(), overwrite_a=True)
            if failed:
                return
            step = step.reshape(gradient.shape)
            promise = -np.vdot(gradient, step)
            change = loss.advantages((loss.X @ step.T).T)
            length, self.fractions = self._line_search(change, step, promise)
            self.rule, self.shortfalls = self.rule + length * step, self.shortfalls + length * change
            self.exact = length == 1 and ((self.fractions > 0) == support).all()
            if promise <= (slack + 1e-20) * self.width * loss.cost[band].sum():
                return

    def _hessian(self, support: np.ndarray, band: np.ndarray) -> np.ndarray:
        loss, size = self.loss, self.loss.n_columns
        support = support[:, band]
        roots = np.sqrt(loss.cost[band] / (self.width * support.sum(axis=0)))[:, None]
        rows = loss.X[band].multiply(roots).tocsr() if sparse.issparse(loss.X) else loss.X[band] * roots
        if loss.n_classes == 2:
            hessian = gram(rows.T)
        else:
            blocks = np.zeros((loss.n_classes, size, loss.n_classes, size))
            for one, other in combinations(range(loss.n_classes), 2):
                block = gram(rows[support[one] & support[other]].T)
                blocks[one, :, other] = blocks[other, :, one] = -block
                blocks[one, :, one] += block
                blocks[other, :, other] += block
            hessian = blocks.reshape(self.rule.size, -1)
        diagonal = np.einsum("ii->i", hessian).reshape(loss.n_scores, size)
        diagonal += self.ridge + 1e-13 * diagonal
        # Nothing else curves an intercept whose rows are all clear of the margin.
        diagonal[:, -1] += 1e-6 * loss.cost.min() / self.width
        return hessian.T

    def _line_search(self, change: np.ndarray, step: np.ndarray, promise: float) -> tuple[float, np.ndarray]:
        """A length up to 1 where the slope has nearly vanished, and the fractions there."""
        point = self.centre + self.shortfalls / self.width
        curve, travel, start = np.vdot(self.ridge * step, step), change / self.width, self.fractions
        fractions, priced = _onto_simplex(point + travel), change * self.loss.cost
        if curve + np.vdot(fractions - start, priced) <= 1.1 * promise:
            return 1.0, fractions
        # A row that gives all to the same class at both ends does so in between.
        moving = (fractions != start).any(axis=0)
        point, travel, start, priced = (
            part.compress(moving, axis=1) for part in (point, travel, start, priced)
        )

        def fall(length: float) -> tuple[float, np.ndarray]:
            moved = _onto_simplex(point + length * travel)
            return length * curve + np.vdot(moved - start, priced), moved

        length, fractions[:, moving] = flat_point(fall, promise)
        return length, fractions


def _onto_simplex(points: np.ndarray) -> np.ndarray:
    """The nearest point of the simplex to each column."""
    if len(points) == 2:
        return np.minimum(np.maximum((points - points[::-1] + 1) / 2, 0), 1)
    points = points - points.max(axis=0)
    inside = points > -1
    while True:
        level = ((points * inside).sum(axis=0) - 1) / inside.sum(axis=0)
        still = inside & (points > level)
        if np.array_equal(still, inside):
            return (points - level) * inside
        inside = still
