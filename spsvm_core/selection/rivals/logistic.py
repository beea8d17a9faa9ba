"""L1-penalised logistic regression, one class against the rest where there are over two.

scikit-learn is retiring the only one of its solvers that is quick at this, so L-BFGS-B solves it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.retraining import row_weights
from spsvm_core.selection.rivals.ranking import (
    UNTIL_FULL,
    Ranking,
    budget_method,
    falling_penalties,
    first_to_fill,
)
from spsvm_core.solvers.matrices import column_squares

_FEWEST_ADDED = 20
_KEPT_PENALTY = 0.05  # of λ; with none, a kept column that separates the classes would grow without end


def _minimise(X: Any, y: np.ndarray, weights: np.ndarray, lams: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The weights, then the intercept, that minimise Σ ω log-loss + Σ λ |w|, with w = w⁺ - w⁻."""
    # Columns of one size converge together.
    unit = 1 / np.sqrt(np.append(column_squares(X), len(y)) / len(y))
    costs = np.tile(np.append(lams, 0) * unit, 2)

    def objective(parts: np.ndarray) -> tuple[float, np.ndarray]:
        rule = np.subtract(*parts.reshape(2, -1)) * unit
        scores = X @ rule[:-1] + rule[-1]
        residuals = weights * (expit(scores) - y)
        slopes = np.append(residuals @ X, residuals.sum()) * unit
        loss = weights @ (np.logaddexp(0, scores) - y * scores)
        return loss + costs @ parts, np.append(slopes, -slopes) + costs

    first = np.append(start / unit, -start / unit).clip(0)
    found = minimize(objective, first, jac=True, method="L-BFGS-B", bounds=Bounds(0), options={"ftol": 1e-9})
    return np.subtract(*found.x.reshape(2, -1)) * unit


def _fit(X: Any, y: np.ndarray, weights: np.ndarray, lams: np.ndarray, rule: np.ndarray) -> None:
    """Improve `rule` in place, on a growing set of columns: those whose slope exceeds their penalty."""
    is_used, is_solved = rule[:-1] != 0, False
    while True:
        residuals = weights * (expit(X @ rule[:-1] + rule[-1]) - y)
        excess = np.where(is_used, 0, np.abs(residuals @ X) - lams)
        if is_solved and excess.max() <= 0:
            return
        strongest = np.argsort(-excess, kind="stable")[: max(_FEWEST_ADDED, is_used.sum())]
        is_used[strongest[excess[strongest] > 0]] = True
        places = np.append(is_used, True)
        rule[places], is_solved = _minimise(X[:, is_used], y, weights, lams[is_used], rule[places]), True


def _fits(model: ModelSettings, design: DesignMatrix) -> Iterator[Ranking]:
    members, weights = Membership(design), row_weights(design.y, model.class_weight)
    n_classes = design.shape.classes
    classes = [1] if n_classes == 2 else range(n_classes)
    rules = np.zeros((len(classes), design.X.shape[1] + 1))
    shares = np.ones(design.X.shape[1])
    shares[list(design.always_keep)] = _KEPT_PENALTY
    for lambda1 in falling_penalties(design, weights):
        for own, rule in zip(classes, rules, strict=True):
            _fit(design.X, design.y == own, weights, lambda1 * shares, rule)
        coef = rules[:, :-1]
        fitted = FittedModel.from_dense(coef, rules[:, -1].copy())
        yield Ranking(members.lengths(coef), fitted, values={"lambda1": float(lambda1)})


def _rank_by_logistic(model: ModelSettings, design: DesignMatrix, budgets: list[float]) -> Iterator[Ranking]:
    return first_to_fill(_fits(model, design), design, budgets)


L1_LOGISTIC = budget_method(
    _rank_by_logistic,
    name="l1-logistic",
    title="L1 logistic regression",
    summary="The lasso for classes.",
    sentence=f"Selection was by L1-penalised logistic regression, {UNTIL_FULL}.",
)
