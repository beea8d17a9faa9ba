"""The dashboard's model for a numeric label, as a scikit-learn estimator over raw columns."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import validate_data

from spsvm_core.estimators.budget import BudgetModel


class BudgetRegressor(RegressorMixin, BudgetModel):
    """Encode a table, select at most `keep` of its columns by ν-SP-SVR, refine the list and fit it.

    It is the model of ``run(table)`` for a numeric label, which may be in any units. The parameters and
    attributes are those of ``BudgetClassifier``, without `class_weight` and `classes_`.
    """

    def predict(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.model_.predict(rows)

    def _label_columns(self, y: Any) -> dict[str, Any]:
        y = validate_data(self, y=y)
        return {"label": check_array(y, ensure_2d=False, dtype=float, ensure_min_samples=2, input_name="y")}

    def _task_settings(self, labels: dict[str, Any]) -> dict[str, Any]:
        return {"task": "regression"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_limited = (self.keep, self.spend) != (None, None)
        tags.regressor_tags.poor_score = is_limited  # a toy problem may need every column
        return tags
