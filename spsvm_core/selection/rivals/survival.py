"""What people use today for a time to an event: the lasso on Cox's partial likelihood."""

from collections.abc import Iterator

import numpy as np
import sklearn  # it loads its estimators when they are first named

from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.rivals.ranking import (
    UNTIL_FULL,
    Ranking,
    budget_method,
    falling_penalties,
    first_to_fill,
)
from spsvm_core.selection.rivals.scikit import fitted, stretched

_MOST_ROUNDS = 20
_SETTLED = 1e-4  # a round that lowers the penalised loss by less is the last


def lasso_path(design: DesignMatrix) -> Iterator[Ranking]:
    """Each round is a weighted least-squares lasso on the loss's quadratic approximation, as in glmnet."""
    members, weights = Membership(design), np.ones(len(design.y))
    loss, (X, stretch) = design.task.loss(design.y, weights), stretched(design)
    lasso = sklearn.linear_model.Lasso(warm_start=True)
    coef, intercept, scores = np.zeros(X.shape[1]), 0.0, np.zeros(len(weights))
    slopes = loss.at(scores[None])
    for lambda1 in falling_penalties(design, weights):
        for _ in range(_MOST_ROUNDS):
            before, curvature = slopes.value + lambda1 * np.abs(coef).sum(), slopes.curvature[0] + 1e-6
            lasso.set_params(alpha=lambda1 / curvature.sum())
            fitted(lasso, X, scores - slopes.gradient[0] / curvature, curvature)
            for length in 0.5 ** np.arange(10):
                moved = coef + length * (lasso.coef_ - coef)
                moved_intercept = intercept + length * (lasso.intercept_ - intercept)
                scores = X @ moved + moved_intercept
                slopes = loss.at(scores[None])
                gain = before - slopes.value - lambda1 * np.abs(moved).sum()
                if gain > -_SETTLED:
                    break
            coef, intercept = moved, moved_intercept
            if gain < _SETTLED:
                break
        own = FittedModel.from_dense(coef[None] * stretch, np.array([intercept]))
        yield Ranking(members.lengths(coef[None] * stretch), own, values={"lambda1": float(lambda1)})


def _rank(_: ModelSettings, design: DesignMatrix, budgets: list[float]) -> Iterator[Ranking]:
    return first_to_fill(lasso_path(design), design, budgets)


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
