"""The duality gap, from the data alone: no solver's status or objective value is believed.

The gap is (upper − lower) / upper. The upper bound is the objective at (w, b). The lower one is the dual at a
back end's multipliers, made feasible: 0 ≤ α_l ≤ Cω_l/N, Σ α_l y_l = 0, 0 ≤ β_g ≤ λ and Σ p_g β_g ≤ λk. With
z = Σ α_l y_l x_l, it is Σα − ¼ Σ (|z_i| − a_g β_g)₊² for the 2-norm. For the 1-norm it is Σα, with α scaled
down until |z_i| ≤ 1 + a_g β_g. A numeric label's row is two hinge rows, one for each side of the tube.
Always-kept columns can bring the 1-norm's optimum to 0, so there the denominator has a floor.
"""

import numpy as np

from spsvm_core.frames import dense
from spsvm_core.solvers.problem import Problem, Solution

_ROUNDING = 1e-12
_TINY = np.finfo(float).tiny


def certify(
    problem: Problem, coef: np.ndarray, intercept: np.ndarray, alpha: np.ndarray, beta: np.ndarray, route: str
) -> Solution:
    """Bound the optimum from above by (w, b), and from below by the nearest feasible (α, β)."""
    coef, intercept, objective = _upper_bound(problem, coef, intercept)
    alpha = _feasible_alpha(problem, alpha)
    beta = problem.penalty.feasible(beta)
    bound = _lower_bound(problem, alpha, beta)
    return Solution(
        coef, intercept, alpha, beta, objective, bound, relative_gap(problem, objective, bound), route
    )


def relative_gap(problem: Problem, objective: float, bound: float) -> float:
    # Always-kept columns that separate the classes bring the 1-norm optimum to 0, so it needs a floor.
    free_columns = problem.penalty.norm == 1 and len(problem.penalty.grouping.kept) > 0
    floor = 1e-6 * problem.loss.unit * min(problem.loss.total_cost, 1.0) if free_columns else _TINY
    gap = abs(objective - bound) / max(objective, floor)
    return gap if np.isfinite(gap) else np.inf


def _upper_bound(
    problem: Problem, coef: np.ndarray, intercept: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    loss, penalty = problem.loss, problem.penalty
    if loss.n_classes > 2:
        intercept = intercept - intercept.mean()
    shortfalls = loss.shortfalls(coef, intercept)
    objective = penalty.value(coef) + loss.value(shortfalls)
    worst = shortfalls.max() / loss.margin
    if 0 < worst < 1e-3:
        # At a large cost, rounding on the margin outweighs the whole objective. Stretching clears it.
        stretch = (1 + _ROUNDING) / (1 - worst)
        stretched = penalty.value(stretch * coef) + loss.value(
            loss.shortfalls(stretch * coef, stretch * intercept)
        )
        if stretched < objective:
            coef, intercept, objective = stretch * coef, stretch * intercept, stretched
    constant, constant_objective = loss.constant_rule()
    if not constant_objective > objective:  # weights that do no better than none are noise
        return np.zeros_like(coef), constant, float(constant_objective)
    return coef, intercept, objective


def _feasible_alpha(problem: Problem, alpha: np.ndarray) -> np.ndarray:
    """``alpha`` within its box, and pulling on nothing that is unpenalised."""
    loss, penalty = problem.loss, problem.penalty
    alpha = np.where(loss.rivals & (alpha > 0), alpha, 0.0)
    alpha *= loss.cost / np.maximum(alpha.sum(axis=0), loss.cost)
    free = np.ones((loss.n_rows, 1))
    if penalty.norm == 1 and len(kept := penalty.grouping.kept):
        columns = loss.X[:, kept[kept < loss.n_columns]]
        free = np.hstack([free, dense(columns)])
        free /= np.maximum(np.abs(free).max(axis=0), _TINY)
    for _ in range(4):
        residual = (loss.signed(alpha) @ free).ravel()
        if np.abs(residual).max() <= _ROUNDING * alpha.sum():
            return alpha
        # The least relative change that cancels the residual, scaled so that no multiplier grows.
        rival, rows = np.nonzero(alpha)
        pulls = (loss.move_signs(loss.y[rows], rival)[:, :, None] * free[rows, None, :]).reshape(
            len(rows), -1
        )
        normal = pulls.T @ (alpha[rival, rows, None] * pulls)
        factor = np.maximum(1 - pulls @ np.linalg.lstsq(normal, residual)[0], 0)
        alpha[rival, rows] *= factor / max(factor.max(), 1)
    return np.zeros_like(alpha)


def _lower_bound(problem: Problem, alpha: np.ndarray, beta: np.ndarray) -> float:
    loss, penalty = problem.loss, problem.penalty
    magnitudes, thresholds = np.abs(loss.pull(alpha)).ravel(), penalty.grouping.thresholds(beta)
    linear, charge = loss.earned(alpha), penalty.charge(beta)
    if penalty.norm == 2:
        excess = np.maximum(magnitudes - thresholds, 0)
        return max(float(linear - excess @ excess / 4 - charge), 0.0)
    overshoot = (magnitudes / (1 + thresholds))[penalty.grouping.members].max(initial=1.0)
    return max(float(linear / overshoot - charge), 0.0)
