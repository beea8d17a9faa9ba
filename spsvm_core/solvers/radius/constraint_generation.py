"""Solve on a working set, check every row, column and pair, and go round until the certificate holds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spsvm_core.solvers.radius.certificate import dual_value, longest_spans, primal_value, radius_term
from spsvm_core.solvers.radius.problem import PrimalDual, RadiusProblem, RadiusSolution
from spsvm_core.solvers.radius.working_set import FEWEST_ROWS, WorkingSet

_MAX_ROUNDS = 80
_ROUGH = 1e-2
_RESIDUE = 1e-6  # a share of μ, or an effect on the score, that is likely to be a solver's rounding


def solve(
    problem: RadiusProblem, tolerance: float = 1e-6, start: RadiusSolution | None = None
) -> RadiusSolution:
    """The best solution found. ``start`` solves the same rows and columns under other settings."""
    work = WorkingSet(problem, start or _first_guess(problem))
    best: RadiusSolution | None = None
    floor, fine, rough = -np.inf, tolerance / 100, _ROUGH
    for _ in range(_MAX_ROUNDS):
        # Rough solves are quicker, and their multipliers, being central, price columns more steadily.
        accuracy = fine if work.is_small() or rough < 1e-5 else max(fine, rough)
        point = work.solve(accuracy)
        bound, prices = dual_value(problem, point, work.spans)
        spans, lengths = longest_spans(problem, point, work.spans_to_look_at())
        found = _assessed(problem, point, work.spans, lengths, bound)
        floor = max(floor, bound)
        best = found if best is None or found.objective < best.objective else best
        best = replace(best, gap=_relative_gap(best.objective, floor))
        if best.gap <= tolerance and accuracy <= fine:
            break
        grew = work.update(point, prices, spans, lengths, found.gap)
        rough = min(rough, found.gap / 30) if grew else 0.0
        if found.gap > 0.05 and work.would_gain_by_descent():
            work.restart_by_descent()
            rough = 0.0
        elif accuracy <= fine and not grew:
            if not work.fall_back():
                break
            fine = max(fine / 10, 1e-12)
    assert best is not None
    for point, spans in _without_residue(work, best, fine):
        cleaned = _assessed(problem, point, spans, longest_spans(problem, point, 1)[1], floor)
        if cleaned.gap <= max(tolerance, 1.1 * best.gap):
            return cleaned
    return best


def _assessed(
    problem: RadiusProblem, point: PrimalDual, spans: np.ndarray, lengths: np.ndarray, bound: float
) -> RadiusSolution:
    r, spread = radius_term(problem, lengths)
    objective, stretched = primal_value(problem, point, spread)
    return RadiusSolution(stretched, spans, r, objective, _relative_gap(objective, bound))


def _relative_gap(objective: float, bound: float) -> float:
    return max(0.0, objective - bound) / max(objective, 1e-12)


def _without_residue(
    work: WorkingSet, best: RadiusSolution, accuracy: float
) -> Iterator[tuple[PrimalDual, np.ndarray]]:
    """An interior-point method leaves no exact zeros. These are points that have them, sparsest first."""
    half_ranges = np.sqrt(work.problem.squared_half_ranges)
    if work.problem.kind == "plus":
        if np.abs(best.point.w) @ half_ranges < _RESIDUE:
            yield replace(best.point, w=0 * half_ranges, mu=0 * half_ranges), best.spans
        return

    def zeroed(point: PrimalDual, threshold: float) -> PrimalDual:
        mu = np.where(point.mu < threshold, 0, point.mu)
        idle = (mu == 0) | (np.abs(point.w) * half_ranges < threshold)
        return replace(point, w=np.where(idle, 0, point.w), mu=mu / mu.sum())

    yield zeroed(best.point, _RESIDUE), best.spans
    work.columns = np.flatnonzero(best.point.mu >= _RESIDUE)
    yield zeroed(work.solve(accuracy), _RESIDUE / 100), work.spans
    for threshold in (1e-8, 1e-10, 1e-12):  # on unscaled data, a wide column needs very little of μ
        yield zeroed(best.point, threshold), best.spans


def _first_guess(problem: RadiusProblem) -> RadiusSolution | None:
    """On many rows, the solution on a sample of them, which tells which rows lie near the margin."""
    n_rows, n_columns = problem.X.shape
    size = max(FEWEST_ROWS, 4 * n_columns, n_rows // 8)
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
