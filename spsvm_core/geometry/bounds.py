"""The exact radius of a table's rows, beside every approximation of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from spsvm_core.errors import InputError
from spsvm_core.frames import dense
from spsvm_core.geometry.ball import smallest_ball
from spsvm_core.geometry.distances import PointSet, farthest_pair

LEMMA_FACTOR = (1 + sqrt(3)) / 2


@dataclass(frozen=True, eq=False)
class RadiusBounds:
    """Radii (not squared) of the rows scaled by √μ. R_i is half the range of column i."""

    exact: float  # R, of the smallest enclosing ball
    half_diameter: float  # R_O, half the largest distance between two rows: at most R
    feature_max: float  # √(max μ_i R_i²): at most R
    feature_sum: float  # √(Σ μ_i R_i²): at least R
    lemma: float  # 1.366 R_O, Do and Kalousis's claim: sure to be at least R only up to 13 dimensions
    jung: float  # Jung's bound: always at least R
    center: np.ndarray  # of the ball, in the scaled space
    support: np.ndarray  # the rows that hold the ball; one of each set of equal rows
    farthest_pair: tuple[int, int]


class RadiusTracker:
    """Radii of the same rows under changing columns and weights, each ball started from the last."""

    def __init__(self, X: Any) -> None:
        try:
            X = check_array(X, accept_sparse="csc", dtype=np.float64, ensure_min_features=0)
        except ValueError as error:
            raise InputError(
                f"A radius needs a table of finite numbers with at least one row. {error}"
            ) from None
        self._n_rows, self._n_columns = X.shape
        if sparse.issparse(X):
            self._offset = np.zeros(self._n_columns)
            self._X = sparse.csc_matrix(X)
            self._half_ranges = (X.max(axis=0) - X.min(axis=0)).toarray().ravel() / 2
        else:
            self._offset = X.mean(axis=0)
            self._X = np.subtract(X, self._offset, order="F")
            self._half_ranges = np.ptp(X, axis=0) / 2
        self._support = np.zeros(0, dtype=int)

    def bounds(self, columns: Sequence[int] | np.ndarray | None = None, mu: Any = None) -> RadiusBounds:
        """The radii on ``columns`` (by default all), each scaled by the root of its entry in ``mu``."""
        chosen = np.arange(self._n_columns) if columns is None else np.asarray(columns, dtype=int)
        weights = np.ones(len(chosen)) if mu is None else np.asarray(mu, dtype=float)
        if weights.shape != chosen.shape or not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError(
                f"mu needs one finite weight, zero or more, for each of the {len(chosen)} columns."
            )
        roots = np.sqrt(weights)
        extents = roots * self._half_ranges[chosen]
        varying = np.flatnonzero(extents)
        first_row = dense(self._X[:1, chosen])
        center = roots * (first_row.ravel() + self._offset[chosen])
        if not len(varying):
            return RadiusBounds(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, center, np.zeros(1, dtype=int), (0, 0))

        unit = float(extents.max())
        point_set, origin = self._point_set(chosen[varying], roots[varying] / unit)
        distinct = point_set.distinct_rows()
        outermost = int(distinct[point_set.squared_norms[distinct].argmax()])
        opposite = distinct[point_set.squared_distances_to(point_set.row(outermost))[distinct].argmax()]
        start = np.union1d(np.intersect1d(self._support, distinct, assume_unique=True), [outermost, opposite])
        ball = smallest_ball(point_set, distinct, start)
        self._support = ball.support
        squared_diameter, pair = farthest_pair(point_set, distinct, ball.squared_distances)

        center[varying] = unit * (ball.center + origin)
        half_diameter = unit * sqrt(squared_diameter) / 2
        dimensions = min(np.count_nonzero(weights), self._n_rows - 1)
        jung = sqrt(2 * dimensions / (dimensions + 1)) * half_diameter
        feature_sum = unit * float(np.linalg.norm(extents / unit))
        # Where a bound is tight, the solver's last digits must not seem to break it.
        exact = unit * sqrt(ball.squared_distances.max())
        for bound in (half_diameter, jung, feature_sum):
            if abs(exact - bound) < 1e-7 * exact:
                exact = bound
        lemma = LEMMA_FACTOR * half_diameter
        return RadiusBounds(exact, half_diameter, unit, feature_sum, lemma, jung, center, ball.support, pair)

    def _point_set(self, columns: np.ndarray, scales: np.ndarray) -> tuple[PointSet, np.ndarray]:
        """The scaled rows, and where their origin lies."""
        points = self._X[:, columns]
        if not sparse.issparse(points):
            points *= scales
            return PointSet(points), self._offset[columns] * scales
        points = points @ sparse.diags(scales)
        if points.nnz < 0.1 * self._n_rows * len(columns):
            return PointSet(points.tocsr()), np.zeros(len(columns))
        origin = np.asarray(points.mean(axis=0)).ravel()
        return PointSet(points.toarray() - origin), origin


def radius_bounds(X: Any, mu: Any = None) -> RadiusBounds:
    """The smallest ball around the rows of ``X`` scaled by √``mu``, and the bounds on its radius.

    Parameters
    ----------
    X : array, data frame or sparse matrix of shape (n_rows, n_columns)
    mu : array of shape (n_columns,), optional
        A weight of zero or more for each column; all ones by default.
    """
    return RadiusTracker(X).bounds(mu=mu)
