"""A random forest, refitted on the groups that it finds most important: a rival that need not be linear."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn  # it loads its estimators when they are first named
from sklearn.base import is_regressor

from spsvm_core.selection.axis import whole_budget
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.greedy_knapsack import best_buy
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.method import Method
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Step
from spsvm_core.selection.retraining import row_weights
from spsvm_core.selection.rivals.scikit import fitted

_MOST_ROWS_A_TREE = 5000
_FORESTS: dict[str, Any] = {
    "classification": lambda: sklearn.ensemble.RandomForestClassifier(),
    # Breiman's third of the columns at each split.
    "regression": lambda: sklearn.ensemble.RandomForestRegressor(max_features=1 / 3),
}


@dataclass(frozen=True, eq=False)
class _Votes:
    forest: Any
    columns: np.ndarray

    def transform(self, X: Any) -> np.ndarray:
        if is_regressor(self.forest):
            return self.forest.predict(X[:, self.columns])[:, None]
        return self.forest.predict_proba(X[:, self.columns])


def _path(model: ModelSettings, design: DesignMatrix, grid: np.ndarray) -> Iterator[Step]:
    members, weights = Membership(design), row_weights(design.y, model.class_weight)
    rows = _MOST_ROWS_A_TREE if len(weights) > _MOST_ROWS_A_TREE else None

    def grown(X: Any) -> Any:
        return fitted(
            _FORESTS[design.task.name]().set_params(max_samples=rows, random_state=0), X, design.y, weights
        )

    importance = np.bincount(members.owners, grown(design.X).feature_importances_[members.members])
    ranked, classes = np.argsort(-importance, kind="stable"), design.shape.classes
    contrast = np.eye(classes) if classes > 2 else np.array([[-1.0, 1.0]])
    prices = design.price_array
    for budget in grid:
        # A forest needs a column to grow on, so even one of no importance may be bought.
        selected = (
            np.sort(ranked[: whole_budget(budget)])
            if prices is None
            else best_buy(importance + 1e-12, prices, budget)
        )
        columns = members.columns(selected)
        forest = grown(design.X[:, columns])
        coef, votes = (
            np.ones((1, 1)) if is_regressor(forest) else contrast[:, forest.classes_],
            _Votes(forest, columns),
        )
        yield Step(FittedModel(np.arange(coef.shape[1]), coef, np.zeros(len(coef)), votes), selected)


RANDOM_FOREST = Method(
    name="random-forest",
    title="Random forest",
    summary="A hundred trees, grown again on the columns that they lean on most.",
    sentence="Selection was by the importances of a random forest.",
    path=_path,
    tasks=tuple(_FORESTS),
    compared_only=True,
)
