"""The dashboard's model for a time to an event, as a scikit-learn estimator over raw columns."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_consistent_length

from spsvm_core.errors import InputError
from spsvm_core.estimators.budget import BudgetModel
from spsvm_core.tables import Roles, Table
from spsvm_core.tables.label import LabelColumn
from spsvm_core.tasks.survival import Survival, SurvivalEvaluation
from spsvm_core.wording import counted


@dataclass(repr=False, eq=False)
class BudgetSurvival(BudgetModel):
    """Encode a table, select at most `keep` of its columns for the time to an event, and fit a Cox model.

    It is the model of ``run(table)`` for such a label. y is a structured array as scikit-survival has it, or
    two columns in either order: the time, and whether it ended in the event (True, 1 or a word such as Dead).

    Parameters
    ----------
    keep, groups, always_keep, prices, spend, effects, log, at_most, cv, random_state, n_jobs
        As in ``BudgetClassifier``.
    horizon : float, optional
        The time by which `predict_risk` gives the risk. By default it is near the median time.

    Attributes
    ----------
    selected_, support_, feature_importances_, keep_, spend_, price_, equation_, notes_, model_
        As in ``BudgetClassifier``.
    horizon_ : float
    """

    _: KW_ONLY
    horizon: float | None = None

    @property
    def horizon_(self) -> float:
        return self.model_.rule.horizon

    def predict(self, X: Any) -> np.ndarray:
        """The log hazard ratio, which is higher where the event comes sooner."""
        rows = self._rows(X)
        return self.model_.scores(rows)[:, 0]

    def predict_risk(self, X: Any, horizon: float | None = None) -> np.ndarray:
        """The probability of the event by a time, which is `horizon_` unless it is given."""
        scores, rule = self.predict(X)[:, None], self.model_.rule
        return (rule if horizon is None else rule.at_horizon(horizon)).risks(scores)

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C-index."""
        scores, labels = self.predict(X), _read(y)
        check_consistent_length(scores, labels)
        return 1 - SurvivalEvaluation(labels, scores[None, :, None]).error().value

    def _label_columns(self, y: Any) -> dict[str, Any]:
        labels = _read(y)
        return {"label": labels["time"], "event": labels["event"].astype(float)}

    def _task_settings(self, labels: dict[str, Any]) -> dict[str, Any]:
        return {"task": "survival", "horizon": self.horizon}


def _read(y: Any) -> np.ndarray:
    """As a table's two columns are read. A true or false column is the event, whatever its name."""
    frame = pd.DataFrame(y).infer_objects().reset_index(drop=True)
    if frame.shape[1] != 2:
        raise InputError("y needs a time and an event: a structured array of the two, or two columns.")
    is_flag = [dtype.kind == "b" for dtype in frame.dtypes]
    place = int(np.argmax(is_flag) if any(is_flag) else np.argmin(frame.nunique()))
    events, times = frame.iloc[:, place], frame.iloc[:, 1 - place]
    is_named = isinstance(events.name, str) and events.name != "time" and not is_flag[place]
    name = str(events.name) if is_named else "event"
    table = Table.from_frame(
        pd.DataFrame({"time": times, name: events.astype(int) if is_flag[place] else events})
    )
    _, labels, is_known = Survival.read(LabelColumn(table, Roles(label="time", event=name)))
    if not is_known.all():
        raise InputError(f"y lacks the time or the event in {counted(int((~is_known).sum()), 'row')}.")
    return labels
