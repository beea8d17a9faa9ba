"""The radius-margin problems as printed, with every constraint, in CVXPY: the tests' referee."""

import cvxpy as cp
import numpy as np


def as_printed(
    kind: str,
    X: np.ndarray,
    y: np.ndarray,
    C: float | np.ndarray,
    lam: float = 0.0,
    radius: str = "pairwise",
    outlier_fraction: float = 0.0,
) -> cp.Problem:
    """`kind` is "r-svm", "plus-mu" or "plus"; y is ±1; C may be given for each row."""
    n, d = X.shape
    w, b, slack, r = cp.Variable(d), cp.Variable(), cp.Variable(n, nonneg=True), cp.Variable()
    mu = cp.Variable(d, nonneg=True)
    constraints = [cp.multiply(y, X @ w + b) >= 1 - slack]

    def over_mu(top: cp.Variable) -> cp.Expression:
        """Σ top²/μ"""
        quotient = cp.Variable(d)
        constraints.append(cp.SOC(quotient + mu, cp.vstack([2 * top, quotient - mu]), axis=0))
        return cp.sum(quotient)

    if kind == "plus":
        objective = cp.sum_squares(w) / 2
    else:
        objective = over_mu(w) / 2
        constraints.append(cp.sum(mu) == 1)
    if kind == "r-svm":
        loss = cp.quad_over_lin(cp.multiply(np.sqrt(C), slack), mu @ (np.ptp(X, axis=0) / 2) ** 2)
        return cp.Problem(cp.Minimize(objective + loss), constraints)

    objective += cp.sum(cp.multiply(C, slack)) + lam * r
    if radius == "pairwise":
        first, second = np.triu_indices(n, 1)
        constraints.append((X[first] - X[second]) ** 2 / 2 @ (cp.square(w) if kind == "plus" else mu) <= r)
        return cp.Problem(cp.Minimize(objective), constraints)
    center, limit = cp.Variable(d), r
    if outlier_fraction:
        excess = cp.Variable(n, nonneg=True)
        objective += lam * cp.sum(excess) / (outlier_fraction * n)
        limit = r + excess
    if kind == "plus":
        distances = cp.hstack([cp.sum_squares(cp.multiply(w, row) - center) for row in X])
    else:
        distances = X**2 @ mu - 2 * X @ center + over_mu(center)
    return cp.Problem(cp.Minimize(objective), [*constraints, distances <= limit])
