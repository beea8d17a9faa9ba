"""The 1-norm problem: its dual LP in HiGHS, which keeps its basis from one budget to the next."""

import highspy
import numpy as np
from scipy import sparse

from spsvm_core.solvers.certificate import certify
from spsvm_core.solvers.problem import Problem, Solution

_INF = highspy.kHighsInf
_SLACK = 1e-9


class DualSimplex:
    """maximise Σα - ε Σβ   where   0 ≤ α ≤ cost,  Σ α y = 0,  ±z_i ≤ 1 + a β_g,  0 ≤ β ≤ λ,  Σβ ≤ λk.

    The constraint on a weight enters only once it is violated, so wide data leave a small LP. The weights
    are those constraints' multipliers. One instance serves problems that differ only in k.
    """

    def __init__(self, problem: Problem) -> None:
        loss, groups = problem.loss, problem.penalty.grouping
        self._loss, self._penalty = loss, problem.penalty
        self._rival, self._rows = np.nonzero(loss.required)
        self._signs = loss.move_signs(loss.y[self._rows], self._rival)
        self._X = loss.X.tocsc() if sparse.issparse(loss.X) else loss.X
        self._unit = min(1.0, loss.cost.mean())  # α and β are held in this unit
        self._highs = highs = highspy.Highs()
        for option, value in (
            ("output_flag", False),
            ("presolve", "off"),
            ("primal_feasibility_tolerance", 1e-9),
            ("dual_feasibility_tolerance", 1e-9),
        ):
            highs.setOptionValue(option, value)
        n = len(self._rows)
        highs.addVars(n, np.zeros(n), loss.cost[self._rows] / self._unit)
        highs.changeColsCost(n, np.arange(n, dtype=np.int32), np.full(n, -loss.margin))
        highs.addRow(-_INF, _INF, 0, np.zeros(0, np.int32), np.zeros(0))  # row 0: the budget
        self._add_rows(sparse.csr_matrix(self._signs.T), 0.0, 0.0)
        if loss.n_classes > 2:
            by_row = sparse.csr_matrix((np.ones(n), (self._rows, np.arange(n))))
            self._add_rows(by_row, -_INF, loss.cost / self._unit)
        self._first_weight_row = highs.getNumRow()
        self._weights, self._directions = np.zeros(0, int), np.zeros(0)
        # When nearly every weight ties on ε the LP stops being small, and an interior point does better.
        self._most_weights = max(300 + 4 * n, len(groups.group_of) // 10)
        self._entered = np.zeros((2, len(groups.group_of)), bool)
        self._beta_column = np.full(groups.n_groups, -1)
        if len(groups.kept):
            self._add_weights(groups.kept, np.ones(len(groups.kept)), kept=True)

    def solve(self, problem: Problem) -> Solution | None:
        loss, penalty, groups, highs = self._loss, problem.penalty, problem.penalty.grouping, self._highs
        if penalty.epsilon is None:
            highs.changeRowBounds(0, -_INF, penalty.lam * penalty.k / self._unit)
        while True:
            highs.run()
            found = highs.getSolution()
            if not (found.value_valid and found.dual_valid):
                return None
            values = self._unit * np.array(found.col_value)
            alpha = np.zeros_like(loss.required)
            alpha[self._rival, self._rows] = values[: len(self._rows)]
            beta = np.where(self._beta_column >= 0, values[self._beta_column], 0.0)
            if not self._add_violated(loss.pull(alpha).ravel(), groups.thresholds(beta)):
                break
        multipliers = -np.array(found.row_dual)
        coef = np.bincount(
            self._weights, self._directions * multipliers[self._first_weight_row :], len(groups.group_of)
        )
        intercept = multipliers[1 : 1 + loss.n_scores]
        return certify(
            problem, coef.astype(float).reshape(loss.n_scores, -1), intercept, alpha, beta, "simplex/highs"
        )

    def _add_violated(self, pull: np.ndarray, thresholds: np.ndarray) -> bool:
        excess = np.abs(pull) / (1 + thresholds) - 1
        weights = np.flatnonzero(excess > _SLACK)
        weights = weights[~self._entered[(pull[weights] > 0).astype(int), weights]]
        if not len(weights) or len(self._weights) > self._most_weights:
            return False
        weights = np.sort(
            weights[np.argsort(-excess[weights], kind="stable")[: max(50, len(self._weights) // 2)]]
        )
        self._add_weights(weights, np.sign(pull[weights]))
        return True

    def _add_weights(self, weights: np.ndarray, directions: np.ndarray, kept: bool = False) -> None:
        score, column = np.divmod(weights, self._loss.n_columns)
        block = sparse.csc_matrix(self._X[:, column])[self._rows].tocoo()
        entries = block.data * self._signs[block.row, score[block.col]] * directions[block.col]
        rows, columns = block.col, block.row
        if not kept:
            groups = self._penalty.grouping
            group = groups.group_of[weights]
            self._add_betas(np.unique(group[self._beta_column[group] < 0]))
            entries = np.concatenate([entries, -groups.scale[group]])
            rows = np.concatenate([rows, np.arange(len(weights))])
            columns = np.concatenate([columns, self._beta_column[group]])
        matrix = sparse.csr_matrix((entries, (rows, columns)), (len(weights), self._highs.getNumCol()))
        matrix.eliminate_zeros()
        self._add_rows(matrix, 0.0 if kept else -_INF, 0.0 if kept else 1 / self._unit)
        self._entered[slice(None) if kept else (directions > 0).astype(int), weights] = True
        self._weights = np.concatenate([self._weights, weights])
        self._directions = np.concatenate([self._directions, directions])

    def _add_betas(self, groups: np.ndarray) -> None:
        n = len(groups)
        self._beta_column[groups] = self._highs.getNumCol() + np.arange(n)
        costs, upper = np.full(n, self._penalty.epsilon or 0.0), np.full(n, self._penalty.lam / self._unit)
        starts = np.arange(n, dtype=np.int32)
        self._highs.addCols(n, costs, np.zeros(n), upper, n, starts, np.zeros(n, np.int32), np.ones(n))

    def _add_rows(self, matrix: sparse.csr_matrix, lower: float, upper: float | np.ndarray) -> None:
        n = matrix.shape[0]
        self._highs.addRows(
            n,
            np.full(n, lower),
            np.full(n, upper),
            matrix.nnz,
            matrix.indptr[:-1],
            matrix.indices,
            matrix.data,
        )
