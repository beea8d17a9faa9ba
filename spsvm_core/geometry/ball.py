"""The smallest enclosing ball, from QPs on a core set of rows that grows by the farthest ones."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import qpsolvers
from sklearn.exceptions import ConvergenceWarning

from spsvm_core.geometry.distances import PointSet, inner_products

_TOLERANCE = 1e-8  # relative, on the squared radius
_MAX_ROUNDS = 200
_FEWEST_NEW_ROWS = 8
_LARGEST_SPARSE_CORE = 1000  # every level of a category may touch the ball
_ASCENT_STEPS = 5000
# The Gram matrix is singular whenever the core has more rows than the space has dimensions.
_BACK_ENDS: dict[str, dict[str, Any]] = {
    "piqp": {"eps_abs": 1e-11, "eps_rel": 0.0, "eps_duality_gap_abs": 1e-12, "eps_duality_gap_rel": 0.0},
    "proxqp": {"eps_abs": 1e-11, "max_iter": 200},
    "daqp": {"eps_prox": 1e-6, "primal_tol": 1e-11},
}


@dataclass(frozen=True, eq=False)
class Ball:
    center: np.ndarray
    squared_distances: np.ndarray  # of every row from the centre
    support: np.ndarray  # the rows that hold the ball


def smallest_ball(point_set: PointSet, candidates: np.ndarray, start: np.ndarray) -> Ball:
    """The ball around the points, held by some of the rows ``candidates``; ``start`` is a guess at them."""
    core = start
    for _ in range(_MAX_ROUNDS):
        if len(core) > _LARGEST_SPARSE_CORE and not isinstance(point_set.points, np.ndarray):
            core = candidates
            weights = _ascend(PointSet(points := point_set.points[core]))
        else:
            points = point_set.points[core]
            weights = _core_weights(inner_products(points, points))
        center = points.T @ weights
        distances = point_set.squared_distances_to(center)
        # The weighted mean is the dual value, a lower bound on the squared radius.
        floor = weights @ distances[core]
        support = core[weights > 1e-6 * weights.max()]
        outside = candidates[distances[candidates] > floor * (1 + _TOLERANCE)]
        outside = np.setdiff1d(outside, core, assume_unique=True)
        if not len(outside):
            break
        farthest = outside[np.argsort(-distances[outside])[: max(_FEWEST_NEW_ROWS, len(support))]]
        core = np.concatenate([core, farthest])
    if distances.max() > floor * (1 + 1e-4) + 1e-14 * point_set.squared_norms.max():
        warnings.warn("The enclosing ball may not be the smallest.", ConvergenceWarning, stacklevel=2)
    return Ball(center, distances, np.sort(support))


def _ascend(point_set: PointSet) -> np.ndarray:
    """The weights by accelerated projected gradients, which need no Gram matrix."""
    columns, ranks = point_set.points.T, np.arange(1, len(point_set) + 1)
    weights = ahead = np.full(len(point_set), 1 / len(point_set))
    curvature, run = 1e-3 * point_set.squared_norms.max(), 0
    for _ in range(_ASCENT_STEPS):
        target = ahead + point_set.squared_distances_to(columns @ ahead) / (2 * curvature)
        level = ((np.sort(target)[::-1].cumsum() - 1) / ranks).max()
        moved = np.maximum(target - level, 0)
        step = moved - ahead
        if np.sum((columns @ step) ** 2) > curvature * (step @ step):
            curvature *= 2
            continue
        run = 0 if step @ (moved - weights) < 0 else run + 1  # the momentum has overshot
        weights, ahead = moved, moved + run / (run + 3) * (moved - weights)
        distances = point_set.squared_distances_to(columns @ weights)
        if distances.max() <= (weights @ distances) * (1 + _TOLERANCE):
            break
    return weights


def _core_weights(gram: np.ndarray) -> np.ndarray:
    # maximise Σ α_l ‖x_l‖² − ‖Σ α_l x_l‖² over the simplex, about the core's own mean and at unit scale
    size = len(gram)
    gram = gram - gram.mean(axis=0) - gram.mean(axis=1)[:, None] + gram.mean()
    scale = gram.diagonal().max()
    best, best_gap = np.full(size, 1 / size), np.inf
    if size <= 2 or scale <= 0:
        return best
    gram = (gram + gram.T) / (2 * scale)
    norms = gram.diagonal()
    problem = qpsolvers.Problem(2 * gram, -norms, A=np.ones((1, size)), b=np.ones(1), lb=np.zeros(size))
    for name, options in _BACK_ENDS.items():
        if name not in qpsolvers.available_solvers:
            continue
        found = qpsolvers.solve_problem(problem, solver=name, **options).x
        if found is None or not np.isfinite(found).all() or found.max() <= 0:
            continue
        weights = np.maximum(found, 0) / np.maximum(found, 0).sum()
        reach = norms - 2 * gram @ weights
        gap = reach.max() - weights @ reach
        if gap < best_gap:
            best, best_gap = weights, gap
        if gap < _TOLERANCE:
            break
    return best
