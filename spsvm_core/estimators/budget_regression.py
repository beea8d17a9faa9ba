"""The dashboard's model for a numeric label, as a scikit-learn estimator over raw columns."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import validate_data

from spsvm_core.estimators.budget import BudgetModel
from spsvm_core.tasks import Task
from spsvm_core.tasks.regression import Regression


class BudgetRegressor(RegressorMixin, BudgetModel):
    """Encode a table, select at most `keep` of its columns by ν-SP-SVR, refine the list and fit it.

    It is the model of ``run(table)`` for a numeric label: a ridge regression whose
    effects may curve. y may be in any units.

    Parameters
    ----------
    keep, groups, always_keep, prices, spend, effects, log, at_most, cv, random_state, n_jobs
        As in ``BudgetClassifier``. Without `keep`, the budget is picked by the cross-validated RMSE.

    Attributes
    ----------
    selected_, support_, keep_, spend_, price_
        As in ``BudgetClassifier``.
    """

    def __init__(
        self,
        keep: int | None = None,
        *,
        groups: Any = None,
        always_keep: Any = None,
        prices: Any = None,
        spend: float | None = None,
        effects: str = "auto",
        log: Any = (),
        at_most: int | None = None,
        cv: int = 5,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.keep = keep
        self.groups = groups
        self.always_keep = always_keep
        self.prices = prices
        self.spend = spend
        self.effects = effects
        self.log = log
        self.at_most = at_most
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict(self, X: Any) -> np.ndarray:
        return self._scores(X)[:, 0]

    def _labels(self, y: Any) -> tuple[np.ndarray, Task]:
        y = validate_data(self, y=y)
        return check_array(y, ensure_2d=False, dtype=float, ensure_min_samples=2, input_name="y"), Regression(
            label="y"
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_limited = (self.keep, self.spend) != (None, None)
        tags.regressor_tags.poor_score = is_limited  # a toy problem may need every column
        return tags
