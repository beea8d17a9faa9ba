"""The qpsolvers back ends, each asked for the accuracy that a certificate needs."""

import warnings
from typing import Any

import numpy as np
import qpsolvers
from scipy import sparse

from spsvm_core.errors import InputError

_OPTIONS: dict[str, dict[str, Any]] = {
    "proxqp": {"eps_abs": 1e-9, "eps_rel": 0.0, "max_iter": 60},
    "daqp": {"primal_tol": 1e-11, "dual_tol": 1e-13, "iter_limit": 20_000},
    "piqp": {"eps_abs": 1e-10, "eps_rel": 1e-11, "eps_duality_gap_abs": 1e-11, "eps_duality_gap_rel": 1e-10},
    "clarabel": {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-10, "tol_feas": 1e-11},
    "osqp": {"eps_abs": 1e-8, "eps_rel": 1e-8, "max_iter": 20_000},
    "scs": {"eps_abs": 1e-8, "eps_rel": 1e-8, "max_iters": 20_000},
    "highs": {"time_limit": 10.0},
}
# Above this many entries a sparse problem is not handed to a back end that would make it dense.
_DENSE_LIMIT = 25_000_000


def installed(*names: str) -> list[str]:
    return [name for name in names if name in qpsolvers.available_solvers]


def check_solver(solver: str) -> None:
    if solver != "auto" and not installed(solver):
        choices = ", ".join(["auto", *sorted(qpsolvers.available_solvers)])
        raise InputError(f"The solver {solver!r} is not installed. Choose one of: {choices}.")


def solve_qp(
    qp: qpsolvers.Problem, backend: str, start: np.ndarray | None = None
) -> qpsolvers.Solution | None:
    """The back end's last iterate, whatever its status, or None if it has no finite one."""
    if sparse.issparse(qp.P) and backend not in qpsolvers.sparse_solvers:
        if len(qp.q) * (len(qp.q) + (0 if qp.h is None else len(qp.h))) > _DENSE_LIMIT:
            return None
        qp = _converted(qp, lambda matrix: matrix.toarray())
    elif not sparse.issparse(qp.P) and backend not in qpsolvers.dense_solvers:
        qp = _converted(qp, sparse.csc_matrix)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they repeat the status, and the certificate is the judge
        try:
            solution = qpsolvers.solve_problem(
                qp, solver=backend, initvals=start, **_OPTIONS.get(backend, {})
            )
        except (qpsolvers.QPError, ValueError, ArithmeticError, RuntimeError):
            return None
    for part, needed in ((solution.x, True), (solution.y, qp.A is not None), (solution.z, qp.G is not None)):
        if needed and (part is None or not np.size(part) or not np.isfinite(np.asarray(part, float)).all()):
            return None
    return solution


def _converted(qp: qpsolvers.Problem, convert: Any) -> qpsolvers.Problem:
    P, G, A = (None if matrix is None else convert(matrix) for matrix in (qp.P, qp.G, qp.A))
    return qpsolvers.Problem(P, qp.q, G, qp.h, A, qp.b, qp.lb, qp.ub)
