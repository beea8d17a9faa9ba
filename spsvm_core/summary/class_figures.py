"""How each class fares, as a table for the Validate page and the report."""

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.summary.estimates import interval_text, value_text
from spsvm_core.tasks.classification import ClassEvaluation
from spsvm_core.tasks.evaluation import Estimate


def _cell(estimate: Estimate | None, name: str = "error") -> str:
    if estimate is None:
        return ""
    unbroken = interval_text(estimate, name).replace(" ", "\N{NO-BREAK SPACE}")
    return f"{value_text(estimate, name)} ({unbroken})"


def class_table(found: ClassEvaluation, classes: tuple[str, ...]) -> dict[str, list[str]]:
    """Column by column, with 95% intervals."""
    places, ranked = range(len(classes)), found.ranked_classes
    areas = {k: found.class_auc(k) for k in ranked}
    if ranked and len(classes) == 2:
        areas[0] = areas[1]  # one score serves both
    return {
        "Class": list(classes),
        "Sensitivity": [_cell(found.recall(k)) for k in places],
        "Specificity": [_cell(found.specificity(k)) for k in places],
        "Precision": [_cell(found.precision(k)) for k in places],
        "AUC": [_cell(areas.get(k), "auc") for k in places],
    }


def predictive_sentence(assessment: Assessment) -> str | None:
    figures, prevalence = assessment.figures, assessment.analysis.choice.prevalence
    if not {"precision", "npv"} <= figures.keys():
        return None
    where = (
        "At these rows' mix of classes" if prevalence is None else f"At a prevalence of {100 * prevalence:g}%"
    )
    positive, negative = (_cell(figures[name]) for name in ("precision", "npv"))
    return f"{where}, the positive predictive value is {positive} and the negative one is {negative}."
