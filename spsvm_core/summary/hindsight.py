"""Why columns that a person picked are not judged by their own cross-validation."""

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.pitfalls import Hindsight
from spsvm_core.selection.registry import method_named

_ORIGINS = {
    "panel": "The panel counts as chosen by looking at this table",
    "kept": "The always-kept columns were chosen by looking at this table",
    "suspected": "The always-kept columns seem to have been chosen by looking at this table, since they rank "
    "high here, yet no higher than luck can put a column",
}


def hindsight_explanation(assessment: Assessment) -> str:
    assert assessment.hindsight is not None
    measure, it = assessment.measure, "it" if assessment.hindsight == "panel" else "them"
    own = measure.text(assessment.cross_validated.error(measure).value)
    why = (
        f"{_ORIGINS[assessment.hindsight]}. Such a choice looks good in cross-validation even on pure noise."
    )
    way_out = f"If you fixed {it} before seeing these rows, mark {it} as prespecified."
    if assessment.nested is None:
        return f"{why} The nested estimate lets each fold choose by itself instead. {way_out}"
    nested = measure.text(assessment.nested.error(measure).value)
    return (
        f"{why} Your model has {own} there, and a selection that each fold makes by itself has {nested}. "
        f"The higher of the two is the one to report. {way_out}"
    )


def origin_sentences(assessment: Assessment) -> list[str]:
    """For the methods paragraph."""
    what = "The panel was" if assessment.setup.model.panel else "The always-kept columns were"
    if assessment.hindsight is not None:
        sentence = f"{what} treated as chosen with these samples in view"
        if assessment.nested is not None:
            sentence += (
                ", so the nested estimate is that of an automatic selection by "
                f"{method_named(assessment.analysis.model.method).title}, and we report no lower figure from "
                "the training samples"
            )
        return [f"{sentence}."]
    is_named = assessment.setup.model.panel or assessment.setup.shape.always_kept
    return [f"{what} fixed before these samples were seen."] * bool(
        is_named and assessment.analysis.choice.prespecified
    )


def curve_warning(hindsight: Hindsight) -> str:
    """For beside the model's own cross-validated figure."""
    return f"{_ORIGINS[hindsight]}, so the figure here is too hopeful to report."
