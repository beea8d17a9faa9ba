"""The problem as the paper prints it, on all the rows or on those near the margin."""

import numpy as np
import qpsolvers
from scipy import sparse

from spsvm_core.solvers.backends import solve_qp
from spsvm_core.solvers.certificate import certify
from spsvm_core.solvers.problem import Problem, Solution, Start


def solve_printed(problem: Problem, backend: str) -> Solution | None:
    loss = problem.loss
    found = _solve(problem, loss.rivals, np.zeros_like(loss.required), backend, f"printed/{backend}")
    return None if found is None else found[0]


def solve_near_margin(problem: Problem, start: Start, backend: str, tol: float) -> Solution | None:
    """Rows clear of the margin keep their side as a linear term, and join the QP when they cross it."""
    loss = problem.loss
    shares = loss.shares(start.alpha)
    main = np.arange(loss.n_classes)[:, None] == shares.argmax(axis=0)

    def lead(coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
        """How far each class's shortfall lies below that of the row's main class."""
        shortfalls = loss.shortfalls(coef, intercept)
        return (shortfalls * main).sum(axis=0) - shortfalls

    distance = np.where(main, np.inf, np.abs(lead(start.coef, start.intercept)))
    doubtful = ~main & (shares > 1e-6 * loss.cost)
    nearest = min(2 * start.coef.size + 100, distance.size - loss.n_rows)
    doubtful.flat[np.argpartition(distance, nearest, axis=None)[:nearest]] = True
    while True:
        is_open = doubtful.any(axis=0)
        working = (doubtful | main) & is_open & loss.rivals
        fixed = (main & ~is_open) * (1 - loss.own) * loss.cost
        found = _solve(problem, working, fixed, backend, f"near-margin/{backend}")
        if found is None:
            return None
        solution, coef, intercept = found
        overshoot = -lead(coef, intercept)
        crossed = np.flatnonzero((overshoot > 0) & ~doubtful)
        if solution.gap <= tol or not len(crossed):
            return solution
        # A QP that misses rows overshoots, so those that were crossed first on the way are the ones to add.
        order = np.argsort(distance.take(crossed) / overshoot.take(crossed))
        doubtful.flat[crossed[order[: doubtful.sum()]]] = True


def primal_qp(problem: Problem, working: np.ndarray, fixed: np.ndarray) -> qpsolvers.Problem:
    """Impose the ``working`` (class, row) constraints; the other rows' multipliers are ``fixed``."""
    # minimise  Ω + Σ cost ξ + λ (k ε + Σ γ) - pull(fixed)·(w, b)    over (w, b, ξ, u, γ, ε)
    # where     ξ ≥ shortfall,   -u ≤ w ≤ u,   a Σ u ≤ p ε + γ,   ξ, γ, ε ≥ 0,   Σ b = 0
    loss, penalty, groups = problem.loss, problem.penalty, problem.penalty.grouping
    rival, rows = np.nonzero(working)
    slack_rows, slack = np.unique(rows, return_inverse=True)
    signs = loss.move_signs(loss.y[rows], rival)
    n_w, n_b, n_u, n_groups = len(groups.group_of), loss.n_scores, len(groups.members), groups.n_groups
    margins = (loss.move_matrix(rows, signs), signs, _picks(slack, len(slack_rows)))
    blocks = [[*(-sparse.csr_matrix(block) for block in margins), None, None]]
    limits = [-loss.required[working]]
    linear = [-loss.pull(fixed).ravel(), -loss.signed(fixed).sum(axis=1), loss.cost[slack_rows]]
    lower = [np.full(n_w + n_b, -np.inf), np.zeros(len(slack_rows))]
    if n_u and (penalty.norm == 1 or not penalty.is_plain):
        members, minus_u = _picks(groups.members, n_w), -sparse.identity(n_u)
        blocks += [[members, None, None, minus_u, None], [-members, None, None, minus_u, None]]
        limits.append(np.zeros(2 * n_u))
        linear.append(np.full(n_u, float(penalty.norm == 1)))
        lower.append(np.full(n_u, -np.inf))
    if not penalty.is_plain:
        sizes = sparse.diags(groups.scale) @ _picks(groups.member_group, n_groups).T
        level = groups.price[:, None][:, : penalty.epsilon is None]  # no variable when ε is given
        excess = sparse.hstack([sparse.identity(n_groups), level])
        blocks.append([None, None, None, sizes, -excess])
        limits.append(groups.price * (penalty.epsilon or 0.0))
        linear.append(penalty.lam * np.append(np.ones(n_groups), [penalty.k] * level.shape[1]))
        lower.append(np.zeros(excess.shape[1]))
    q = np.concatenate(linear) / _scale(problem)
    position = np.arange(len(q))
    P = sparse.diags((position < n_w) * (penalty.norm == 2) * 2 / _scale(problem), format="csc")
    is_intercept = (position >= n_w) & (position < n_w + n_b)
    A, b = (sparse.csc_matrix(is_intercept * 1.0), np.zeros(1)) if n_b > 1 else (None, None)
    G, h = sparse.bmat(blocks, format="csc"), np.concatenate(limits)
    return qpsolvers.Problem(P, q, G, h, A, b, np.concatenate(lower), np.full(len(q), np.inf))


def _solve(
    problem: Problem, working: np.ndarray, fixed: np.ndarray, backend: str, route: str
) -> tuple[Solution, np.ndarray, np.ndarray] | None:
    """The certified solution, and the QP's own weights and intercept."""
    found = solve_qp(primal_qp(problem, working, fixed), backend)
    if found is None:
        return None
    groups, n_b = problem.penalty.grouping, problem.loss.n_scores
    n_w, multipliers = len(groups.group_of), _scale(problem) * np.asarray(found.z)
    alpha = fixed.copy()
    alpha[working] = multipliers[: working.sum()]
    beta = np.zeros(groups.n_groups) if problem.penalty.is_plain else multipliers[-groups.n_groups :]
    x = np.asarray(found.x)
    coef, intercept = x[:n_w].reshape(n_b, -1), x[n_w : n_w + n_b]
    return certify(problem, coef, intercept, alpha, beta, route), coef, intercept


def _scale(problem: Problem) -> float:
    return max(1.0, problem.loss.cost.mean())


def _picks(columns: np.ndarray, width: int) -> sparse.csr_matrix:
    """One row for each entry of ``columns``, with a 1 there."""
    return sparse.csr_matrix(
        (np.ones(len(columns)), columns, np.arange(len(columns) + 1)), (len(columns), width)
    )
