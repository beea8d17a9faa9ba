"""The 2-norm problem by Newton steps on its dual.

With β eliminated the dual is a smooth, piecewise quadratic function of α. Each step is a small box QP over
the multipliers that are in doubt, followed by a line search. Its size does not depend on the columns.
"""

from dataclasses import dataclass

import numpy as np
import qpsolvers
from scipy import sparse

from spsvm_core.solvers.backends import solve_qp
from spsvm_core.solvers.certificate import certify, relative_gap
from spsvm_core.solvers.loss import HingeLoss, Matrix
from spsvm_core.solvers.penalty import Penalty, Response
from spsvm_core.solvers.problem import Problem, Solution, Start

_BUNDLES = 40


@dataclass(frozen=True, eq=False)
class _Moves:
    """Shifts of a row's share from its main class to another. The first ``n_single`` are a variable each;
    the rest go as far as they can, in bundles that share one variable between 0 and 1."""

    rows: np.ndarray
    source: np.ndarray
    target: np.ndarray
    n_single: int
    bundles: sparse.csr_matrix | None  # (bundle, bundled move): the amount


def solve_newton(
    problem: Problem,
    start: Start,
    backend: str,
    tol: float,
    max_steps: int,
) -> Solution:
    """The point reached when the gap is within ``tol``, the steps run out, or the back end fails."""
    loss, penalty = problem.loss, problem.penalty
    alpha, intercept = start.alpha, start.intercept
    _, constant_objective = loss.constant_rule()
    pull = loss.pull(alpha)
    response = penalty.respond(pull)
    for _ in range(max_steps):
        shortfalls = loss.shortfalls(response.coef, intercept)
        objective = min(penalty.value(response.coef) + loss.value(shortfalls), constant_objective)
        bound = loss.margin * alpha.sum() - np.vdot(response.coef, response.coef)
        bound -= (penalty.epsilon or 0.0) * response.beta.sum()
        if relative_gap(problem, objective, bound) <= tol:
            break
        shares = loss.shares(alpha)
        moves = _choose_moves(loss, shares, shortfalls)
        step = _newton_step(problem, response, moves, shares, shortfalls, backend)
        if step is None:
            break
        change, shift = step
        change *= loss.required > 0
        pull_change = loss.pull(change)
        gain = loss.margin * change.sum() - loss.signed(change).sum(axis=1) @ (intercept + shift)
        length, response = _line_search(penalty, pull, pull_change, gain, response)
        alpha = alpha + length * change
        alpha[alpha < 1e-12 * np.abs(change)] = 0
        pull, intercept = pull + length * pull_change, intercept + shift
    return certify(problem, response.coef, intercept, alpha, response.beta, f"newton/{backend}")


def _choose_moves(loss: HingeLoss, shares: np.ndarray, shortfalls: np.ndarray) -> _Moves:
    n = loss.n_rows
    main = shares.argmax(axis=0) if loss.n_classes > 2 else (shares[1] > shares[0]).astype(np.intp)
    main_index = main * n + np.arange(n)
    slope = (shortfalls - shortfalls.take(main_index)).ravel()
    held = shares.ravel() > 0
    held[main_index] = False
    distance = np.abs(slope)
    distance[main_index] = np.inf
    doubtful = np.flatnonzero(held | (slope > 0))
    room = min(loss.n_scores * loss.n_columns + 50, 800)
    bundled = doubtful[:0]
    if len(doubtful) > room + _BUNDLES:
        order = doubtful[np.argsort(distance[doubtful])]
        doubtful, bundled = order[:room], order[room:]
    else:
        # Rows just clear of the margin are the next to matter, and they let the classes stay in balance.
        distance[doubtful] = np.inf
        extra = min(10 + len(doubtful) // 4, len(slope) - n - len(doubtful))
        doubtful = np.concatenate([doubtful, np.argpartition(distance, extra)[:extra]])
    bundles = None
    if len(bundled):
        target, rows = np.divmod(bundled, n)
        rising = slope[bundled] > 0
        alone = np.ones(n, bool)
        alone[doubtful % n] = False
        competitors = np.bincount(rows[rising], minlength=n) + ~alone
        amounts = np.where(
            rising, shares.take(main_index[rows]) / np.maximum(competitors[rows], 1), -shares.take(bundled)
        )
        kind = np.where(rising, main[rows] * loss.n_classes + target, target * loss.n_classes + main[rows])
        depth = max(2, _BUNDLES // (loss.n_classes * (loss.n_classes - 1)))
        _, bundle = np.unique(kind * depth + np.arange(len(rows)) * depth // len(rows), return_inverse=True)
        bundles = sparse.csr_matrix((amounts, (bundle, np.arange(len(rows)))))
    target, rows = np.divmod(np.concatenate([doubtful, bundled]), n)
    return _Moves(rows, main[rows], target, len(doubtful), bundles)


def _newton_step(
    problem: Problem,
    response: Response,
    moves: _Moves,
    shares: np.ndarray,
    shortfalls: np.ndarray,
    backend: str,
) -> tuple[np.ndarray, np.ndarray] | None:
    """The change in the shares that maximises the dual's quadratic model, and the change in the intercept."""
    loss, m = problem.loss, moves.n_single
    rows, source, target = moves.rows, moves.source, moves.target
    signs = loss.move_signs(source, target)
    slope = shortfalls[target, rows] - shortfalls[source, rows]
    lower, upper = -shares[target[:m], rows[:m]], shares[source[:m], rows[:m]]
    matrix = loss.move_matrix(rows[:m], signs[:m])
    if moves.bundles is not None:
        rising = moves.bundles.data > 0
        promised = np.bincount(
            rows[m:][moves.bundles.indices[rising]], moves.bundles.data[rising], loss.n_rows
        )
        upper = np.maximum(upper - promised[rows[:m]], 0)
        matrix = _with_bundles(loss, matrix, moves.bundles, rows[m:], signs[m:])
        signs = np.vstack([signs[:m], moves.bundles @ signs[m:]])
        slope = np.concatenate([slope[:m], moves.bundles @ slope[m:]])
        count = moves.bundles.shape[0]
        lower, upper = np.concatenate([lower, np.zeros(count)]), np.concatenate([upper, np.ones(count)])
    G = h = None
    if loss.n_classes > 2:
        # Moves of one row draw on the same share.
        crowded, first, counts = np.unique(rows[:m], return_index=True, return_counts=True)
        if (counts > 1).any():
            G = np.zeros(((counts > 1).sum(), len(slope)))
            G[:, :m] = crowded[counts > 1, None] == rows[:m]
            h = upper[first[counts > 1]]
            upper = np.where(G.any(axis=0), np.inf, upper)
    hessian = problem.penalty.curvature(matrix, response)
    # Each variable is measured in the unit that gives it a curvature of 1.
    width = np.where(np.isfinite(upper), upper - lower, loss.cost.max())
    unit = 1 / np.sqrt(np.maximum(hessian.diagonal(), 1e-4 / np.maximum(width, 1e-300)))
    hessian *= unit[:, None] * unit
    hessian.flat[:: len(slope) + 1] += 1e-8
    balance = (signs[:, :-1] if loss.n_classes > 2 else signs).T * unit
    norm = np.maximum(np.abs(balance).max(axis=1), 1e-300)
    imbalance = loss.signed(shares * (1 - loss.own)).sum(axis=1)
    size = max(np.abs(slope * unit).max(), 1e-300)
    qp = qpsolvers.Problem(
        hessian,
        -slope * unit / size,
        None if G is None else G * unit / unit.max(),
        None if h is None else h / (size * unit.max()),
        balance / norm[:, None],
        -imbalance[: len(balance)] / (norm * size),
        lower / (unit * size),
        upper / (unit * size),
    )
    found = solve_qp(qp, backend, np.zeros(len(slope)))
    if found is None or not found.found:
        return None
    amounts = np.clip(found.x * unit * size, lower, upper)
    amounts = np.where(amounts - lower < 1e-10 * unit * size, lower, amounts)
    amounts = np.where(upper - amounts < 1e-10 * unit * size, upper, amounts)
    if moves.bundles is not None:
        amounts = np.concatenate([amounts[:m], amounts[m:] @ moves.bundles])
    n = loss.n_rows
    change = np.bincount(target * n + rows, amounts, shares.size) - np.bincount(
        source * n + rows, amounts, shares.size
    )
    shift = np.zeros(loss.n_scores)
    shift[: len(balance)] = np.asarray(found.y) * size / norm
    return change.reshape(shares.shape), shift


def _with_bundles(
    loss: HingeLoss, singles: Matrix, bundles: sparse.csr_matrix, rows: np.ndarray, signs: np.ndarray
) -> Matrix:
    parts = []
    for sign in signs.T:
        weights = (bundles.data * sign[bundles.indices], rows[bundles.indices], bundles.indptr.copy())
        mix = sparse.csr_matrix(weights, (bundles.shape[0], loss.n_rows))
        mix.eliminate_zeros()
        parts.append(mix @ loss.X)
    if sparse.issparse(singles):
        return sparse.vstack([singles, sparse.hstack(parts)], format="csr")
    return np.vstack([singles, np.hstack(parts)])


def _line_search(
    penalty: Penalty, pull: np.ndarray, change: np.ndarray, gain: float, start: Response
) -> tuple[float, Response]:
    """A length up to 1 where the dual's slope, ``gain`` - w·``change``, has nearly vanished."""
    low, high = 0.0, 1.0
    first = low_slope = gain - np.vdot(start.coef, change)
    response = penalty.respond(pull + change)
    high_slope = gain - np.vdot(response.coef, change)
    if first <= 0 or high_slope >= -0.1 * first:
        return 1.0, response
    for _ in range(20):
        length = low + (high - low) * min(max(low_slope / (low_slope - high_slope), 0.1), 0.9)
        response = penalty.respond(pull + length * change)
        slope = gain - np.vdot(response.coef, change)
        if abs(slope) <= 0.1 * first:
            break
        if slope > 0:
            low, low_slope = length, slope
        else:
            high, high_slope = length, slope
    return length, response
