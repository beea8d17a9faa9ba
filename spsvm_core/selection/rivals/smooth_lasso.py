"""The lasso on a smooth loss: logistic regression, one class against the rest, and Cox's model.

scikit-learn is retiring its one quick solver for the first and has none for the second, so this uses
L-BFGS-B.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize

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
from spsvm_core.tasks.losses import Loss

_FEWEST_ADDED = 20
_KEPT_PENALTY = 0.05  # of λ; with none, a kept column that separates the classes would grow without end


def _minimise(X: Any, loss: Loss, lams: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The weights, then the intercept, that minimise the loss + Σ λ |w|, with w = w⁺ - w⁻."""
    # Columns of one size converge together.
    unit = 1 / np.sqrt(np.append(column_squares(X), X.shape[0]) / X.shape[0])
    costs = np.tile(np.append(lams, 0) * unit, 2)

    def objective(parts: np.ndarray) -> tuple[float, np.ndarray]:
        rule = np.subtract(*parts.reshape(2, -1)) * unit
        at = loss.at((X @ rule[:-1] + rule[-1])[None])
        residuals = at.gradient[0]
        slopes = np.append(residuals @ X, residuals.sum()) * unit
        return at.value + costs @ parts, np.append(slopes, -slopes) + costs

    first = np.append(start / unit, -start / unit).clip(0)
    found = minimize(objective, first, jac=True, method="L-BFGS-B", bounds=Bounds(0), options={"ftol": 1e-9})
    return np.subtract(*found.x.reshape(2, -1)) * unit


def _fit(X: Any, loss: Loss, lams: np.ndarray, rule: np.ndarray) -> None:
    """Improve `rule` in place, on a growing set of columns: those whose slope exceeds their penalty."""
    is_used, is_solved = rule[:-1] != 0, False
    while True:
        residuals = loss.at((X @ rule[:-1] + rule[-1])[None]).gradient[0]
        excess = np.where(is_used, 0, np.abs(residuals @ X) - lams)
        if is_solved and excess.max() <= 0:
            return
        strongest = np.argsort(-excess, kind="stable")[: max(_FEWEST_ADDED, is_used.sum())]
        is_used[strongest[excess[strongest] > 0]] = True
        places = np.append(is_used, True)
        rule[places], is_solved = _minimise(X[:, is_used], loss, lams[is_used], rule[places]), True


def lasso_path(model: ModelSettings, design: DesignMatrix) -> Iterator[Ranking]:
    members, weights = Membership(design), row_weights(design.y, model.class_weight)
    n_scores = design.task.n_scores(design.y)
    labels = [design.y] if n_scores == 1 else [(design.y == own).astype(int) for own in range(n_scores)]
    losses = [design.task.loss(y, weights) for y in labels]
    rules = np.zeros((n_scores, design.X.shape[1] + 1))
    shares = np.ones(design.X.shape[1])
    shares[list(design.always_keep)] = _KEPT_PENALTY
    for lambda1 in falling_penalties(design, weights):
        for loss, rule in zip(losses, rules, strict=True):
            _fit(design.X, loss, lambda1 * shares, rule)
        coef = rules[:, :-1]
        fitted = FittedModel.from_dense(coef, rules[:, -1].copy())
        yield Ranking(members.lengths(coef), fitted, values={"lambda1": float(lambda1)})


def _rank(model: ModelSettings, design: DesignMatrix, budgets: list[float]) -> Iterator[Ranking]:
    return first_to_fill(lasso_path(model, design), design, budgets)


L1_LOGISTIC = budget_method(
    _rank,
    name="l1-logistic",
    title="L1 logistic regression",
    summary="The lasso for classes.",
    sentence=f"Selection was by L1-penalised logistic regression, {UNTIL_FULL}.",
)
_TIBSHIRANI = (
    "R. Tibshirani. The lasso method for variable selection in the Cox model. Statistics in Medicine 16, "
    "385-395, 1997."
)
LASSO_COX = budget_method(
    _rank,
    name="lasso-cox",
    title="Lasso Cox",
    summary="A Cox model with a penalty that sets weak weights to zero.",
    sentence=f"Selection was by the lasso on Cox's partial likelihood {{cite}}, {UNTIL_FULL}.",
    references=(_TIBSHIRANI,),
    tasks=("survival",),
)
