"""The 1-norm problem: its dual LP in HiGHS, which keeps its basis from one budget to the next."""

import highspy
import numpy as np
from scipy import sparse

from spsvm_core.solvers.certificate import certify
from spsvm_core.solvers.loss import TubeLoss
from spsvm_core.solvers.problem import Problem, Solution

_INF = highspy.kHighsInf
_SLACK = 1e-9
# In a smaller LP, setting rows aside saves no time.
_MANY_COLUMNS, _MANY_ENTRIES = 200, 5000
_OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "presolve": "off",
    "primal_feasibility_tolerance": _SLACK,
    "dual_feasibility_tolerance": _SLACK,
}


class DualSimplex:
    """The dual LP, where r is the margin that a row requires:

        maximise Σ r α - ε Σ p β
        where    0 ≤ α ≤ cost,  Σ α y = 0,  ±z_i ≤ 1 + a β_g,  0 ≤ β ≤ λ,  Σ p β ≤ λk

    The weights are the multipliers of the constraints on z. Such a constraint enters only once it is
    violated, so wide data leave a small LP. Likewise an α outside ``likely``, a (K, N) mask, enters only
    once its margin is violated. In a large LP of two classes, the α of a row far from the margin is set
    aside at its bound until then. One instance serves problems that differ only in k.
    """

    def __init__(self, problem: Problem, likely: np.ndarray) -> None:
        self._loss = loss = problem.loss
        self._penalty, groups = problem.penalty, problem.penalty.grouping
        self._X = loss.X.tocsc() if sparse.issparse(loss.X) else loss.X
        self._unit = min(1.0, loss.cost.mean())  # α and β are held in this unit
        # When nearly every weight ties on ε the LP stops being small, and an interior point does better.
        # A large λ makes that likely, so it gets less room.
        room = (50 + loss.n_rows * (loss.n_classes - 1)) * (2 if problem.penalty.lam > 30 else 5)
        self._most_weights = max(room, len(groups.group_of) // 10)
        # Where each variable and constraint is in the LP, or -1.
        self._alpha_at = np.full(likely.shape, -1)
        self._beta_at = np.full(groups.n_groups, -1)
        self._cost_at = np.full(loss.n_rows, -1)  # a row's α add up to its cost at most
        self._weight_at = np.full((2, len(groups.group_of)), -1)  # -z, then +z
        self._aside: np.ndarray | None = None  # (K, N): the α that are constants for now
        self._sorts = isinstance(loss, TubeLoss) or (loss.n_classes == 2 and loss.n_columns >= _MANY_COLUMNS)
        self._sorted_at = 0  # how many constraints there were when rows were last set aside
        self._highs = highspy.Highs()
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._add_rows(sparse.csr_matrix((1, 0)), -_INF, _INF)  # the budget
        self._add_rows(sparse.csr_matrix((loss.n_scores, 0)), 0.0, 0.0)  # the balance of the classes
        self._add_alphas(*np.nonzero(likely))
        if len(kept := groups.kept):
            self._weight_at[1, kept] = self._add_rows(self._pull_rows(np.ones_like(kept), kept), 0.0, 0.0)

    def solve(self, problem: Problem) -> Solution | None:
        loss, penalty = self._loss, problem.penalty
        if penalty.epsilon is None:
            self._highs.changeRowBounds(0, -_INF, penalty.lam * penalty.k / self._unit)
        while True:
            self._highs.run()
            if self._aside is not None and self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
                self._add_alphas(*np.nonzero((self._alpha_at < 0) & loss.rivals))
                self._shift_bounds()
                self._aside = None
                continue
            found = self._highs.getSolution()
            if not (found.value_valid and found.dual_valid):
                return None
            # The 0 at the end is what position -1 reads.
            values = self._unit * np.fromiter([*found.col_value, 0.0], float)
            multipliers = -loss.unit * np.append(found.row_dual, 0)
            alpha, beta = values[self._alpha_at], values[self._beta_at]
            coef = np.diff(multipliers[self._weight_at], axis=0).reshape(loss.n_scores, -1)
            intercept = multipliers[1 : 1 + loss.n_scores]
            if self._aside is not None:
                alpha += self._aside
            if self._sorts and self._highs.getNumNz() > _MANY_ENTRIES:
                self._set_aside(alpha, coef, intercept)
            grew = self._aside is not None and self._bring_back(coef, intercept)
            grew |= self._add_violated_weights(alpha, beta)
            if not (grew or (self._aside is None and self._add_violated_margins(coef, intercept))):
                return certify(problem, coef, intercept, alpha, beta, "simplex/highs")
            if self._aside is not None:
                self._shift_bounds()

    def _set_aside(self, alpha: np.ndarray, coef: np.ndarray, intercept: np.ndarray) -> None:
        """Drop the α far from the margin; again only when the LP has grown, so that it cannot cycle."""
        n_constraints, is_inside = self._highs.getNumRow(), self._alpha_at >= 0
        room = 6 * n_constraints + 400
        if n_constraints < 1.2 * self._sorted_at or is_inside.sum() < 1.5 * room:
            return
        self._sorted_at = n_constraints
        distance = np.abs(self._loss.shortfalls(coef, intercept))
        is_far = is_inside & (
            distance > max(np.partition(distance[is_inside], room)[room], 1e-6 * self._loss.unit)
        )
        leaving = np.sort(self._alpha_at[is_far])
        self._highs.deleteCols(len(leaving), leaving)
        self._alpha_at[is_far] = -1
        for positions in (self._alpha_at, self._beta_at):
            positions -= np.searchsorted(leaving, positions)
        self._aside = np.where(self._alpha_at < 0, alpha, 0.0)
        self._shift_bounds()

    def _bring_back(self, coef: np.ndarray, intercept: np.ndarray) -> bool:
        """Whether any row that was set aside has crossed the margin."""
        assert self._aside is not None
        shortfalls = self._loss.shortfalls(coef, intercept)
        crossed = (self._alpha_at < 0) & (
            np.where(self._aside > 0, -shortfalls, shortfalls) > _SLACK * self._loss.unit
        )
        if crossed.any():
            self._add_alphas(*np.nonzero(crossed))
        return bool(crossed.any())

    def _shift_bounds(self) -> None:
        """Take what is set aside off the right-hand sides."""
        assert self._aside is not None
        self._aside[self._alpha_at >= 0] = 0
        balance = -self._loss.signed(self._aside).sum() / self._unit
        self._highs.changeRowBounds(1, balance, balance)
        sides, weights = np.nonzero(self._weight_at >= 0)
        taken = (2 * sides - 1) * self._loss.pull(self._aside)[0, weights]
        is_kept = self._penalty.grouping.group_of[weights] < 0
        upper = (~is_kept - taken) / self._unit
        for bounds in zip(
            self._weight_at[sides, weights], np.where(is_kept, upper, -_INF), upper, strict=True
        ):
            self._highs.changeRowBounds(*bounds)

    def _add_violated_weights(self, alpha: np.ndarray, beta: np.ndarray) -> bool:
        groups = self._penalty.grouping
        pull = self._loss.pull(alpha).ravel()
        excess = np.abs(pull) / (1 + groups.thresholds(beta)) - 1
        excess[groups.kept] = 0
        weights = np.flatnonzero(excess > _SLACK)
        weights = weights[self._weight_at[(pull[weights] > 0).astype(int), weights] < 0]
        present = np.count_nonzero(self._weight_at >= 0)
        if not len(weights) or present > self._most_weights:
            return False
        weights = np.sort(weights[np.argsort(-excess[weights], kind="stable")[: max(50, present // 2)]])
        sides, group = (pull[weights] > 0).astype(int), groups.group_of[weights]
        new = np.unique(group[self._beta_at[group] < 0])
        price, epsilon = groups.price[new], self._penalty.epsilon or 0.0
        self._beta_at[new] = self._add_columns(
            sparse.csc_matrix(price[None]), epsilon * price, self._penalty.lam
        )
        pulls = self._pull_rows(sides, weights)
        allowance = sparse.csr_matrix(
            (groups.scale[group], (np.arange(len(group)), self._beta_at[group])), pulls.shape
        )
        self._weight_at[sides, weights] = self._add_rows(pulls - allowance, -_INF, 1 / self._unit)
        return True

    def _add_violated_margins(self, coef: np.ndarray, intercept: np.ndarray) -> bool:
        absent = (self._alpha_at < 0) & self._loss.rivals
        if not absent.any():
            return False
        shortfalls = self._loss.shortfalls(coef, intercept)
        excess = shortfalls.max(axis=0) - np.where(absent, 0, shortfalls).max(axis=0)
        rows = np.flatnonzero(excess > _SLACK)
        if len(rows):
            self._add_alphas(shortfalls[:, rows].argmax(axis=0), rows)
        return len(rows) > 0

    def _add_alphas(self, rival: np.ndarray, rows: np.ndarray) -> None:
        loss, n = self._loss, len(rows)
        sides, weights = np.nonzero(self._weight_at >= 0)
        pulls = self._pulls(rival, rows, sides, weights)
        balance = sparse.coo_matrix(loss.move_signs(loss.y[rows], rival))
        capped = np.flatnonzero(self._cost_at[rows] >= 0)
        entries = np.concatenate([pulls.data, balance.data, np.ones(len(capped))])
        lp_rows = np.concatenate(
            [self._weight_at[sides, weights][pulls.col], 1 + balance.col, self._cost_at[rows[capped]]]
        )
        matrix = sparse.csc_matrix(
            (entries, (lp_rows, np.concatenate([pulls.row, balance.row, capped]))),
            (self._highs.getNumRow(), n),
        )
        self._alpha_at[rival, rows] = self._add_columns(matrix, -loss.required[rival, rows], loss.cost[rows])
        # While a row has one α its bound is enough, and the simplex method flips bounds in bulk.
        crowded = np.flatnonzero(((self._alpha_at >= 0).sum(axis=0) > 1) & (self._cost_at < 0))
        if len(crowded):
            positions = self._alpha_at[:, crowded]
            _, owner = np.nonzero(positions >= 0)
            totals = sparse.csr_matrix((np.ones(len(owner)), (owner, positions[positions >= 0])))
            self._cost_at[crowded] = self._add_rows(totals, -_INF, loss.cost[crowded] / self._unit)

    def _pull_rows(self, sides: np.ndarray, weights: np.ndarray) -> sparse.csr_matrix:
        """±z for each weight, as rows of the LP."""
        rival, rows = np.nonzero(self._alpha_at >= 0)
        pulls = self._pulls(rival, rows, sides, weights)
        shape = (len(weights), self._highs.getNumCol())
        return sparse.csr_matrix((pulls.data, (pulls.col, self._alpha_at[rival, rows][pulls.row])), shape)

    def _pulls(
        self, rival: np.ndarray, rows: np.ndarray, sides: np.ndarray, weights: np.ndarray
    ) -> sparse.coo_matrix:
        """What each α (a row here) adds to ±z of each weight (a column)."""
        score, column = np.divmod(weights, self._loss.n_columns)
        signs = self._loss.move_signs(self._loss.y[rows], rival)
        if not sparse.issparse(self._X) and self._loss.n_classes == 2:
            return sparse.coo_matrix(self._X.take(column, 1)[rows] * (2 * sides - 1) * signs)
        block = sparse.csr_matrix(self._X[:, column])[rows].tocoo()
        block.data = block.data * signs[block.row, score[block.col]] * (2 * sides[block.col] - 1)
        block.eliminate_zeros()
        return block

    def _add_columns(
        self, matrix: sparse.csc_matrix, cost: np.ndarray, upper: float | np.ndarray
    ) -> np.ndarray:
        first, n = self._highs.getNumCol(), matrix.shape[1]
        bounds = np.zeros(n), np.full(n, upper / self._unit)
        self._highs.addCols(
            n, cost / self._loss.unit, *bounds, matrix.nnz, matrix.indptr[:-1], matrix.indices, matrix.data
        )
        return first + np.arange(n)

    def _add_rows(self, matrix: sparse.csr_matrix, lower: float, upper: float | np.ndarray) -> np.ndarray:
        first, n = self._highs.getNumRow(), matrix.shape[0]
        bounds = np.full(n, lower), np.full(n, upper)
        self._highs.addRows(n, *bounds, matrix.nnz, matrix.indptr[:-1], matrix.indices, matrix.data)
        return first + np.arange(n)
