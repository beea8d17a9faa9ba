"""The rows, columns and radius constraints that a back end is given, and how they change.

A pair, or a row of the ball, enters when it needs a larger r. A column enters when its price ½ z_i² − V_i
exceeds that of every column in the set. A row of a tall table enters when it crosses the margin, and is until
then pooled with the others of its class and side.
"""

import numpy as np
from scipy import sparse

from spsvm_core.solvers.radius.certificate import (
    dual_value,
    longest_spans,
    radius_term,
    span_vectors,
)
from spsvm_core.solvers.radius.cone import CONDITIONINGS, solve_cone
from spsvm_core.solvers.radius.descent import descend
from spsvm_core.solvers.radius.newton import solve_newton
from spsvm_core.solvers.radius.problem import PrimalDual, RadiusProblem, RadiusSolution, Restricted

_FEWEST_NEW = 40  # columns, or spans, that a round may add
FEWEST_ROWS = 600  # on fewer, pooling saves nothing
_DESCENT_FROM = 300  # spans


class WorkingSet:
    def __init__(self, problem: RadiusProblem, start: RadiusSolution | None) -> None:
        self.problem = problem
        n_rows, n_columns = problem.X.shape
        self.newton = problem.kind == "plus" and 2 * n_columns >= n_rows and n_columns > 30
        self.conditioning = 0
        self.may_descend = problem.kind == "plus-mu" and not problem.exact and n_columns > 2 * n_rows
        self.last_gap = np.inf
        self.point = start.point if start else self._difference_of_means()

        self.columns = np.arange(n_columns)
        if problem.kind != "plus" and n_columns > 3 * _FEWEST_NEW:
            prices = dual_value(problem, self.point, start.spans if start else np.zeros((0, 2), dtype=int))[1]
            used = np.flatnonzero(self.point.mu > 1e-6) if start else np.zeros(0, dtype=int)
            self.columns = np.union1d(used, np.argsort(-prices)[: len(used) + _FEWEST_NEW])

        self.spans, self.pi = np.zeros((0, 2), dtype=int), np.zeros(0)
        if problem.lam > 0:
            if start:
                held = self.point.pi > 1e-6 * self.point.pi.max(initial=0)
                self.spans, self.pi = start.spans[held], self.point.pi[held]
            count = int(1.5 * problem.outliers) + len(self.spans) + _FEWEST_NEW
            self._add_spans(longest_spans(problem, self.point, count)[0][:count], count)
            if not len(self.spans):
                self._add_spans(np.array([[0, 1]]), 1)

        # Rows far from the margin are pooled, by class and side, into their mean: that relaxes the
        # problem, and loses nothing so long as each row stays on its side.
        self.alone = np.ones(n_rows, dtype=bool)
        self.inside = np.zeros(n_rows, dtype=bool)
        size = max(FEWEST_ROWS // 2, 3 * n_columns, n_rows // 16)
        if start and n_rows > 2 * size:
            margins = self._margins(self.point)
            self.inside = margins < 1
            self.alone[np.argsort(np.abs(margins - 1))[size:]] = False
            if problem.kind == "r-svm":  # its loss is not linear inside the margin
                self.alone |= self.inside

    def is_small(self) -> bool:
        return not self.newton and len(self.columns) * (self.alone.sum() + len(self.spans)) < 30000

    def would_gain_by_descent(self) -> bool:
        return self.may_descend and min(2 * len(self.columns), len(self.spans)) > _DESCENT_FROM

    def restart_by_descent(self) -> None:
        self.point, pairs = descend(self.problem, self.point.mu)
        mu, pi = self.point.mu, self.point.pi / self.problem.lam
        # Generously, as each round that this saves costs more than a few more columns and pairs.
        held = np.argsort(-pi)[: int(1.35 * (pi > 1e-6).sum())]
        self.spans, self.pi = pairs[held], self.point.pi[held]
        count, prices = int((mu > 1e-5).sum()), dual_value(self.problem, self.point, pairs)[1]
        self.columns = np.union1d(np.argsort(-mu)[:count], np.argsort(-prices)[: int(1.3 * count)])
        self.may_descend = False

    def spans_to_look_at(self) -> int:
        return 20 * len(self.spans) + _FEWEST_NEW

    def solve(self, accuracy: float) -> PrimalDual:
        problem = self.problem
        n_rows, n_columns = problem.X.shape
        labels = np.where(self.alone, 4 + np.arange(n_rows), 2 * self.inside + (problem.y > 0))
        _, first, pools = np.unique(labels, return_index=True, return_inverse=True)
        costs = np.bincount(pools, problem.costs)
        shares = sparse.csr_matrix((problem.costs / costs[pools], (pools, np.arange(n_rows))))
        spans = span_vectors(problem, self.spans, self.columns)
        X = (shares @ problem.X)[:, self.columns]
        part = Restricted(problem, self.columns, X, problem.y[first], costs, spans)
        if self.newton:
            alpha = np.bincount(pools, self.point.alpha)
            found = solve_newton(
                part, accuracy, alpha * min(1, 1 / max((alpha / costs).max(), 1e-300)), self._feasible_pi()
            )
        else:
            found = solve_cone(part, accuracy, self._weight_size(), self.conditioning)
        w, mu, center = np.zeros((3, n_columns))
        w[self.columns], mu[self.columns], center[self.columns] = found.w, found.mu, found.center
        self.point, self.pi = PrimalDual(w, found.b, mu, center, shares.T @ found.alpha, found.pi), found.pi
        return self.point

    def update(
        self, point: PrimalDual, prices: np.ndarray, spans: np.ndarray, lengths: np.ndarray, gap: float
    ) -> bool:
        """Add what ``point`` violates, and say whether there was any."""
        # Dropping what went slack could cycle, so it is done only while the gap is falling.
        may_drop, self.last_gap = gap < 0.8 * self.last_gap, min(gap, self.last_gap)
        new_spans = len(self.spans) > 0 and self._update_spans(point, spans, lengths, may_drop)
        new_columns = len(self.columns) < len(prices) and self._update_columns(point, prices, may_drop)
        crossed = ~self.alone & ((self._margins(point) < 1) != self.inside)
        self.alone |= crossed
        return new_spans or new_columns or bool(crossed.any())

    def _update_spans(
        self, point: PrimalDual, spans: np.ndarray, lengths: np.ndarray, may_drop: bool
    ) -> bool:
        problem = self.problem
        vectors = span_vectors(problem, self.spans, self.columns) - point.center[self.columns]
        held = vectors**2 @ point.mu[self.columns]
        r = radius_term(problem, np.sort(held)[::-1])[0]
        # A rough solve spreads π over every span, but no more than `enough` are ever needed.
        enough = len(self.columns) * (1 + problem.exact) + int(problem.outliers)
        active = min(int((self.pi > 0.01 * problem.lam / len(held)).sum()), enough)
        if may_drop and (self.newton or len(held) > 10 * enough):
            kept = np.sort(np.lexsort((-held, -self.pi))[: int(1.3 * active) + _FEWEST_NEW])
            self.spans, self.pi = self.spans[kept], self.pi[kept]
        grew = self._add_spans(spans[lengths > r * (1 + 1e-9)], active + _FEWEST_NEW)
        self.newton &= len(self.spans) <= 2 * enough + _FEWEST_NEW  # its QPs grow with the spans
        return grew

    def _update_columns(self, point: PrimalDual, prices: np.ndarray, may_drop: bool) -> bool:
        active = int((point.mu > 0.01 / len(self.columns)).sum())
        others = np.setdiff1d(np.argsort(-prices), self.columns, assume_unique=True)
        violated = int((prices[others] > prices[self.columns].max()).sum())
        if may_drop:
            order = np.argsort(-point.mu[self.columns])
            self.columns = self.columns[order[: int(1.25 * active) + _FEWEST_NEW]]
        # With the runners-up, which would otherwise cost a round of their own.
        self.columns = np.union1d(self.columns, others[: min(violated, active) + _FEWEST_NEW])
        return violated > 0

    def fall_back(self) -> bool:
        """Change the way of solving, which has stalled; False if there is no other."""
        self.conditioning += not self.newton
        self.newton = False
        return self.conditioning < len(CONDITIONINGS)

    def _weight_size(self) -> float:
        """√(Σ w²/μ) of the last point, which the cone program scales its variables by."""
        used = self.point.mu > 0
        size = np.sqrt((self.point.w[used] ** 2 / self.point.mu[used]).sum())
        return 1.0 if self.problem.kind == "plus" else float(np.clip(size, 1, 100))

    def _margins(self, point: PrimalDual) -> np.ndarray:
        return self.problem.y * (self.problem.X @ point.w + point.b)

    def _add_spans(self, spans: np.ndarray, most: int) -> bool:
        key = [len(self.problem.y), 1]
        new = spans[~np.isin(spans @ key, self.spans @ key)]
        if len(new) > most and not self.problem.exact:
            # One outlying row is in all the longest pairs. Half of the places go to other rows' longest.
            ends = new.ravel()
            order = np.argsort(ends, kind="stable")
            turns = np.empty(len(ends), dtype=int)
            turns[order] = np.arange(len(ends)) - np.searchsorted(ends[order], ends[order])
            turns = turns.reshape(-1, 2).max(axis=1)
            turns[: most // 2] = -1
            new = new[np.argsort(turns, kind="stable")]
        new = new[:most]
        self.spans, self.pi = np.vstack([self.spans, new]), np.r_[self.pi, np.zeros(len(new))]
        return bool(len(new))

    def _feasible_pi(self) -> np.ndarray:
        lam, total = self.problem.lam, self.pi.sum()
        if total > 0 and self.pi.max() / total <= (1 + 1e-9) / self.problem.outliers:
            return self.pi * lam / total
        return np.full(len(self.pi), lam / max(len(self.pi), 1))

    def _difference_of_means(self) -> PrimalDual:
        X, y = self.problem.X, self.problem.y
        alpha = 1 / np.where(y > 0, (y > 0).sum(), (y < 0).sum())
        z = (alpha * y) @ X
        alpha *= min(2 / max(z @ z, 1e-300), (self.problem.costs / alpha).min())
        w = (alpha * y) @ X
        return PrimalDual(
            w, 0.0, (w**2 + 1e-300) / (w**2 + 1e-300).sum(), np.zeros(len(w)), alpha, np.zeros(0)
        )
