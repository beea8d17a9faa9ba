"""The goal and the probabilities, in plain words."""

import numpy as np

from spsvm_core.tasks import Task
from spsvm_core.tasks.calibration import Reliability
from spsvm_core.tasks.classification import ClassEvaluation
from spsvm_core.wording import percent, quoted

UNSEEN = "Each probability comes from a model and a calibration that did not see its row."
DECISION_CURVE = (
    "Net benefit is the cases found for each row, less the false alarms weighed by the probability from "
    "which you would act. The model is worth using where its line lies above the other two."
)
_SLOPE_IS_RIGHT = (0.8, 1.25)
_ROWS_FOR_A_SLOPE = 25  # of the smallest class


def goal_clause(task: Task) -> str:
    """To follow "the threshold is set"."""
    if (wanted := task.goal.sensitivity) is not None:
        return f"to find {100 * wanted:g}% of the {quoted(task.classes[1])} rows"
    costs = ", ".join(f"{quoted(name)} costs {cost:g}" for name, cost in task.goal.miss_costs)
    rest = " and any other mistake 1" if len(task.goal.miss_costs) < len(task.classes) else ""
    return f"for the lowest cost, where missing {costs}{rest}"


def goal_sentence(task: Task) -> str:
    return f"The threshold is set {goal_clause(task)}." if task.goal else ""


def goal_caution(task: Task, predictions: ClassEvaluation) -> str | None:
    wanted = task.goal.sensitivity
    if wanted is None or (found := predictions.recall(1)) is None or found.high >= wanted:
        return None
    return (
        f"Only {percent(found.value)} of the unseen {quoted(task.classes[1])} rows were found, "
        f"clearly short of the {100 * wanted:g}% that you asked for. Ask for more, or add such rows."
    )


def calibration_sentence(reliability: Reliability) -> str:
    slope, brier, plain = reliability.slope, reliability.brier(), reliability.brier_of_prevalence
    text = f"The probabilities' Brier score is {brier:.3f} (0 is perfect), against {plain:.3f} "
    text += "for giving every row the prevalence."
    if brier >= plain:
        text += " So they tell nothing about a row."
    if (k := reliability.misjudged_class) is not None:
        expected, observed = reliability.probabilities[:, k].mean(), np.mean(reliability.y == k)
        text += f" They are off as a whole: they expect {expected:.0%} of a class that has {observed:.0%}."
    if slope is None:
        return f"{text} These rows give no calibration slope."
    text += f" The calibration slope is {slope:.2f}, where 1 is right"
    if np.bincount(reliability.y).min() < _ROWS_FOR_A_SLOPE:
        return f"{text}, though so few rows give only a rough figure."
    low, high = _SLOPE_IS_RIGHT
    return text + (
        "."
        if low <= slope <= high
        else f": the probabilities are too {'extreme' if slope < 1 else 'cautious'}."
    )
