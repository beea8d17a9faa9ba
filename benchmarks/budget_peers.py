"""The budget benchmark's peers. Each ranks the features by one fit, and is refitted on its own top k."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, lars_path

from spsvm_core.analysis.fitting import fit_path, settle
from spsvm_core.frames import dense
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Step
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.tasks.classification import predicted_classes


def is_numeric(design: DesignMatrix) -> bool:
    return design.task.name == "regression"


def _nothing(model: ModelSettings, design: DesignMatrix, grid: np.ndarray) -> Iterator[Step]:
    return (Step(FittedModel.from_dense(np.zeros((1, 0)), np.zeros(1)), np.zeros(0, int)) for _ in grid)


NO_PROPOSAL = replace(NU_SP_SVM, path=_nothing)


def lasso(design: DesignMatrix, X: Any, budgets: list[int]) -> Iterator[np.ndarray]:
    """For classes L1 logistic regression, retrained; for a number the exact path, and least squares."""
    if not is_numeric(design):
        steps = fit_path(settle(ModelSettings("l1-logistic", refine=False), design), design, budgets)
        yield from (predicted_classes(step.predictor.scores(X)) for step in steps)
        return
    centred = design.X - design.X.mean(axis=0), design.y - design.y.mean()
    supports = lars_path(*centred, method="lasso", max_iter=100)[2].T != 0
    for budget in budgets:
        columns = supports[np.argmax(supports.sum(axis=1) >= min(budget, supports.sum(axis=1).max()))]
        yield LinearRegression().fit(design.X[:, columns], design.y).predict(X[:, columns])


def _refitted(
    model: Any, importances: np.ndarray, design: DesignMatrix, X: Any, budgets: list[int]
) -> Iterator[np.ndarray]:
    """`model` comes fitted on all the columns. A category's importance is the sum of its columns'."""
    members = Membership(design)
    ranked = np.argsort(-np.bincount(members.owners, importances[members.members]), kind="stable")
    for budget in budgets:
        columns = members.columns(ranked[:budget])
        yield model.fit(dense(design.X[:, columns]), design.y).predict(dense(X[:, columns]))


def lightgbm(design: DesignMatrix, X: Any, budgets: list[int]) -> Iterator[np.ndarray]:
    """At its defaults, but that a small table gets smaller leaves, without which it could hardly split."""
    from lightgbm import LGBMClassifier, LGBMRegressor

    kind, leaf = LGBMRegressor if is_numeric(design) else LGBMClassifier, min(20, len(design.y) // 10)
    model = kind(importance_type="gain", min_child_samples=leaf, n_jobs=1, verbose=-1, random_state=0)
    return _refitted(model, model.fit(design.X, design.y).feature_importances_, design, X, budgets)


def ebm(design: DesignMatrix, X: Any, budgets: list[int]) -> Iterator[np.ndarray]:
    """At its defaults, but for 4 outer bags in place of 14. A pair's importance is shared by its two."""
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kind = ExplainableBoostingRegressor if is_numeric(design) else ExplainableBoostingClassifier
    model = kind(outer_bags=4, n_jobs=1).fit(design.X, design.y)
    importances = np.zeros(design.X.shape[1])
    for columns, importance in zip(model.term_features_, model.term_importances(), strict=True):
        importances[list(columns)] += importance / len(columns)
    return _refitted(model, importances, design, X, budgets)
