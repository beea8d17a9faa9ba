"""What people use today for a numeric label: the lasso, the elastic net, RFE and a plain SVR."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import sklearn  # it loads its estimators when they are first named
from scipy import sparse

from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.retraining import COST_PER_ROW, row_weights
from spsvm_core.selection.rivals.ranking import (
    UNTIL_FULL,
    Ranking,
    budget_method,
    falling_penalties,
    first_to_fill,
)
from spsvm_core.selection.rivals.scikit import SVM_RFE, eliminate, fitted, stretched
from spsvm_core.selection.rivals.svms import L2_SVM
from spsvm_core.tasks.targets import TUBE

_NUMERIC = ("regression",)


def _net_fits(design: DesignMatrix, l1_ratio: float) -> Iterator[Ranking]:
    members, weights = Membership(design), row_weights(design.y, None)
    X, stretch = stretched(design)
    net = sklearn.linear_model.ElasticNet(
        l1_ratio=l1_ratio, warm_start=True, precompute=not sparse.issparse(X) and X.shape[0] > X.shape[1]
    )
    for lambda1 in falling_penalties(design, weights):
        fitted(net.set_params(alpha=lambda1 / len(weights) / l1_ratio), X, design.y, None)
        coef = net.coef_[None] * stretch
        own = FittedModel.from_dense(coef, net.intercept_.reshape(1))
        yield Ranking(members.lengths(coef), own, values={"lambda1": float(lambda1)})


def _rank_by_net(
    l1_ratio: float, _: ModelSettings, design: DesignMatrix, budgets: list[float]
) -> Iterator[Ranking]:
    return first_to_fill(_net_fits(design, l1_ratio), design, budgets)


_TIBSHIRANI = (
    "R. Tibshirani. Regression shrinkage and selection via the lasso. Journal of the Royal Statistical "
    "Society B 58, 267-288, 1996."
)
_ZOU = (
    "H. Zou and T. Hastie. Regularization and variable selection via the elastic net. Journal of the Royal "
    "Statistical Society B 67, 301-320, 2005."
)
LASSO = budget_method(
    partial(_rank_by_net, 1.0),
    name="lasso",
    title="Lasso",
    summary="Least squares with a penalty that sets weak weights to zero.",
    sentence=f"Selection was by the lasso {{cite}}, {UNTIL_FULL}.",
    references=(_TIBSHIRANI,),
    tasks=_NUMERIC,
)
ELASTIC_NET = budget_method(
    partial(_rank_by_net, 0.5),
    name="elastic-net",
    title="Elastic net",
    summary="The lasso with a second penalty that keeps related columns together.",
    sentence=f"Selection was by the elastic net {{cite}} with an L1 ratio of 0.5, {UNTIL_FULL}.",
    references=(_ZOU,),
    tasks=_NUMERIC,
)
SVR_RFE = budget_method(
    partial(
        eliminate, lambda: sklearn.svm.LinearSVR(epsilon=TUBE, loss="squared_epsilon_insensitive", dual=False)
    ),
    lambda n_rows: COST_PER_ROW * n_rows,
    name="svr-rfe",
    title="SVR-RFE",
    summary="Fits a support vector regression, drops its weakest columns, and repeats.",
    sentence="Selection was by recursive feature elimination with a linear support vector regression {cite}.",
    references=SVM_RFE.references,
    tasks=_NUMERIC,
)
SVR = replace(
    L2_SVM,
    name="svr",
    title="Plain SVR",
    summary="A linear support vector regression. It keeps every column.",
    sentence="The model is a linear support vector regression on all the features (2-norm penalty).",
    tasks=_NUMERIC,
)
