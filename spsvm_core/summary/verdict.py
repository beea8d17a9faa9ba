"""An assessment in plain words, the same on the page, in the terminal and in a report. All is plain text."""

import numpy as np

from spsvm_core.analysis.assessment import Assessment, hand_threshold
from spsvm_core.analysis.exploration import GAP_TOLERANCE
from spsvm_core.analysis.pitfalls import Hindsight
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import is_planned, is_searched
from spsvm_core.summary.blocks import Headline
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.estimates import estimate_text, interval_text
from spsvm_core.summary.task import summary_of
from spsvm_core.tables import Dataset
from spsvm_core.tasks.classification import BALANCED, ERROR, FALSE_ALARMS
from spsvm_core.wording import counted

RULE_NAMES = {
    "auto": "a charge for each feature",
    "min": "the lowest error",
    "one-se": "the one-standard-error rule",
}
FEW_HELD_OUT = 30


def design_caution(dataset: Dataset) -> str | None:
    """For beside the figure to report, while a point of the checklist is open."""
    if not (topics := [point.topic.lower() for point in dataset.design if point.is_open]):
        return None
    return f"The study's design may make this figure look too good. Still open: {', '.join(topics)}."


def figure_name(assessment: Assessment) -> str:
    """As in "nested cross-validated balanced error"."""
    kind = {"held-out": "held-out", "nested": "nested cross-validated"}.get(assessment.basis)
    return f"{kind or 'cross-validated'} {assessment.measure.name}"


def headline(assessment: Assessment) -> Headline:
    """The one figure to report, and why it is the one."""
    measure, is_fair = assessment.measure, assessment.basis != "flattered"
    estimate = assessment.reported.error(measure)
    title = f"{'Report this' if is_fair else 'Too hopeful to report'}: {figure_name(assessment)}"
    return Headline(
        title,
        measure.text(estimate.value),
        interval_text(estimate, measure),
        explanation(assessment),
        is_fair,
    )


def _what_is_chosen(assessment: Assessment) -> str:
    analysis = assessment.analysis
    names = [] if is_planned(analysis) else [assessment.setup.axis.name]
    if is_searched(analysis):
        names += [*(["the norm"] if len(set(analysis.search.norms)) > 1 else []), "C", "C′"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def explanation(assessment: Assessment) -> str:
    """Why that figure is the one, or why it is not."""
    chosen, measure = _what_is_chosen(assessment), assessment.measure
    if assessment.basis == "held-out":
        return (
            f"It comes from the {counted(len(assessment.reported.y), 'held-out row')}, which played no part "
            "in selecting, tuning or fitting. It stays fair as long as you change nothing to improve it."
        )
    if assessment.hindsight is not None:
        return _hindsight_explanation(assessment)
    if assessment.basis == "planned":
        does = "is fitted" if assessment.setup.model.panel else "selects"
        return (
            f"You fixed {assessment.setup.axis.name} in advance, and each fold {does} without the rows "
            "that score it, so this figure needs no nesting."
        )
    if assessment.basis != "flattered" and assessment.nested is None:
        return f"It allows for the choice of {chosen}: each fold is scored at a choice made without its rows."
    if assessment.nested is None:
        return (
            f"The rows that give this figure were also used to choose {chosen}, which flatters it. "
            "The nested estimate repeats that choice in each fold, without the rows that score it."
        )
    nested = measure.text(assessment.nested.error(measure).value)
    if assessment.basis == "by hand":
        return (
            f"You chose this model after seeing the curve. Choosing automatically in each fold gives "
            f"{nested}. Your model does no better on the curve, and the higher of the two is the safe one."
        )
    how = f"Each fold chose {chosen} afresh, without the rows that score it. "
    if assessment.by_hand:
        how = (
            f"You chose this model after seeing the curve. This estimate chooses {chosen} automatically in "
            "each fold, so it is not biased by that. "
        )
    curve = measure.text(assessment.on_the_curve)
    return how + (
        "The curve happens to show the same error; call it nested when you report it."
        if curve == nested
        else f"Do not quote the curve's {curve}, which helped to make the choice."
    )


def cautions(assessment: Assessment) -> list[str]:
    """What a reader of the figure must be told, the gravest first."""
    analysis, model = assessment.analysis, assessment.analysis.model
    found = [against_guessing(assessment), *_about_held_out(assessment)]
    found += summary_of(assessment.setup.task).cautions(assessment)
    if threshold := hand_threshold(analysis, assessment.setup):
        found.append(
            f"The threshold is {threshold:g}, not 0. It applies to these figures and to the saved model, but "
            "not to the curve. Moving it to improve them flatters them: give the costs of mistakes or a "
            "needed sensitivity instead, and it is set fairly."
        )
    elif analysis.choice.score_threshold:
        why = (
            "the goal sets its own" if analysis.goal else "with more than two classes the highest score wins"
        )
        why = why if assessment.setup.classes else "the label is predicted as a number"
        found.append(f"The threshold is not used: {why}.")
    is_by_hand = (model.C or model.C_prime) and not (is_searched(analysis) or model.panel)
    if assessment.basis != "held-out" and is_by_hand:
        found.append(
            "C or C′ was set by hand, and counts as fixed in advance. If you tried several, tune them."
        )
    if assessment.left_the_winner:
        found.append("Something changed after tuning, so the model may no longer be the winner. Tune again.")
    if (rivals := analysis.choice.picked_from) > 1 and assessment.basis != "held-out":
        found.append(
            f"This method was picked from {rivals} on Compare. No figure here allows for that choice, so say "
            "so when you report it."
        )
    if not assessment.nested_is_certified:
        found.append("Some fits inside the nested folds could not be proved optimal, and are approximate.")
    return [text for text in found if text]


def uncertified_note(gaps: np.ndarray) -> str | None:
    if not len(loose := gaps[~(gaps <= GAP_TOLERANCE)]):
        return None
    return (
        f"{len(loose):,} of {len(gaps):,} fits could not be proved optimal (duality gap up to "
        f"{loose.max():.1e}), so their figures are approximate. A smaller C or scaled columns may help."
    )


def against_guessing(assessment: Assessment) -> str | None:
    reported, measure = assessment.reported, assessment.measure
    if measure == ERROR and hand_threshold(assessment.analysis, assessment.setup):
        measure = BALANCED  # whoever moves the threshold does not count every mistake alike
    estimate, guess = reported.error(measure), measure.baseline(reported.y)
    if measure == FALSE_ALARMS and (found := reported.recall(1)) and estimate.high >= found.low:
        return (
            f"This model flags the other rows about as often as the wanted ones. {remedy(assessment.setup)}"
        )
    guessing = f"{assessment.setup.task.guess} ({measure.text(guess)} {measure.name})"
    advice = remedy(assessment.setup)
    if estimate.value >= guess - 1e-12:
        return f"This model is no better than {guessing}. {advice}"
    if estimate.high >= guess:
        doubt = f"This model is not clearly better than {guessing}: the interval includes that."
        return f"{doubt} {advice}"
    return None


def remedy(setup: Setup, on_page: bool = False) -> str:
    """For a model that does no better than guessing."""
    model, ways = setup.model, []
    if setup.method.is_finished and not model.refine and not model.panel:
        ways.append("refining the list")
    elif setup.method.refines(model) and model.effects == "straight":
        ways.append("curved effects")
    ways += [*summary_of(setup.task).remedies(setup, on_page), budget_words(setup).further]
    return f"Try {', '.join(ways)} or more rows."


def _about_held_out(assessment: Assessment) -> list[str]:
    if assessment.held_out is None:
        return []
    if assessment.shared_subjects:
        return [
            f"The held-out figure is flattered: the training and held-out rows share "
            f"{counted(assessment.shared_subjects, 'subject')}. Put each subject on one side."
        ]
    if not assessment.held_out_has_every_class:
        flaw = "lack a class" if assessment.setup.classes else "all have the same label"
        return [f"The held-out rows {flaw}, so their figure is not the one to report."]
    if len(assessment.held_out.y) < FEW_HELD_OUT:
        return ["So few held-out rows give a wide interval. Quote the training rows' figure beside it."]
    return []


def kept_sentence(assessment: Assessment) -> str | None:
    """What the selection adds to the always-kept columns."""
    if (kept := assessment.kept_alone) is None:
        return None
    if assessment.hindsight in ("kept", "suspected") and assessment.basis != "held-out":
        return None  # their own figure is the flattered one
    alone, both = kept.error(assessment.measure), assessment.reported.error(assessment.measure)
    if both.value >= alone.value:
        gain = "The selection adds nothing to them."
    else:
        overlap = ", though the intervals overlap" if both.high >= alone.low else ""
        gain = f"The selection lowers that to {assessment.measure.text(both.value)}{overlap}."
    return (
        f"The always-kept columns alone have {assessment.measure.name} "
        + f"{estimate_text(alone, assessment.measure)}. {gain}"
    )


_ORIGINS = {
    "panel": "The panel counts as chosen by looking at this table",
    "kept": "The always-kept columns were chosen by looking at this table",
    "suspected": "The always-kept columns seem to have been chosen by looking at this table, since they rank "
    "high here, yet no higher than luck can put a column",
}


def _hindsight_explanation(assessment: Assessment) -> str:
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


def curve_warning(hindsight: Hindsight) -> str:
    """For beside the model's own cross-validated figure."""
    return f"{_ORIGINS[hindsight]}, so the figure here is too hopeful to report."


def looks_sentence(models: int | None) -> str:
    """`models` is None outside the dashboard, where nothing remembers earlier runs."""
    if models is None:
        return "This run tried 1 model on the test rows. If you ran others on them too, say how many."
    if models == 1:
        return "Only this 1 model was tried on the test rows."
    return (
        f"{models:,} models were tried on the test rows. If their results helped you to choose this one, "
        "its figure is too hopeful."
    )


def training_sentence(assessment: Assessment) -> str | None:
    """The training rows' figure, where the one to report is from test rows."""
    if assessment.basis != "held-out":
        return None
    measure = assessment.measure
    estimate = estimate_text(assessment.from_training_rows.error(measure), measure)
    return f"On the training rows, the cross-validated {measure.name} is {estimate}."
