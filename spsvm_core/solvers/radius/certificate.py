"""Bounds on the optimum from above and below, computed from all the data, whatever a back end claims.

With α ≥ 0 and Σ α_l y_l = 0 on the rows, π ≥ 0 and Σπ ≤ λ on the radius constraints, and z = Σ α_l y_l x_l:

    R-SVM     Σα − max_i (½ z_i² + R_i² Σ α_l² / (4Cω_l))
    R-SVM⁺μ   Σα − max_i (½ z_i² − V_i)       with α_l ≤ Cω_l, and π_l ≤ λ/(ρN) for a soft ball
    R-SVM⁺    Σα − ½ Σ z_i² / (1 + 2V_i)      with the same limits

V_i is ½ Σ π_lm (x_li − x_mi)² over the pairs, or Σ π_l (x_li − x̄_i)² about the π-weighted mean for the
exact radius.
"""

from dataclasses import replace

import numpy as np

from spsvm_core.solvers.radius.pairs import far_pairs
from spsvm_core.solvers.radius.problem import PrimalDual, RadiusProblem

_STRETCHES = 1 + np.concatenate([[0.0], np.logspace(-10, -3, 15)])


def span_vectors(problem: RadiusProblem, spans: np.ndarray, columns: np.ndarray) -> np.ndarray:
    X = problem.X if len(columns) == problem.X.shape[1] else problem.X[:, columns]
    return X[spans[:, 0]] if problem.exact else (X[spans[:, 0]] - X[spans[:, 1]]) / np.sqrt(2)


def longest_spans(problem: RadiusProblem, point: PrimalDual, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The constraints that ask most of r, longest first, and what each asks. If exact, all of them."""
    used = np.flatnonzero(point.mu)
    scaled = problem.X[:, used]
    scaled -= point.center[used]
    scaled *= np.sqrt(point.mu[used])
    if not problem.exact:
        pairs, distances = far_pairs(scaled, count)
        return pairs, distances / 2
    distances = np.einsum("ij,ij->i", scaled, scaled)
    rows = np.argsort(-distances)
    return np.column_stack([rows, rows]), distances[rows]


def radius_term(problem: RadiusProblem, lengths: np.ndarray) -> tuple[float, float]:
    """The best r for spans of these lengths, longest first, and r plus the price of the rows outside."""
    if not len(lengths):
        return 0.0, 0.0
    outside = min(int(problem.outlier_fraction * len(problem.y)), len(lengths) - 1)
    r = float(lengths[outside])
    return r, r + float((lengths[:outside] - r).sum()) / problem.outliers


def primal_value(problem: RadiusProblem, point: PrimalDual, spread: float) -> tuple[float, PrimalDual]:
    """The objective at ``point``, stretched a little if that lifts rows that rounding left in the margin."""
    used = point.mu > 0
    margins = problem.y * (problem.X @ point.w + point.b)
    slacks = np.maximum(1 - np.outer(_STRETCHES, margins), 0)
    if problem.kind == "plus":
        values = _STRETCHES**2 * (point.w @ point.w / 2 + problem.lam * spread)
    else:
        values = _STRETCHES**2 * (point.w[used] ** 2 / point.mu[used]).sum() / 2 + problem.lam * spread
    if problem.kind == "r-svm":
        values += slacks**2 @ problem.costs / (point.mu @ problem.squared_half_ranges)
    else:
        values += slacks @ problem.costs
    stretch = _STRETCHES[values.argmin()]
    mu = point.mu * stretch**2 if problem.kind == "plus" else point.mu
    return float(values.min()), replace(point, w=stretch * point.w, b=stretch * point.b, mu=mu)


def dual_value(problem: RadiusProblem, point: PrimalDual, spans: np.ndarray) -> tuple[float, np.ndarray]:
    """The dual objective at the multipliers, made feasible first, and what each column takes off it."""
    alpha = np.clip(point.alpha, 0, np.inf if problem.kind == "r-svm" else problem.costs)
    sides = problem.y > 0, problem.y < 0
    totals = [alpha[side].sum() for side in sides]
    if max(totals) > 0:
        alpha[sides[int(np.argmax(totals))]] *= min(totals) / max(totals)
    z = (alpha * problem.y) @ problem.X
    if problem.kind == "r-svm":
        spreads = -problem.squared_half_ranges * (alpha**2 / problem.costs).sum() / 4
    else:
        spreads = _spreads(problem, point.pi, spans)
    if problem.kind == "plus":
        prices = z**2 / (2 + 4 * spreads)
        return float(alpha.sum() - prices.sum()), prices
    prices = z**2 / 2 - spreads
    return float(alpha.sum() - prices.max()), prices


def _spreads(problem: RadiusProblem, pi: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """V: each column's spread under the multipliers. A total under λ still bounds the optimum, as r ≥ 0."""
    pi = np.clip(pi, 0, problem.lam / problem.outliers)
    if not pi.any():
        return np.zeros(problem.X.shape[1])
    pi *= min(1.0, problem.lam / pi.sum())
    rows, ends = np.unique(spans, return_inverse=True)
    ends, X = ends.reshape(-1, 2), problem.X[rows]
    if problem.exact:
        weights = np.bincount(ends[:, 0], pi, len(rows))
        return weights @ (X - weights @ X / weights.sum()) ** 2
    # Through the graph of the pairs, so that nothing is as large as pairs × columns.
    links = np.zeros((len(rows), len(rows)))
    np.add.at(links, (ends[:, 0], ends[:, 1]), pi)
    links += links.T
    return np.maximum(np.einsum("ij,ij->j", X, (np.diag(links.sum(axis=1)) - links) @ X) / 2, 0)
