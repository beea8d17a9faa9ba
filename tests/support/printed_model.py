"""The paper's problems written out in CVXPY. They share no code with the product, so they can referee it."""

from collections.abc import Sequence
from typing import Any

import cvxpy as cp
import numpy as np
from scipy import sparse


def hinge(X: Any, y: np.ndarray) -> tuple[cp.Variable, cp.Variable, list[cp.Constraint]]:
    """The weights, the slacks, and the margin constraints, for class indices ``y``."""
    n_classes = y.max() + 1
    slack = cp.Variable(len(y), nonneg=True)
    w = cp.Variable((1 if n_classes == 2 else n_classes, X.shape[1]))
    b = cp.Variable(w.shape[0])
    if n_classes == 2:
        return w, slack, [cp.multiply(2 * y - 1, X @ w[0] + b[0]) >= 1 - slack]
    constraints = [cp.sum(b) == 0]
    for own, rival in np.argwhere(1 - np.eye(n_classes)):
        rows = np.flatnonzero(y == own)
        constraints.append(X[rows] @ (w[own] - w[rival]) + b[own] - b[rival] >= 2 - slack[rows])
    return w, slack, constraints


def within_tube(
    X: Any, y: np.ndarray, tube: float, censored: Any
) -> tuple[cp.Variable, cp.Variable, list[cp.Constraint]]:
    """The same for a numeric label. A censored row may be predicted too high."""
    w, slack = cp.Variable((1, X.shape[1])), cp.Variable(len(y), nonneg=True)
    residuals = y - X @ w[0] - cp.Variable()
    exact = np.flatnonzero(~np.broadcast_to(censored, len(y)))
    return w, slack, [residuals <= tube + slack, -residuals[exact] <= tube + slack[exact]]


def sp_svm(
    X: Any,
    y: np.ndarray,
    *,
    nu: float | None = None,
    epsilon: float | None = None,
    C: float = 10.0,
    C_prime: float = 1.0,
    norm: int = 2,
    groups: Sequence[Sequence[int]] | None = None,
    scales: Sequence[float] | None = None,
    kept: Sequence[int] = (),
    per_class: bool = False,
    weights: np.ndarray | None = None,
    prices: Sequence[float] | None = None,
    tube: float = 0.1,
    censored: Any = False,
) -> cp.Problem:
    """Give ``nu`` or ``epsilon``. Every column is in ``groups`` or in ``kept``; shared ones are copied.

    A ``y`` of floats is a numeric label.
    """
    groups = [[i] for i in range(X.shape[1]) if i not in kept] if groups is None else groups
    copies = [i for group in groups for i in group]
    X = X[:, [*copies, *kept]]
    w, slack, constraints = within_tube(X, y, tube, censored) if y.dtype.kind == "f" else hinge(X, y)
    owner = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    entries = np.ones(len(copies)) if scales is None else np.array(scales)[owner]
    magnitudes = cp.abs(w[:, : len(copies)])
    sizes = magnitudes @ sparse.csr_matrix((entries, (np.arange(len(copies)), owner)))
    sizes = sizes if per_class else cp.sum(sizes, axis=0)
    excess = cp.Variable(sizes.shape, nonneg=True)
    level = cp.Variable(nonneg=True) if epsilon is None else epsilon
    objective = (
        (cp.sum_squares(w) if norm == 2 else cp.sum(magnitudes))
        + C / len(y) * (cp.sum(slack) if weights is None else weights @ slack)
        + C_prime * ((nu or 0.0) * level + cp.sum(excess) / excess.size)
    )
    if prices is not None:
        level = level * np.broadcast_to(np.divide(prices, np.mean(prices)), sizes.shape)
    return cp.Problem(cp.Minimize(objective), [*constraints, sizes <= level + excess])


def optimum(problem: cp.Problem) -> float:
    return float(problem.solve(solver=cp.CLARABEL))
