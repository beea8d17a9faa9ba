"""R-SVM⁺ on wide data: Newton steps on the dual, each a QP whose size does not depend on the columns.

R-SVM⁺ keeps every column, so its cone program cannot be made narrow. Its dual is smooth:

    maximise Σα − ½ Σ z_i² / (1 + 2 V_i)     over 0 ≤ α ≤ c, Σ α y = 0, π ≥ 0, Σπ = λ

and w = z / (1 + 2V).
"""

import numpy as np
import qpsolvers
from scipy.linalg import block_diag

from spsvm_core.solvers.backends import solve_qp
from spsvm_core.solvers.loss import best_intercept
from spsvm_core.solvers.radius.problem import PrimalDual, Restricted

_MAX_STEPS = 25


class _Dual:
    """Minus the dual objective at v = (α, π), and what follows from v."""

    def __init__(self, part: Restricted, squares: np.ndarray, v: np.ndarray) -> None:
        self.v = v
        self.alpha, self.pi = np.split(v, [len(part.y)])
        spreads = self.pi @ squares
        self.center = np.zeros(len(spreads))
        if part.problem.exact and len(self.pi):
            self.center = self.pi @ part.spans / self.pi.sum()
            spreads -= self.pi.sum() * self.center**2
        z = (self.alpha * part.y) @ part.X
        self.damping = 1 + 2 * np.maximum(spreads, 0)
        self.w = z / self.damping
        self.value = float(z @ self.w / 2 - self.alpha.sum())


def solve_newton(part: Restricted, tolerance: float, alpha: np.ndarray, pi: np.ndarray) -> PrimalDual:
    """Solve from the feasible multipliers ``alpha`` and ``pi``."""
    problem, n, p = part.problem, len(part.y), len(part.spans)
    signed, squares = part.y[:, None] * part.X, part.spans**2
    upper = np.r_[part.costs, np.full(p, problem.lam / problem.outliers)]
    sums = block_diag(part.y, np.ones(p)) if p else part.y[None, :]
    here = _Dual(part, squares, np.r_[alpha, pi])
    for _ in range(_MAX_STEPS):
        w = here.w
        offsets = (part.spans - here.center) ** 2 if problem.exact else squares
        gradient = np.r_[signed @ w - 1, -offsets @ w**2]
        if _gap(part, here, gradient) <= tolerance * abs(here.value):
            break
        jacobian = np.vstack([signed, -2 * offsets * w]) / np.sqrt(here.damping)
        hessian = jacobian @ jacobian.T
        if problem.exact and p:
            scaled = (part.spans - here.center) * w
            hessian[n:, n:] += 2 / problem.lam * scaled @ scaled.T
        step = _newton_step(hessian, gradient, sums, -here.v, upper - here.v)
        if step is None:
            break
        for length in 0.5 ** np.arange(20):
            there = _Dual(part, squares, np.clip(here.v + length * step, 0, upper))
            if there.value <= here.value + 0.1 * length * (gradient @ step) + 1e-11 * abs(here.value):
                break
        else:
            break
        here = there
    b = _best_intercept(part, part.X @ here.w)
    return PrimalDual(here.w, b, here.w**2, here.center, here.alpha, here.pi)


def _newton_step(
    hessian: np.ndarray, gradient: np.ndarray, sums: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> np.ndarray | None:
    scale = np.minimum(1 / np.sqrt(hessian.diagonal() + 1e-300), upper - lower)
    hessian = scale[:, None] * hessian * scale + 1e-9 * np.eye(len(scale))
    rows = sums * scale
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    quadratic = qpsolvers.Problem(
        hessian, scale * gradient, A=rows, b=np.zeros(len(rows)), lb=lower / scale, ub=upper / scale
    )
    # An active-set method lands exactly on the bounds, which keeps the working set clean.
    found = solve_qp(quadratic, "daqp", start=np.zeros(len(scale)))
    return None if found is None else scale * found.x


def _gap(part: Restricted, here: _Dual, gradient: np.ndarray) -> float:
    problem, n = part.problem, len(part.y)
    scores = part.y * (gradient[:n] + 1)
    slacks = np.maximum(1 - part.y * (scores + _best_intercept(part, scores)), 0)
    lengths = np.sort(-gradient[n:])[::-1]
    shares = np.clip(problem.outliers - np.arange(len(lengths)), 0, 1) / problem.outliers
    return float(here.w @ here.w / 2 + problem.lam * shares @ lengths + part.costs @ slacks + here.value)


def _best_intercept(part: Restricted, scores: np.ndarray) -> float:
    return best_intercept(part.y - scores, part.costs, part.costs[part.y > 0].sum())
