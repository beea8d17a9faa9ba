"""The 2-norm problem with the hinge's corner rounded off: the proximal method of multipliers.

At a large cost the dual is too steep to climb from afar. The smoothed problem is a few linear solves, and as
its corner narrows it leaves only the rows near the margin. Usually that is a start, and a QP settles those
rows. Where they are too many for a QP, the narrowing goes on to the optimum.
"""

import numpy as np

from spsvm_core.frames import Matrix
from spsvm_core.solvers.certificate import certify, relative_gap
from spsvm_core.solvers.dual_newton import dual_line_search
from spsvm_core.solvers.line_search import line_search
from spsvm_core.solvers.loss import HingeLoss
from spsvm_core.solvers.matrices import scaled_rows
from spsvm_core.solvers.penalty import FixedDirections, Response
from spsvm_core.solvers.problem import Problem, Solution, Start
from spsvm_core.solvers.projections import Interval, Simplex
from spsvm_core.solvers.smoothed_hessian import LARGE, Hessian

_FIRST_WIDTH = 0.3  # in margins
_NARROWEST = 1e-7
_NARROWING = 5
_START_STAGES = 10
_WARM_WIDTH = 0.02
_STAGES = 100
_STEPS = 40
_ROUTE = "smoothed/lapack"


def smoothed_start(loss: HingeLoss, near: Start, tol: float) -> Start:
    """A point close to the optimum of ‖w‖² + loss."""
    smoothed, width = SmoothedHinge(loss, near), _FIRST_WIDTH * loss.margin
    for _ in range(_START_STAGES):
        smoothed.recentre(smoothed.fractions, width)
        smoothed.minimise(slack=1.0)
        hinge, unexplained = smoothed.hinge()
        if smoothed.n_directions <= 0.8 * near.coef.size + 30 or unexplained <= tol * hinge:
            break
        width /= _NARROWING
    smoothed.minimise(slack=0.0)
    return smoothed.point()


def solve_smoothed(problem: Problem, start: Start, tol: float) -> Solution:
    """Each stage is a proximal Newton step on the dual, with the penalty as it curves at the last."""
    loss, penalty = problem.loss, problem.penalty
    smoothed = SmoothedHinge(loss, start)
    is_close = start.alpha.any() and not penalty.is_plain
    width = (_WARM_WIDTH if is_close else _FIRST_WIDTH) * loss.margin
    centre, pull = smoothed.fractions.copy(), loss.pull(start.alpha)
    response = penalty.respond(pull)
    for _ in range(_STAGES):
        if not penalty.is_plain:
            smoothed.confine(response.coef, pull, penalty.held(response))
        heights = smoothed.heights - smoothed.rule[:, -1:]
        smoothed.recentre(centre, width)
        steps = smoothed.minimise(slack=0.3)
        smoothed.balance()
        reached = penalty.respond(smoothed.pull[:, :-1])
        # Where the linear solves are exact, a smaller gap seldom costs a stage and makes the ties sharp.
        aim = tol if smoothed.n_directions > LARGE else tol / 100
        is_near = _gap(problem, smoothed, reached) <= aim
        if is_near and (found := certify(problem, *smoothed.point(), reached.beta, _ROUTE)).gap <= tol:
            return found
        move, change = smoothed.fractions - centre, smoothed.pull[:, :-1] - pull
        rise = 0.0 if penalty.is_plain else float(np.vdot(move * loss.cost, heights + smoothed.rule[:, -1:]))
        length, response = dual_line_search(penalty, pull, change, rise, response)
        centre, pull = smoothed.fractions - (1 - length) * move, pull + length * change
        if length == 1 and steps <= 5 and not is_near:  # a harder stage was narrow enough
            width = max(width / (_NARROWING if steps <= 2 else 2), _NARROWEST * loss.margin)
    return certify(problem, *smoothed.point(), reached.beta, _ROUTE)


def _gap(problem: Problem, smoothed: "SmoothedHinge", response: Response) -> float:
    """The duality gap, from what is at hand: the certificate has the last word."""
    coef, (hinge, unexplained) = smoothed.rule[:, :-1], smoothed.hinge()
    conjugate = np.vdot(response.coef, response.coef) + problem.penalty.charge(response.beta)
    bound = hinge - unexplained + np.vdot(smoothed.pull[:, :-1], coef) - conjugate
    return relative_gap(problem, problem.penalty.value(coef) + hinge, bound)


class SmoothedHinge:
    """Newton's method on the weights, for ‖w‖² plus the smoothed hinge.

    A row splits its cost among the classes, in the fractions nearest to centre + heights / width.
    A class's height is its score plus the margin that the row requires against it. The last column of
    ``rule`` and ``pull`` is the intercept's. Call ``recentre`` before ``minimise``.
    """

    def __init__(self, loss: HingeLoss, start: Start) -> None:
        self._X, self._cost = loss.with_constant_column, loss.cost
        self._projection = Interval(loss) if loss.n_classes == 2 else Simplex(loss)
        self._ridge = np.append(np.full(loss.n_columns, 2.0), 0.0)
        self._tilt: np.ndarray | float = 0.0
        self._held: FixedDirections | None = None
        self._signed_cost = self._projection.own * loss.cost
        self.rule = np.column_stack([start.coef, start.intercept])
        self.heights = self._projection.required + self._scores(self.rule)
        self.fractions = self._projection.from_alpha(start.alpha)
        self.pull = (self._signed_cost - self.fractions * loss.cost) @ self._X
        self._is_split = self._projection.is_split(self.fractions)
        self._band = np.flatnonzero(self._is_split)
        self._support = self.fractions[:, self._band] > 0
        self._is_minimal = self._step_is_exact = False

    @property
    def n_directions(self) -> int:
        """How many margins are in doubt."""
        return self._projection.count_directions(self._support)

    def point(self) -> Start:
        return Start(self.rule[:, :-1], self.rule[:, -1], self._projection.to_alpha(self.fractions))

    def hinge(self) -> tuple[float, float]:
        """The loss, and the part of it that the fractions leave unexplained."""
        highest = self._projection.highest(self.heights) @ self._cost
        explained = np.vdot(self.fractions * self._cost, self.heights)
        return highest - np.vdot(self._signed_cost, self.heights), highest - explained

    def confine(self, coef: np.ndarray, pull: np.ndarray, held: FixedDirections) -> None:
        """From now on the weights are ``coef`` plus half of the change in ``pull``, bar what is held."""
        self.rule[:, :-1], self._held = coef, held.with_intercepts(coef.shape[1])
        self._tilt = np.column_stack([pull - 2 * coef, np.zeros(len(coef))])
        self.heights = self._projection.required + self._scores(self.rule)

    def recentre(self, centre: np.ndarray, width: float) -> None:
        """Pose the next problem, and step to where its optimum is if the same rows stay split."""
        projection, band, support = self._projection, self._band, self._support
        self._centre, self._width, self._is_minimal = centre.copy(), width, False
        self._points = centre + self.heights / width
        self._damping = self._ridge.copy()
        # Nothing else curves an intercept whose rows are all clear of the margin.
        self._damping[-1] = 1e-6 * self._cost[0] / width
        step = None
        if len(band):
            rows = self._X[band]
            drift = projection.along_face(support, self._points.take(band, 1) - self.fractions.take(band, 1))
            step = self._newton(rows, self._descent(self.pull - (drift * self._cost[band]) @ rows))
        moving, before = self._moving(self._points), self.fractions.copy()
        self._settle(moving, before.take(moving, 1), projection.nearest(self._points.take(moving, 1)))
        if step is not None and (slope := np.vdot(self._descent(self.pull), step)) > 0:
            self._is_minimal = self._advance(step, slope) == 1 and self._has_arrived(before, band)

    def minimise(self, slack: float) -> int:
        """Step until the gain is under ``slack`` times what the move from the centre costs; how often."""
        steps = 0
        while not self._is_minimal and steps < _STEPS:
            before, band, descent = self.fractions.copy(), self._band, self._descent(self.pull)
            step, steps = self._newton(self._X[band], descent), steps + 1
            if step is None:
                break
            slope = np.vdot(descent, step)
            self._is_minimal = self._advance(step, slope) == 1 and self._has_arrived(before, band)
            moved = self.fractions - self._centre
            if slope <= (slack + 1e-20) * self._width * np.vdot(moved * self._cost, moved):
                break
        return steps

    def balance(self) -> None:
        """Move the intercepts alone until Σ α y = 0, which a certificate needs more exactly than the rest."""
        for _ in range(5):
            descent, step = self.pull[:, -1:], np.zeros_like(self.rule)
            if np.abs(descent).max() <= 1e-14 * self._cost.sum():
                return
            roots = np.sqrt(self._cost[self._band] / self._width)[:, None]
            shift = Hessian(roots, self._support, self._damping[-1:], self._projection, None).solve(descent)
            if shift is None:
                return
            step[:, -1:] = shift
            self._advance(step, np.vdot(descent, shift))

    def _has_arrived(self, fractions: np.ndarray, band: np.ndarray) -> bool:
        """Whether an exact step has kept every row on its face, and so reached the minimum."""
        return (
            self._step_is_exact
            and len(band) == len(self._band)
            and bool((band == self._band).all())
            and bool(((fractions > 0) == (self.fractions > 0)).all())
        )

    def _scores(self, rule: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(rule @ self._X.T)

    def _descent(self, pull: np.ndarray) -> np.ndarray:
        descent = pull - self._ridge * self.rule
        return descent if self._held is None else self._held.remove_from(descent - self._tilt)

    def _newton(self, rows: Matrix, descent: np.ndarray) -> np.ndarray | None:
        rows = scaled_rows(rows, np.sqrt(self._cost[self._band] / self._width))
        hessian = Hessian(rows, self._support, self._damping, self._projection, self._held)
        step = hessian.solve(descent)
        self._step_is_exact = hessian.is_exact
        return step

    def _moving(self, points: np.ndarray) -> np.ndarray:
        """A row that gives all to the same class here and at ``points`` does so in between."""
        return (self._is_split | self._projection.leaves(self.fractions, points)).nonzero()[0]

    def _advance(self, step: np.ndarray, slope: float) -> float:
        """Go along ``step`` until nearly all of the slope, ``slope`` at first, is gone; how far that is."""
        nearest, change = self._projection.nearest, self._scores(step)
        travel = change / self._width
        moving = self._moving(self._points + travel)
        points, pace, start = (
            self._points.take(moving, 1),
            travel.take(moving, 1),
            self.fractions.take(moving, 1),
        )
        curve, priced = np.vdot(self._ridge * step, step), pace * (self._width * self._cost[moving])

        def slope_lost(length: float) -> tuple[float, np.ndarray]:
            moved = nearest(points + length * pace)
            return length * curve + np.vdot(moved - start, priced), moved

        length, moved = line_search(slope_lost, slope)
        self.rule += length * step
        self.heights += length * change
        self._points += length * travel
        self._settle(moving, start, moved)
        return length

    def _settle(self, moving: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
        self.fractions[:, moving] = after
        if 4 * len(moving) < len(self._cost):
            self.pull += ((before - after) * self._cost[moving]) @ self._X[moving]
        else:
            self.pull = (self._signed_cost - self.fractions * self._cost) @ self._X
        self._is_split[moving] = is_split = self._projection.is_split(after)
        self._band, self._support = moving[is_split], after.compress(is_split, 1) > 0
