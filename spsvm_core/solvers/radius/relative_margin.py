"""The relative margin machine (Shivaswamy and Jebara 2010): an SVM whose scores are confined to ±B."""

from dataclasses import dataclass

import numpy as np
import qpsolvers
from scipy import sparse

from spsvm_core.errors import InputError
from spsvm_core.solvers.backends import installed, solve_qp


@dataclass(frozen=True, eq=False)
class BoundedSolution:
    w: np.ndarray
    b: float
    objective: float
    gap: float  # relative


def solve_relative_margin(
    X: np.ndarray, y: np.ndarray, costs: np.ndarray, bound: float, tolerance: float
) -> BoundedSolution:
    """RMM for X (N, d), with labels of ±1 and `costs` as (N,), and every score within ±`bound`."""
    # minimise ½‖w‖² + Σ c ξ over (w, b, f, ξ), where f = X w + b, y f ≥ 1 − ξ, ξ ≥ 0, |f| ≤ B.
    # Naming the scores f puts X into the problem once, not three times.
    n, d = X.shape
    identity, free = sparse.eye(n), np.full(d + 1, np.inf)
    quadratic = qpsolvers.Problem(
        P=sparse.diags(np.r_[np.ones(d), np.zeros(2 * n + 1)], format="csc"),
        q=np.r_[np.zeros(d + 1 + n), costs],
        G=sparse.hstack([sparse.csc_matrix((n, d + 1)), -sparse.diags(y), -identity], format="csc"),
        h=-np.ones(n),
        A=sparse.hstack([np.c_[X, np.ones(n)], -identity, sparse.csc_matrix((n, n))], format="csc"),
        b=np.zeros(n),
        lb=np.r_[-free, np.full(n, -bound), np.zeros(n)],
        ub=np.r_[free, np.full(n, bound), np.full(n, np.inf)],
    )
    tried: list[BoundedSolution] = []
    for backend in installed("piqp", "clarabel"):
        found = solve_qp(quadratic, backend)
        if found is None or found.x is None or found.y is None or found.z is None:
            continue
        x = np.asarray(found.x)
        scores = X @ x[:d] + x[d]
        shrink = bound / max(bound, np.abs(scores).max())
        w, b = shrink * x[:d], float(shrink * x[d])
        objective = float(w @ w / 2 + costs @ np.maximum(1 - shrink * y * scores, 0))
        # The dual is Σα − ½‖Σ v x‖² − B‖α y − v‖₁ over 0 ≤ α ≤ c and Σv = 0.
        alpha, v = np.clip(found.z, 0, costs), np.mean(found.y) - np.asarray(found.y)
        floor = alpha.sum() - ((v @ X) ** 2).sum() / 2 - bound * np.abs(alpha * y - v).sum()
        tried.append(BoundedSolution(w, b, objective, max(0.0, objective - floor) / max(objective, 1e-12)))
        if tried[-1].gap <= tolerance:
            break
    if not tried:
        raise InputError("No solver could fit RMM. Put the columns on a common scale, or lower C.")
    return min(tried, key=lambda solution: solution.gap)
