"""The 2-norm problem by Newton steps on its dual.

With β eliminated the dual is a smooth, piecewise quadratic function of α. Each step is a small box QP over
the multipliers that are in doubt, followed by a line search. Its size does not depend on the columns.
"""

import numpy as np
import qpsolvers

from spsvm_core.solvers.box_qp import solve_box_qp
from spsvm_core.solvers.certificate import certify, relative_gap
from spsvm_core.solvers.line_search import line_search
from spsvm_core.solvers.penalty import Penalty, Response
from spsvm_core.solvers.problem import Problem, Solution, Start
from spsvm_core.solvers.working_set import WorkingSet, choose_working_set

_TINY = 1e-300


def solve_newton(problem: Problem, start: Start, backend: str, tol: float, max_steps: int) -> Solution:
    """The point reached when the gap is within ``tol``, the steps run out, or the back end fails."""
    loss, penalty = problem.loss, problem.penalty
    alpha, intercept = start.alpha, start.intercept
    _, constant_objective = loss.constant_rule()
    pull = loss.pull(alpha)
    response = penalty.respond(pull)
    # A warm start's own weights are nearer the optimum than those that its multipliers give.
    expected = loss.shortfalls(start.coef, intercept) if alpha.any() and not penalty.is_plain else None
    for _ in range(max_steps):
        shortfalls = loss.shortfalls(response.coef, intercept)
        objective = min(penalty.value(response.coef) + loss.value(shortfalls), constant_objective)
        bound = loss.earned(alpha) - np.vdot(response.coef, response.coef) - penalty.charge(response.beta)
        if relative_gap(problem, objective, bound) <= tol:
            break
        moves, expected = choose_working_set(loss, loss.shares(alpha), shortfalls, expected), None
        imbalance = loss.signed(alpha).sum(axis=1)
        hessian = moves.pulls.gram(None if penalty.is_plain else penalty.held(response))
        step = _best_amounts(moves, hessian / 2, imbalance, backend)
        if step is None:
            break
        amounts, shift = step
        change = moves.change(amounts, alpha.shape) * (1 - loss.own)
        pull_change = moves.pulls.combine(amounts).reshape(pull.shape)
        rise = amounts @ (moves.slopes - moves.balances @ shift)
        length, response = dual_line_search(penalty, pull, pull_change, rise, response)
        alpha = alpha + length * change
        alpha[alpha < 1e-12 * np.abs(change)] = 0
        pull, intercept = pull + length * pull_change, intercept + shift
    return certify(problem, response.coef, intercept, alpha, response.beta, f"newton/{backend}")


def _best_amounts(
    moves: WorkingSet, hessian: np.ndarray, imbalance: np.ndarray, backend: str
) -> tuple[np.ndarray, np.ndarray] | None:
    """The amounts that maximise the dual's quadratic model, and the change in the intercept."""
    lower, upper = moves.lower, moves.upper
    # The back end sees curvatures of 1 and slopes of at most 1, so that its tolerances mean the same always.
    width = upper - lower if moves.available is None else np.minimum(upper, moves.available.max()) - lower
    unit = 1 / np.sqrt(np.maximum(hessian.diagonal(), 1e-4 / np.maximum(width, _TINY)))
    hessian *= unit[:, None] * unit
    hessian.flat[:: len(unit) + 1] += 1e-8
    slopes = moves.slopes * unit
    steepest = max(np.abs(slopes).max(), _TINY)
    unit *= steepest
    n_balances = max(len(imbalance) - 1, 1)  # the last class's follows from the others'
    balances = moves.balances.T[:n_balances] * unit
    norms = np.maximum(np.abs(balances).max(axis=1), _TINY)
    G = h = None
    if moves.shared is not None and moves.available is not None:
        G, h = moves.shared * (unit / unit.max()), moves.available / unit.max()
    A, b = balances / norms[:, None], -imbalance[:n_balances] / norms
    qp = qpsolvers.Problem(hessian, -slopes / steepest, G, h, A, b, lower / unit, upper / unit)
    if (found := solve_box_qp(qp, backend)) is None:
        return None
    x, y = found
    if backend == "proxqp":  # its last bits vary from run to run, far below its accuracy
        x, y = x.round(10), y.round(10)
    amounts = np.where(x < lower / unit + 1e-10, lower, np.where(x > upper / unit - 1e-10, upper, x * unit))
    shift = np.zeros(len(imbalance))
    shift[:n_balances] = steepest**2 / norms * y
    return amounts, shift


def dual_line_search(
    penalty: Penalty, pull: np.ndarray, change: np.ndarray, rise: float, start: Response
) -> tuple[float, Response]:
    """How far to go along ``change``, where the dual's slope is ``rise`` at first, and the response there."""

    def slope_lost(length: float) -> tuple[float, Response]:
        response = penalty.respond(pull + length * change)
        return float(np.vdot(response.coef - start.coef, change)), response

    return line_search(slope_lost, rise)
