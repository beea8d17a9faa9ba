"""The budget benchmark's peers that the product does not offer as methods."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.svm import LinearSVC

from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.refinement.ridge import dense, minimise
from spsvm_core.selection.retraining import row_weights
from spsvm_core.selection.rivals.ranking import (
    Ranking,
    budget_method,
    falling_penalties,
    first_to_fill,
)
from spsvm_core.selection.rivals.scikit import fitted


def _rank_by_linear_svc(model: ModelSettings, design: DesignMatrix, budgets: list[int]) -> Iterator[Ranking]:
    members, weights = Membership(design), row_weights(design.y, model.class_weight)
    # The squared hinge is four times as steep as the logistic loss is at 0.
    svms = (
        LinearSVC(C=1 / (4 * lambda1), penalty="l1", dual=False, intercept_scaling=20, random_state=0)
        for lambda1 in falling_penalties(design, weights)
    )
    fits = (fitted(svm, design.X, design.y, weights) for svm in svms)
    return first_to_fill((Ranking(members.lengths(fit.coef_)) for fit in fits), budgets)


def _rank_by_abess(model: ModelSettings, design: DesignMatrix, budgets: list[int]) -> Iterator[Ranking]:
    from abess import LogisticRegression  # GPL, so it is in the bench extra alone

    X, members = dense(design.X), Membership(design)
    owner = np.empty(X.shape[1], int)
    for number, columns in enumerate(design.groups.values()):
        owner[list(columns)] = number
    used = np.flatnonzero(np.ptp(X, axis=0) > 0)
    used = used[np.argsort(owner[used], kind="stable")]
    groups = np.unique(owner[used], return_inverse=True)[1]
    for budget in budgets:
        found = LogisticRegression(support_size=[min(budget, groups.max() + 1)], group=groups)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            found.fit(X[:, used], design.y, sample_weight=row_weights(design.y, model.class_weight))
        coef = np.zeros((1, X.shape[1]))
        coef[0, used] = found.coef_ != 0
        yield Ranking(members.lengths(coef))


def _rank_none(model: ModelSettings, design: DesignMatrix, budgets: list[int]) -> Iterator[Ranking]:
    return (Ranking(np.zeros(len(design.groups))) for _ in budgets)


NO_PROPOSAL = budget_method(_rank_none, name="none", title="Nothing", summary="", sentence="")
L1_LINEAR_SVC = budget_method(
    _rank_by_linear_svc, name="l1-linear-svc", title="L1 LinearSVC", summary="", sentence=""
)
ABESS = budget_method(_rank_by_abess, name="abess", title="abess", summary="", sentence="")


def forward_selection(design: DesignMatrix, budget: int) -> Iterator[FittedModel]:
    """Plain forward selection by the multinomial loss with a ridge of 1: every candidate is fitted."""
    X, loss = dense(design.X), design.task.loss(design.y, np.ones(len(design.y)))
    left, columns, coef = [list(group) for group in design.groups.values()], [], np.zeros((loss.n_scores, 1))
    for _ in range(min(budget, len(left))):
        fits = []
        for group in left:
            Z = np.vstack([np.ones(len(X)), X[:, columns + group].T])
            start = np.hstack([coef, np.zeros((len(coef), len(group)))])
            fits.append(minimise(loss, Z, np.append(1e-6, np.ones(len(Z) - 1)), start, 0.05))
        best = int(np.argmin([fit.value for fit in fits]))
        columns, coef = columns + left.pop(best), fits[best].coef
        yield FittedModel(np.array(columns), coef[:, 1:], coef[:, 0])
