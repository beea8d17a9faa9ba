"""Which route solves a problem, and which takes over when its answer is not certified."""

from collections.abc import Iterator

import numpy as np

from spsvm_core.solvers.backends import check_solver, installed
from spsvm_core.solvers.certificate import certify
from spsvm_core.solvers.newton import solve_newton
from spsvm_core.solvers.primal import solve_printed
from spsvm_core.solvers.problem import Problem, Solution
from spsvm_core.solvers.simplex import DualSimplex
from spsvm_core.solvers.smoothing import smoothed_start


class Solver:
    """Solves problems that differ only in the budget, each from the answer to the last."""

    def __init__(self, backend: str = "auto", tol: float = 1e-6) -> None:
        check_solver(backend)
        self._named = [] if backend == "auto" else [backend]
        self._tol = tol
        self.guess = None
        self._last: Solution | None = None
        self._simplex: DualSimplex | None = None

    def solve(self, problem: Problem) -> Solution:
        """The first answer whose gap is within the tolerance, or else the one with the smallest gap."""
        best = None
        for found in self._attempts(problem):
            if found is not None and (best is None or found.gap < best.gap):
                best = found
                if best.gap <= self._tol:
                    break
        self._last = best or _no_answer(problem)
        return self._last

    def _attempts(self, problem: Problem) -> Iterator[Solution | None]:
        if problem.penalty.norm == 2:
            start = self._last or _no_answer(problem)
            alpha, intercept = start.alpha, start.intercept
            if self._last is None and start.coef.size <= min(problem.loss.n_rows, 1500):
                alpha, intercept = smoothed_start(
                    problem.loss, *(self.guess or (start.coef, intercept)), self._tol / 10
                )
                if problem.penalty.is_plain:
                    self._last = start
            backends = self._named or (
                installed("daqp", "piqp") if self._last else installed("proxqp", "daqp", "piqp")
            )
            yield solve_newton(problem, alpha, intercept, backends, self._tol / 10, 100)
        for backend in self._named:
            yield solve_printed(problem, backend)
        if problem.penalty.norm == 1:
            self._simplex = self._simplex or DualSimplex(problem)
            yield self._simplex.solve(problem)
        for backend in installed("piqp", "clarabel"):
            yield solve_printed(problem, backend)


def _no_answer(problem: Problem) -> Solution:
    loss = problem.loss
    coef, beta = np.zeros((loss.n_scores, loss.n_columns)), np.zeros(problem.penalty.grouping.n_groups)
    return certify(problem, coef, np.zeros(loss.n_scores), np.zeros_like(loss.required), beta, "none")
