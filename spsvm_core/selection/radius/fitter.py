"""From training rows to fitted models: the space that is solved in, and one class against the rest."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from spsvm_core.arguments import check_choice, check_number
from spsvm_core.errors import InputError
from spsvm_core.frames import dense
from spsvm_core.selection.radius.kernels import ProximityMap
from spsvm_core.solvers.radius import RadiusProblem, RadiusSolution, solve
from spsvm_core.solvers.radius.certificate import longest_spans
from spsvm_core.solvers.radius.problem import Kind
from spsvm_core.solvers.radius.relative_margin import solve_relative_margin

_MAX_DENSE_ENTRIES = 40_000_000
_ON_THE_BALL = 1.005  # of r: the rows that hold the ball lie on it only to the solver's accuracy


@dataclass(frozen=True, eq=False)
class SoftBall:
    """The ball that a fit pays for when some rows may leave it: Σ μ_i (x_i − center_i)² ≤ r."""

    mu: np.ndarray
    center: np.ndarray
    r: float
    outside: dict[int, float]  # those rows, farthest first, each with its distance in radii


@dataclass(frozen=True, eq=False)
class RadiusFit:
    """The first axis has one entry for two classes, and otherwise one for each class."""

    coef: np.ndarray
    intercept: np.ndarray
    objective: float  # summed over the classes
    gap: float  # the largest
    mu: np.ndarray | None = None
    r: np.ndarray | None = None
    soft_balls: tuple[SoftBall, ...] = ()


def check_radius(radius: Any, outlier_fraction: Any) -> None:
    check_choice("radius", radius, ("pairwise", "exact"))
    check_number("outlier_fraction", outlier_fraction, zero=True)
    if outlier_fraction >= 1:
        raise InputError(f"outlier_fraction must be below 1; it is {outlier_fraction!r}.")
    if outlier_fraction > 0 and radius != "exact":
        raise InputError("Rows can lie only outside a ball: with an outlier_fraction, set radius to 'exact'.")


def _rows_outside(problem: RadiusProblem, found: RadiusSolution) -> dict[int, float]:
    rows, squares = longest_spans(problem, found.point, 0)
    beyond = (squares > _ON_THE_BALL * found.r) & (found.r > 0)
    return dict(zip(rows[beyond, 0].tolist(), np.sqrt(squares[beyond] / found.r).tolist(), strict=True))


class RadiusFitter:
    """Fits one set of rows under changing settings, each fit starting from the last.

    ``y`` holds class indices, and ``weights`` multiply the rows' costs.
    """

    def __init__(
        self, X: Any, y: np.ndarray, weights: np.ndarray, feature_map: ProximityMap | None, tol: float = 1e-6
    ) -> None:
        check_number("tol", tol)
        self.feature_map = feature_map
        self._features: Any = X if feature_map is None else feature_map.transform(X)
        self._weights = np.maximum(weights, 1e-9 * weights.max())
        self._tol = tol
        positives = [1] if y.max() == 1 else range(y.max() + 1)
        self._signs = [np.where(y == positive, 1.0, -1.0) for positive in positives]
        self._last: list[RadiusSolution | None] = [None] * len(self._signs)

    @cached_property
    def _varying(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The columns that vary (μ would rest on any other for free), their means, and them centred."""
        X = self._features
        highest, lowest = X.max(axis=0), X.min(axis=0)
        if sparse.issparse(X):
            highest, lowest = highest.toarray().ravel(), lowest.toarray().ravel()
        columns = np.flatnonzero(highest - lowest > 1e-14 * np.abs(highest))
        if not len(columns):
            raise InputError("No column varies among the training rows, so there is nothing to learn from.")
        if sparse.issparse(X) and X.shape[0] * len(columns) > _MAX_DENSE_ENTRIES:
            raise InputError(
                f"This model holds its table in full, and {X.shape[0]:,} rows by {len(columns):,} columns is "
                f"over its limit of {_MAX_DENSE_ENTRIES:,} cells. Use fewer columns or rows."
            )
        values = dense(X[:, columns])
        means = values.mean(axis=0)
        return columns, means, np.subtract(values, means, order="C")

    def radius_margin(
        self, kind: Kind, C: float, lam: float = 0.0, radius: str = "pairwise", outlier_fraction: float = 0.0
    ) -> RadiusFit:
        check_number("C", C)
        check_number("lam", lam, zero=True)
        check_radius(radius, outlier_fraction)
        columns, means, X = self._varying
        coef, mu = np.zeros((2, len(self._signs), self._features.shape[1]))
        # R-SVM is the same problem in any common unit of the columns, so it takes one that suits the solver.
        unit = float(np.ptp(X, axis=0).max()) / 6 if kind == "r-svm" else 1.0
        X = X if unit == 1 else X / unit
        solutions, balls = [], []
        for k, signs in enumerate(self._signs):
            problem = RadiusProblem(
                kind, X, signs, C * self._weights, lam, radius == "exact", outlier_fraction
            )
            found = self._last[k] = solve(problem, self._tol, self._last[k])
            coef[k, columns], mu[k, columns] = found.point.w / unit, found.point.mu
            solutions.append(found)
            if outlier_fraction and lam:
                center = np.zeros(mu.shape[1])
                center[columns] = found.point.center + means
                balls.append(SoftBall(mu[k], center, found.r, _rows_outside(problem, found)))
        intercept = np.array([found.point.b - found.point.w @ means / unit for found in solutions])
        objective, gap = sum(found.objective for found in solutions), max(found.gap for found in solutions)
        r = None if kind == "r-svm" else np.array([found.r for found in solutions])
        return RadiusFit(coef, intercept, objective / unit**2, gap, mu, r, tuple(balls))

    @cached_property
    def _coordinates(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The rows in no more dimensions than there are rows, and the way from there back to weights."""
        X = self._features
        if self.feature_map is None and X.shape[1] <= X.shape[0]:
            return dense(X), None
        gram = X @ X.T if self.feature_map is None else X
        values, vectors = np.linalg.eigh(dense(gram))
        kept = values > 1e-12 * values[-1]
        roots = np.sqrt(values[kept])
        return vectors[:, kept] * roots, vectors[:, kept] / roots

    def relative_margin(self, C: float, bound: float) -> RadiusFit:
        """RMM. Its kernel form is the usual one: ‖w‖ is measured in the kernel's own space."""
        check_number("C", C)
        check_number("B", bound)
        X, to_rows = self._coordinates
        found = [
            solve_relative_margin(X, signs, C * self._weights, bound, self._tol) for signs in self._signs
        ]
        coef = np.array([solution.w for solution in found])
        if to_rows is not None:
            coef = coef @ to_rows.T
            coef = coef @ self._features if self.feature_map is None else coef
        intercept = np.array([solution.b for solution in found])
        return RadiusFit(coef, intercept, sum(s.objective for s in found), max(s.gap for s in found))
