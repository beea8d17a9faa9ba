"""A figure's name, value and interval, as text."""

from collections.abc import Callable, Sequence

from spsvm_core.tasks.evaluation import Estimate, Measure, decimals
from spsvm_core.tasks.regression import in_units
from spsvm_core.wording import percent, quoted

FIGURE_NAMES = {
    "error": "Error",
    "balanced_error": "Balanced error",
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision (PPV)",
    "npv": "NPV",
    "cost": "Cost per row",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}
_FORMATS = {"auc": decimals, "cost": decimals, "rmse": in_units, "mae": in_units, "r2": decimals}


def figure_title(name: str, classes: Sequence[str]) -> str:
    """Sensitivity means nothing without the positive class."""
    is_named = name == "sensitivity" and len(classes) == 2
    return FIGURE_NAMES[name] + (f" for {quoted(classes[-1], 30)}" if is_named else "")


def _format(kind: str | Measure) -> Callable[[float], str]:
    return kind.text if isinstance(kind, Measure) else _FORMATS.get(kind, percent)


def value_text(estimate: Estimate, kind: str | Measure = "error") -> str:
    """`kind` is a measure, or the name of a figure."""
    return _format(kind)(estimate.value)


def interval_text(estimate: Estimate, kind: str | Measure = "error") -> str:
    return " to ".join(map(_format(kind), (estimate.low, estimate.high)))


def estimate_text(estimate: Estimate, kind: str | Measure = "error") -> str:
    return f"{value_text(estimate, kind)} (95% interval {interval_text(estimate, kind)})"
