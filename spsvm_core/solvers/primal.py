"""The problem as the paper prints it, on all the rows or on those near the margin."""

import numpy as np
import qpsolvers
from scipy import sparse

from spsvm_core.solvers.backends import solve_qp
from spsvm_core.solvers.certificate import certify
from spsvm_core.solvers.problem import Problem, Solution


def solve_printed(problem: Problem, backend: str) -> Solution | None:
    loss = problem.loss
    return _solve(problem, loss.required > 0, np.zeros_like(loss.required), backend, f"printed/{backend}")


def _solve(
    problem: Problem, working: np.ndarray, fixed: np.ndarray, backend: str, route: str
) -> Solution | None:
    """Impose the ``working`` (class, row) constraints; the other rows' multipliers are ``fixed``."""
    # minimise  Ω + Σ cost ξ + λ (k ε + Σ γ) - pull(fixed)·(w, b)    over (w, b, ξ, u, γ, ε)
    # where     ξ ≥ shortfall,   -u ≤ w ≤ u,   a Σ u ≤ ε + γ,   ξ, γ, ε ≥ 0
    loss, penalty, groups = problem.loss, problem.penalty, problem.penalty.grouping
    rival, rows = np.nonzero(working)
    slack_rows, slack = np.unique(rows, return_inverse=True)
    signs = loss.move_signs(loss.y[rows], rival)
    n_w, n_b, n_margins = len(groups.group_of), loss.n_scores, len(rows)
    blocks = [
        [
            -sparse.csr_matrix(loss.move_matrix(rows, signs)),
            -sparse.csr_matrix(signs),
            -_picks(slack, len(slack_rows)),
        ]
    ]
    limits = [np.full(n_margins, -loss.margin)]
    linear = [-loss.pull(fixed).ravel(), -loss.signed(fixed).sum(axis=1), loss.cost[slack_rows]]
    lower = [np.full(n_w + n_b, -np.inf), np.zeros(len(slack_rows))]
    n_u, n_groups = len(groups.members), groups.n_groups
    has_groups = n_groups > 0 and (penalty.norm == 1 or not penalty.is_plain)
    if has_groups:
        members, minus_u = _picks(groups.members, n_w), -sparse.identity(n_u)
        totals = sparse.diags(groups.scale) @ _picks(groups.member_group, n_groups).T
        excess = -sparse.hstack(
            [sparse.identity(n_groups), np.ones((n_groups, int(penalty.epsilon is None)))]
        )
        blocks[0] += [None, None]
        blocks += [[members, None, None, minus_u, None], [-members, None, None, minus_u, None]]
        linear.append(np.full(n_u, float(penalty.norm == 1)))
        limits.append(np.zeros(2 * n_u))
        lower.append(np.full(n_u, -np.inf))
        if not penalty.is_plain:
            blocks.append([None, None, None, totals, excess])
            linear.append(penalty.lam * np.append(np.ones(n_groups), penalty.k)[: excess.shape[1]])
            limits.append(np.full(n_groups, penalty.epsilon or 0.0))
            lower.append(np.zeros(excess.shape[1]))
    scale = max(1.0, loss.cost.mean())
    q = np.concatenate(linear) / scale
    P = sparse.diags((np.arange(len(q)) < n_w) * (2.0 * (penalty.norm == 2) / scale), format="csc")
    A = b = None
    if n_b > 1:
        A, b = (
            sparse.csc_matrix((np.ones(n_b), (np.zeros(n_b, int), n_w + np.arange(n_b))), (1, len(q))),
            np.zeros(1),
        )
    G = sparse.bmat(blocks, format="csc")
    qp = qpsolvers.Problem(
        P, q, G, np.concatenate(limits), A, b, np.concatenate(lower), np.full(len(q), np.inf)
    )
    found = solve_qp(qp, backend)
    if found is None:
        return None
    alpha = fixed.copy()
    alpha[rival, rows] = scale * found.z[:n_margins]
    beta = np.zeros(n_groups) if penalty.is_plain else scale * found.z[-n_groups:]
    return certify(problem, found.x[:n_w].reshape(n_b, -1), found.x[n_w : n_w + n_b], alpha, beta, route)


def _picks(columns: np.ndarray, width: int) -> sparse.csr_matrix:
    """One row for each entry of ``columns``, with a 1 there."""
    return sparse.csr_matrix(
        (np.ones(len(columns)), columns, np.arange(len(columns) + 1)), (len(columns), width)
    )
