"""A large box QP, solved as a small one: the variables far inside their bounds are eliminated first.

An active-set back end pays for every variable at every pivot, while LAPACK removes most of them at once.
"""

import numpy as np
import qpsolvers
from scipy.linalg import blas, lapack

from spsvm_core.solvers.backends import solve_qp

_FEWEST = 50  # with fewer to eliminate, it is quicker not to
_SHARE = 0.7  # of the variables that are off their bounds
_ROUNDS = 5


def solve_box_qp(qp: qpsolvers.Problem, backend: str) -> tuple[np.ndarray, np.ndarray] | None:
    """The optimum and the equalities' multipliers, for a QP whose optimum is expected near 0."""
    assert qp.lb is not None and qp.ub is not None
    start = np.zeros(len(qp.q))
    if backend == "daqp" and len(qp.q) > _FEWEST:
        room = np.minimum(-qp.lb, qp.ub)
        inside = np.zeros(len(room), bool)
        inside[np.argsort(-room)[: int(_SHARE * np.count_nonzero(room > 0))]] = True
        for _ in range(_ROUNDS):
            if inside.sum() < _FEWEST or (reduced := _without(qp, inside, start, backend)) is None:
                break
            x = reduced[0]
            strayed = (x < qp.lb) | (x > qp.ub)
            if qp.G is not None:
                strayed |= qp.G[qp.G @ x > qp.h].any(axis=0)
            if not (strayed & inside).any():
                return reduced
            start = np.clip(x, qp.lb, qp.ub)
            inside &= ~strayed & (x > 0.7 * qp.lb) & (x < 0.7 * qp.ub)
    found = solve_qp(qp, backend, start=start)
    return (np.asarray(found.x), np.asarray(found.y)) if found is not None and found.found else None


def _without(
    qp: qpsolvers.Problem, inside: np.ndarray, start: np.ndarray, backend: str
) -> tuple[np.ndarray, np.ndarray] | None:
    """The optimum when the variables ``inside`` have no bounds. They take up the equalities too."""
    assert qp.lb is not None and qp.ub is not None and qp.A is not None and qp.b is not None
    free, rest = inside.nonzero()[0], (~inside).nonzero()[0]
    top, n = qp.P[free], len(rest)
    root, failed = lapack.dpotrf(top.take(free, 1).T, lower=True, overwrite_a=True, clean=False)
    if failed:
        return None
    # With u = (x_rest, 1) and multipliers y:  rootᵀ x_free = -(whitened u + balances y).
    targets = np.hstack([top.take(rest, 1), qp.q[free, None], qp.A.T[free]])
    solved = blas.dtrsm(1.0, root, targets.T, side=1, lower=1, trans_a=1, overwrite_b=1).T
    whitened, balances = solved[:, : n + 1], solved[:, n + 1 :]
    unmet = np.column_stack([qp.A[:, rest], -qp.b]) - balances.T @ whitened
    stiffness = balances.T @ balances
    _, multipliers, failed = lapack.dposv(stiffness, unmet)
    if failed:
        return None
    schur = unmet.T @ multipliers - whitened.T @ whitened
    G = h = None
    if qp.G is not None and qp.h is not None and (kept := ~qp.G[:, free].any(axis=1)).any():
        G, h = qp.G[kept][:, rest], qp.h[kept]
    P, q = qp.P[rest].take(rest, 1) + schur[:n, :n], qp.q[rest] + schur[:n, n]
    found = solve_qp(qpsolvers.Problem(P, q, G, h, lb=qp.lb[rest], ub=qp.ub[rest]), backend, start[rest])
    if found is None or not found.found:
        return None
    x, known = np.empty(len(inside)), np.append(np.asarray(found.x), 1.0)
    y = multipliers @ known
    x[rest], x[free] = found.x, -blas.dtrsv(root, whitened @ known + balances @ y, lower=1, trans=1)
    return (x, y) if np.abs(qp.A @ x - qp.b).max() <= 1e-9 else None
