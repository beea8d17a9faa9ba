"""Newton's method on the weights, for ‖w‖² plus a hinge whose corner is rounded off."""

import numpy as np

from spsvm_core.solvers.corners import Interval, Simplex
from spsvm_core.solvers.curvature import Hessian
from spsvm_core.solvers.line_search import flat_point
from spsvm_core.solvers.loss import HingeLoss
from spsvm_core.solvers.matrices import Matrix, scaled_rows
from spsvm_core.solvers.penalty import Held
from spsvm_core.solvers.problem import Start

_STEPS = 40


class Rounded:
    """A row splits its cost among the classes, in the fractions nearest to centre + heights / width.

    A class's height is its score plus the margin that the row requires against it. The last column of
    ``rule`` and ``pull`` is the intercept's. Call ``recentre`` before ``minimise``.
    """

    def __init__(self, loss: HingeLoss, start: Start) -> None:
        self._X, self._cost = loss.with_constant_column, loss.cost
        self._corner = Interval(loss) if loss.n_classes == 2 else Simplex(loss)
        self._ridge = np.append(np.full(loss.n_columns, 2.0), 0.0)
        self._tilt: np.ndarray | float = 0.0
        self._held: Held | None = None
        self._signed_cost = self._corner.own * loss.cost
        self.rule = np.column_stack([start.coef, start.intercept])
        self.heights = self._corner.required + self._scores(self.rule)
        self.fractions = self._corner.from_alpha(start.alpha)
        self.pull = (self._signed_cost - self.fractions * loss.cost) @ self._X
        self._is_split = self._corner.is_split(self.fractions)
        self._band = np.flatnonzero(self._is_split)
        self._support = self.fractions[:, self._band] > 0
        self._is_minimal = self._step_is_exact = False

    @property
    def n_directions(self) -> int:
        """How many margins are in doubt."""
        return self._corner.count_directions(self._support)

    def point(self) -> Start:
        return Start(self.rule[:, :-1], self.rule[:, -1], self._corner.to_alpha(self.fractions))

    def hinge(self) -> tuple[float, float]:
        """The loss, and the part of it that the fractions leave unexplained."""
        highest = self._corner.highest(self.heights) @ self._cost
        explained = np.vdot(self.fractions * self._cost, self.heights)
        return highest - np.vdot(self._signed_cost, self.heights), highest - explained

    def confine(self, coef: np.ndarray, pull: np.ndarray, held: Held) -> None:
        """From now on the weights are ``coef`` plus half of the change in ``pull``, bar what is held."""
        self.rule[:, :-1], self._held = coef, held.with_intercepts(coef.shape[1])
        self._tilt = np.column_stack([pull - 2 * coef, np.zeros(len(coef))])
        self.heights = self._corner.required + self._scores(self.rule)

    def recentre(self, centre: np.ndarray, width: float) -> None:
        """Pose the next problem, and step to where its optimum is if the same rows stay split."""
        corner, band, support = self._corner, self._band, self._support
        self._centre, self._width, self._is_minimal = centre.copy(), width, False
        self._points = centre + self.heights / width
        self._damping = self._ridge.copy()
        # Nothing else curves an intercept whose rows are all clear of the margin.
        self._damping[-1] = 1e-6 * self._cost[0] / width
        step = None
        if len(band):
            rows = self._X[band]
            drift = corner.along_face(support, self._points.take(band, 1) - self.fractions.take(band, 1))
            step = self._newton(rows, self._descent(self.pull - (drift * self._cost[band]) @ rows))
        moving, before = self._moving(self._points), self.fractions.copy()
        self._settle(moving, before.take(moving, 1), corner.nearest(self._points.take(moving, 1)))
        if step is not None and (promise := np.vdot(self._descent(self.pull), step)) > 0:
            self._is_minimal = self._advance(step, promise) == 1 and self._has_arrived(before, band)

    def minimise(self, slack: float) -> int:
        """Step until the gain is under ``slack`` times what the move from the centre costs; how often."""
        steps = 0
        while not self._is_minimal and steps < _STEPS:
            before, band, descent = self.fractions.copy(), self._band, self._descent(self.pull)
            step, steps = self._newton(self._X[band], descent), steps + 1
            if step is None:
                break
            promise = np.vdot(descent, step)
            self._is_minimal = self._advance(step, promise) == 1 and self._has_arrived(before, band)
            moved = self.fractions - self._centre
            if promise <= (slack + 1e-20) * self._width * np.vdot(moved * self._cost, moved):
                break
        return steps

    def balance(self) -> None:
        """Move the intercepts alone until Σ α y = 0, which a certificate needs more exactly than the rest."""
        for _ in range(5):
            descent, step = self.pull[:, -1:], np.zeros_like(self.rule)
            if np.abs(descent).max() <= 1e-14 * self._cost.sum():
                return
            roots = np.sqrt(self._cost[self._band] / self._width)[:, None]
            shift = Hessian(roots, self._support, self._damping[-1:], self._corner, None).solve(descent)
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
        hessian = Hessian(rows, self._support, self._damping, self._corner, self._held)
        step = hessian.solve(descent)
        self._step_is_exact = hessian.is_exact
        return step

    def _moving(self, points: np.ndarray) -> np.ndarray:
        """A row that gives all to the same class here and at ``points`` does so in between."""
        return (self._is_split | self._corner.leaves(self.fractions, points)).nonzero()[0]

    def _advance(self, step: np.ndarray, promise: float) -> float:
        """Go along ``step`` until nearly all of the slope, ``promise`` at first, is gone; how far that is."""
        nearest, change = self._corner.nearest, self._scores(step)
        travel = change / self._width
        moving = self._moving(self._points + travel)
        points, pace, start = (
            self._points.take(moving, 1),
            travel.take(moving, 1),
            self.fractions.take(moving, 1),
        )
        curve, priced = np.vdot(self._ridge * step, step), pace * (self._width * self._cost[moving])

        def fall(length: float) -> tuple[float, np.ndarray]:
            moved = nearest(points + length * pace)
            return length * curve + np.vdot(moved - start, priced), moved

        length, moved = flat_point(fall, promise)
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
        self._is_split[moving] = is_split = self._corner.is_split(after)
        self._band, self._support = moving[is_split], after.compress(is_split, 1) > 0
