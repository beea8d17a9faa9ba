"""Which route solves a problem, and which takes over when its answer is not certified.

Equal rows are merged first. Along a path each budget starts from the last. Sparse input stays sparse, and no
matrix is square in the longer side of the data.

newton       The 2-norm's usual route: Newton steps on the dual, each a box QP over the rows near the margin.
smoothed     The 2-norm with very many tight margins or classes: Newton steps on an ever sharper hinge.
near-margin  The 2-norm on tall data with a large λ: the primal QP on the rows near the margin.
simplex      The 1-norm: the dual LP, to which a weight's constraint is added once it is violated.
printed      The whole problem as the paper prints it: for a huge λ on wide data, and the last resort.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spsvm_core.solvers.backends import check_solver, installed
from spsvm_core.solvers.certificate import certify
from spsvm_core.solvers.dual_newton import solve_newton
from spsvm_core.solvers.dual_simplex import DualSimplex
from spsvm_core.solvers.loss import HingeLoss, TubeLoss
from spsvm_core.solvers.primal import solve_near_margin, solve_printed
from spsvm_core.solvers.problem import Problem, Solution, Start
from spsvm_core.solvers.smoothing import smoothed_start, solve_smoothed
from spsvm_core.solvers.working_set import BLOCK, most_singles

_NEWTON_STEPS = 100
_PROXQP_STEPS = 5
_PROXQP_MOVES = 300  # on a larger QP it takes most of a second
_MOST_IN_DOUBT = 800  # margins in doubt, from which even one QP is slower than smoothing to the end
_MOST_MULTIPLE_TIES = 30  # a row that ties among three classes is a general constraint, and no mere bound
_SMOOTHED_WEIGHTS = 1500  # the smoothed hinge factorises a matrix of this side
# Where λ outweighs ‖w‖² by this much, the problem is nearly an LP and Newton steps on its dual are short.
_NEARLY_LINEAR = 5.0
_TOO_LINEAR_FOR_NEWTON = 1e4  # on wide data they converge all the same, up to about this


class Solver:
    """Solves problems that differ only in the budget, each from the answer to the last.

    ``guess`` is a point near the first answer, if one is known.
    """

    def __init__(self, backend: str = "auto", tol: float = 1e-6, guess: Start | None = None) -> None:
        check_solver(backend)
        self._named = [] if backend == "auto" else [backend]
        self._tol, self._guess = tol, guess
        self._last: Solution | None = None
        self._simplex: DualSimplex | None = None

    def solve(self, problem: Problem) -> Solution:
        """The first answer whose gap is within the tolerance, or else the one with the smallest gap."""
        best = None
        attempts = self._linear(problem) if problem.penalty.norm == 1 else self._quadratic(problem)
        with np.errstate(all="ignore"):  # a route that overflows fails its certificate
            for found in attempts:
                if found is not None and (best is None or found.gap < best.gap):
                    best = found
                    if best.gap <= self._tol:
                        best = _centred(problem, best)
                        break
            self._last = best or certify(
                problem, *_origin(problem), np.zeros(problem.penalty.grouping.n_groups), "none"
            )
        return replace(self._last, intercept=self._last.intercept + problem.loss.offset)

    def _linear(self, problem: Problem) -> Iterator[Solution | None]:
        for backend in self._named:
            if backend != "highs":
                yield solve_printed(problem, backend)
        self._simplex = self._simplex or DualSimplex(problem, self._likely_margins(problem))
        yield self._simplex.solve(problem)
        for backend in installed("piqp", "clarabel"):
            yield solve_printed(problem, backend)

    def _quadratic(self, problem: Problem) -> Iterator[Solution | None]:
        loss = problem.loss
        linearity = _linearity(problem)
        found = None
        may_smooth = not self._named and linearity <= _NEARLY_LINEAR
        if may_smooth and self._is_too_large_for_qps(problem):
            yield (found := solve_smoothed(problem, self._known(problem), self._tol))
        start = found.start if found is not None and found.gap < 1e-2 else self._start(problem, linearity)
        if may_smooth and found is None and _is_degenerate(loss, start.alpha):
            yield solve_smoothed(problem, start, self._tol)
        interior = self._named + [name for name in installed("piqp", "clarabel") if name not in self._named]
        is_nearly_linear = loss.is_tall and linearity > _NEARLY_LINEAR
        if is_nearly_linear:
            yield solve_near_margin(problem, start, interior[0], self._tol)
        elif linearity > _TOO_LINEAR_FOR_NEWTON:
            yield solve_printed(problem, interior[0])
        for backend, steps in self._newton_backends(loss):
            # Aiming below the tolerance seldom costs a step, and makes the ties sharp.
            found = solve_newton(problem, start, backend, self._tol / 10, steps)
            if found.gap <= self._tol / 10 or backend != "proxqp":
                yield found
            if found.bound > 0:
                start = found.start
        if loss.is_tall and not is_nearly_linear:
            yield solve_near_margin(problem, start, interior[0], self._tol)
        for backend in interior:
            yield solve_printed(problem, backend)

    def _known(self, problem: Problem) -> Start:
        if self._last is not None:
            return self._last.start
        if self._guess is not None:
            return self._guess._replace(intercept=self._guess.intercept - problem.loss.offset)
        return _origin(problem)

    def _is_too_large_for_qps(self, problem: Problem) -> bool:
        loss = problem.loss
        # A QP bundles its distant rows by pair of classes, two bundles each way.
        if min(2 * loss.n_classes**2, loss.n_rows) > _MOST_IN_DOUBT // 2:
            return True
        if loss.most_on_margin <= _MOST_IN_DOUBT:
            return False
        if self._last is None:
            return True
        return _ties(loss, self._last.alpha).sum() > _MOST_IN_DOUBT // 2

    def _start(self, problem: Problem, linearity: float) -> Start:
        if self._last is not None:
            return self._known(problem)
        loss, origin = problem.loss, _origin(problem)
        if not loss.is_tall or origin.coef.size > _SMOOTHED_WEIGHTS:
            return origin
        if linearity <= _NEARLY_LINEAR:
            return smoothed_start(loss, self._known(problem), self._tol / 10)
        # The start is a standard SVM's. A lower cost stands in for a penalty that outweighs the norm.
        relieved = loss.cheaper(linearity)
        start = smoothed_start(relieved, origin, self._tol / 10)
        return start._replace(alpha=linearity * start.alpha)

    def _likely_margins(self, problem: Problem) -> np.ndarray:
        """With many rows and classes, each row has only a rival or two, which a standard SVM points out."""
        loss = problem.loss
        if loss.n_classes > 2 and loss.n_rows > 200 and (alpha := self._start(problem, 0.0).alpha).any():
            return alpha > 0
        return loss.rivals

    def _newton_backends(self, loss: HingeLoss) -> list[tuple[str, int]]:
        """ProxQP opens a small classifier's fresh fit. DAQP is over twice as fast on the rest."""
        # Where the margin can hold more rows than one QP, a step settles only a block of them.
        steps = _NEWTON_STEPS * (1 + loss.most_on_margin // BLOCK)
        if self._named:
            first = [(self._named[0], steps)]
        else:
            is_fresh = self._last is None and self._guess is None and loss.most_on_margin <= _PROXQP_MOVES
            opens = is_fresh and not isinstance(loss, TubeLoss)
            first = [(name, _PROXQP_STEPS) for name in installed("proxqp") if opens]
        return first + [(name, steps) for name in installed("daqp", "piqp")[:1]]


def _ties(loss: HingeLoss, alpha: np.ndarray) -> np.ndarray:
    """For each row, how many of its margins hold exactly."""
    return np.count_nonzero(loss.shares(alpha) > 1e-6 * loss.cost, axis=0) - 1


def _is_degenerate(loss: HingeLoss, alpha: np.ndarray) -> bool:
    """Whether so many margins hold that an active set would crawl through them.

    Classes that overlap get the same weights, and a class that cannot be found gets none. Then every row
    ties, and the dual has a whole face of optima: a QP sees only part of it, while smoothing sees it all.
    """
    ties = _ties(loss, alpha)
    return bool(ties.sum() > most_singles(loss) or (ties > 1).sum() > _MOST_MULTIPLE_TIES)


def _linearity(problem: Problem) -> float:
    """λ over the size of a weight, which is about unit / spread, and less where a low C shrinks it."""
    if problem.penalty.is_plain:
        return 0.0
    loss = problem.loss
    cost = loss.total_cost * loss.spread**2 / loss.unit
    shrinkage = np.clip(20 / max(cost, 1), 1, 4)
    return float(problem.penalty.lam * loss.spread / loss.unit * shrinkage)


def _centred(problem: Problem, found: Solution) -> Solution:
    """With no row on the margin a whole range of intercepts is optimal, and its ends predict badly."""
    loss = problem.loss
    if loss.n_classes > 2 or (np.abs(found.alpha / loss.cost - 0.5) < 0.499999).any():
        return found
    return certify(problem, found.coef, loss.best_intercept(found.coef), found.alpha, found.beta, found.route)


def _origin(problem: Problem) -> Start:
    loss = problem.loss
    return Start(
        np.zeros((loss.n_scores, loss.n_columns)), np.zeros(loss.n_scores), np.zeros_like(loss.required)
    )
