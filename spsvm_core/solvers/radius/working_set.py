"""Solving on the rows, columns and radius constraints that matter, and checking all the rest."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from spsvm_core.solvers.radius.certificate import (
    dual_value,
    longest_spans,
    primal_value,
    radius_term,
    span_vectors,
)
from spsvm_core.solvers.radius.cone import CONDITIONINGS, solve_cone
from spsvm_core.solvers.radius.newton import solve_newton
from spsvm_core.solvers.radius.problem import Point, Problem, Restricted, Solution

_MAX_ROUNDS = 80
_FEWEST_NEW = 40  # columns, or spans, that a round may add
_FEWEST_ROWS = 600  # on fewer, pooling saves nothing
_ROUGH = 1e-2


def solve(problem: Problem, tolerance: float = 1e-6, start: Solution | None = None) -> Solution:
    """The best solution found. ``start`` solves the same rows and columns under other settings."""
    work = _WorkingSet(problem, start or _first_guess(problem))
    best: Solution | None = None
    floor, fine, rough = -np.inf, tolerance / 100, _ROUGH
    for _ in range(_MAX_ROUNDS):
        # Rough solves are quicker, and their multipliers, being central, price columns more steadily.
        accuracy = fine if work.is_small() or rough < 1e-5 else max(fine, rough)
        point = work.solve(accuracy)
        bound, prices = dual_value(problem, point, work.spans)
        spans, lengths = longest_spans(problem, point, work.spans_to_look_at())
        r, spread = radius_term(problem, lengths)
        objective, stretched = primal_value(problem, point, spread)
        floor = max(floor, bound)
        if best is None or objective < best.objective:
            best = Solution(stretched, work.spans, r, objective, np.inf)
        best = replace(best, gap=_relative_gap(best.objective, floor))
        if best.gap <= tolerance and accuracy <= fine:
            break
        gap = _relative_gap(objective, bound)
        grew = work.update(point, prices, spans, lengths, gap)
        rough = min(rough, gap / 30) if grew else 0.0
        if accuracy <= fine and not grew:
            if not work.fall_back():
                break
            fine = max(fine / 10, 1e-12)
    assert best is not None
    return _without_residue(problem, best, floor, max(tolerance, 1.1 * best.gap))


def _without_residue(problem: Problem, found: Solution, floor: float, allowed_gap: float) -> Solution:
    """An interior-point method leaves no exact zeros. Make as many as the certificate allows."""
    point = found.point
    effects = np.abs(point.w) * np.sqrt(problem.squared_half_ranges)
    for threshold in (1e-5, 1e-6, 1e-7, 1e-8, 1e-10):
        if problem.kind == "plus":
            w = np.where(effects.sum() < threshold, 0, point.w)
            mu = w**2
        else:
            mu = np.where(point.mu < threshold, 0, point.mu)
            w, mu = np.where((mu == 0) | (effects < threshold / 10), 0, point.w), mu / mu.sum()
        if (w == point.w).all() and (mu == point.mu).all():
            break
        cleaned = replace(point, w=w, mu=mu)
        r, spread = radius_term(problem, longest_spans(problem, cleaned, 1)[1])
        objective, cleaned = primal_value(problem, cleaned, spread)
        if (gap := _relative_gap(objective, floor)) <= allowed_gap:
            return Solution(cleaned, found.spans, r, objective, gap)
    return found


def _relative_gap(objective: float, bound: float) -> float:
    return max(0.0, objective - bound) / max(objective, 1e-12)


def _first_guess(problem: Problem) -> Solution | None:
    """On many rows, the solution on a sample of them, which tells which rows lie near the margin."""
    n_rows, n_columns = problem.X.shape
    size = max(_FEWEST_ROWS, 4 * n_columns, n_rows // 8)
    if n_rows <= 2 * size:
        return None
    rng = np.random.default_rng(0)
    classes = [np.flatnonzero(problem.y == side) for side in (-1, 1)]
    drawn = [rng.permutation(rows)[: size // 2] for rows in classes]
    shares = np.concatenate([np.full(len(b), len(a) / len(b)) for a, b in zip(classes, drawn, strict=True)])
    rows = np.concatenate(drawn)
    sample = replace(problem, X=problem.X[rows], y=problem.y[rows], costs=problem.costs[rows] * shares)
    guess = solve(sample, 1e-2)
    return replace(guess, point=replace(guess.point, alpha=np.zeros(n_rows)), spans=rows[guess.spans])


class _WorkingSet:
    def __init__(self, problem: Problem, start: Solution | None) -> None:
        self.problem = problem
        n_rows, n_columns = problem.X.shape
        self.newton = problem.kind == "plus" and 2 * n_columns >= n_rows and n_columns > 30
        self.conditioning = 0
        self.last_gap = np.inf
        self.point = start.point if start else self._difference_of_means()

        self.columns = np.arange(n_columns)
        if problem.kind != "plus" and n_columns > 3 * _FEWEST_NEW:
            prices = dual_value(problem, self.point, start.spans if start else np.zeros((0, 2), dtype=int))[1]
            held = np.flatnonzero(self.point.mu > 1e-6) if start else []
            self.columns = np.union1d(held, np.argsort(-prices)[: len(held) + _FEWEST_NEW]).astype(int)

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
        size = max(_FEWEST_ROWS // 2, 3 * n_columns, n_rows // 16)
        if start and n_rows > 2 * size:
            margins = self._margins(self.point)
            self.inside = margins < 1
            self.alone[np.argsort(np.abs(margins - 1))[size:]] = False
            if problem.kind == "r-svm":  # its loss is not linear inside the margin
                self.alone |= self.inside

    def is_small(self) -> bool:
        return not self.newton and len(self.columns) * (self.alone.sum() + len(self.spans)) < 30000

    def spans_to_look_at(self) -> int:
        return 20 * len(self.spans) + _FEWEST_NEW

    def solve(self, accuracy: float) -> Point:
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
            found = solve_cone(part, accuracy, self.conditioning)
        w, mu, center = np.zeros((3, n_columns))
        w[self.columns], mu[self.columns], center[self.columns] = found.w, found.mu, found.center
        self.point, self.pi = Point(w, found.b, mu, center, shares.T @ found.alpha, found.pi), found.pi
        return self.point

    def update(
        self, point: Point, prices: np.ndarray, spans: np.ndarray, lengths: np.ndarray, gap: float
    ) -> bool:
        """Add what ``point`` violates, and say whether there was any."""
        problem = self.problem
        # Dropping what went slack could cycle, so it is done only while the gap is falling.
        may_drop, self.last_gap = gap < 0.8 * self.last_gap, min(gap, self.last_gap)
        grew = False
        if len(self.spans):
            vectors = span_vectors(problem, self.spans, self.columns) - point.center[self.columns]
            held = vectors**2 @ point.mu[self.columns]
            r = radius_term(problem, np.sort(held)[::-1])[0]
            # A rough solve spreads π over every span, but no more than `enough` are ever needed.
            enough = len(self.columns) * (1 + problem.exact) + problem.outliers
            active = int(min((self.pi > 0.01 * problem.lam / len(held)).sum(), enough))
            if may_drop and (self.newton or len(held) > 10 * enough):
                kept = np.sort(np.lexsort((-held, -self.pi))[: int(1.3 * active) + _FEWEST_NEW])
                self.spans, self.pi = self.spans[kept], self.pi[kept]
            violated = spans[lengths > r * (1 + 1e-9)]
            grew |= self._add_spans(violated, active + _FEWEST_NEW)
            self.newton &= len(self.spans) <= 2 * enough + _FEWEST_NEW
        if len(self.columns) < len(prices):
            level = prices[self.columns].max()
            active = int((point.mu > 0.01 / len(self.columns)).sum())
            wanted = np.flatnonzero(prices > level)
            wanted = wanted[np.argsort(-prices[wanted])[: active + _FEWEST_NEW]]
            if may_drop:
                order = np.argsort(-point.mu[self.columns])
                self.columns = self.columns[order[: int(1.3 * active) + _FEWEST_NEW]]
            self.columns = np.union1d(self.columns, wanted)
            grew |= bool(len(wanted))
        margins = self._margins(point)
        crossed = ~self.alone & ((margins < 1) != self.inside)
        if crossed.any():
            self.alone |= crossed
        return grew or bool(crossed.any())

    def fall_back(self) -> bool:
        """Change the way of solving, which has stalled; False if there is no other."""
        self.conditioning += not self.newton
        self.newton = False
        return self.conditioning < len(CONDITIONINGS)

    def _margins(self, point: Point) -> np.ndarray:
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

    def _difference_of_means(self) -> Point:
        X, y = self.problem.X, self.problem.y
        alpha = 1 / np.where(y > 0, (y > 0).sum(), (y < 0).sum())
        z = (alpha * y) @ X
        alpha *= min(2 / max(z @ z, 1e-300), (self.problem.costs / alpha).min())
        w = (alpha * y) @ X
        return Point(w, 0.0, w**2 + 1e-300, np.zeros(len(w)), alpha, np.zeros(0))
