"""An analysis whose label has changed from classes to a number, or back."""

from typing import Any

from spsvm_core.analysis.settings import Analysis
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.registry import METHODS
from spsvm_core.tables import Table
from spsvm_core.tables.numeric_label import is_regression
from spsvm_core.validation.task import Classification, Regression

_BY_CLASS = {
    "goal": {},
    "class_weight": "auto",
    "multiclass": "joint",
    "score_threshold": 0.0,
    "prevalence": None,
}


def suited_to(analysis: Analysis, table: Table) -> Analysis:
    """Without the settings that mean nothing for its kind of label in this table."""
    task = Regression if is_regression(table, analysis.roles) else Classification
    changes: dict[str, Any] = {} if task is Classification else dict(_BY_CLASS)
    if analysis.choice.measure not in task.measures:
        changes["measure"] = "auto"
    if (method := METHODS.get(analysis.model.method)) and task.name not in method.tasks:
        changes |= {"model": ModelSettings(refine=True), "at": None, "picked_from": 0}
    return analysis.replace(**changes)
