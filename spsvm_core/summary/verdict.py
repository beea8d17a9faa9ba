"""An assessment in plain words, the same on the page, in the terminal and in a report. All is plain text."""

import numpy as np

from spsvm_core.analysis.assessment import Assessment, hand_threshold
from spsvm_core.analysis.exploration import GAP_TOLERANCE
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import is_planned, is_searched
from spsvm_core.summary.blocks import Headline
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.estimates import estimate_text, interval_text, signed
from spsvm_core.summary.task import summary_of
from spsvm_core.tables import Dataset
from spsvm_core.wording import capitalised, counted

FEW_HELD_OUT = 30
_ORIGINS = {
    "panel": "The panel counts as chosen by looking at this table",
    "kept": "The always-kept columns were chosen by looking at this table",
    "suspected": "The always-kept columns seem to have been chosen by looking at this table, since they rank "
    "high here, yet no higher than luck can put a column",
}


def design_caution(dataset: Dataset) -> str | None:
    """For beside the figure to report, while a point of the checklist is open."""
    if not (points := [point for point in dataset.checklist if point.is_open]):
        return None
    risk = "A few cells may distort this figure"
    if any(point.flatters for point in points):
        risk = "The study's design may make this figure look too good"
    return f"{risk}. Still open: {', '.join(point.topic.lower() for point in points)}."


def figure_name(assessment: Assessment) -> str:
    """As in "nested cross-validated balanced error"."""
    kind = {"held-out": "held-out", "nested": "nested cross-validated"}.get(assessment.basis)
    return f"{kind or 'cross-validated'} {assessment.measure.name}"


def headline(assessment: Assessment) -> Headline:
    """The one figure to report, and why it is the one."""
    measure, estimate = assessment.measure, assessment.estimate
    title = f"Report this: {figure_name(assessment)}"
    return Headline(
        title, measure.text(estimate.value), interval_text(estimate, measure), explanation(assessment)
    )


def _what_is_chosen(assessment: Assessment) -> str:
    analysis = assessment.analysis
    names = [] if is_planned(analysis) else [assessment.setup.axis.name]
    if is_searched(analysis):
        names += [*(["the norm"] if len(set(analysis.search.norms)) > 1 else []), "C", "C′"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def explanation(assessment: Assessment) -> str:
    """Why that figure is the one."""
    chosen, measure = _what_is_chosen(assessment), assessment.measure
    if assessment.basis == "held-out":
        return (
            f"It comes from the {counted(len(assessment.reported.y), 'held-out row')}, which played no part "
            "in selecting, tuning or fitting. It stays fair as long as you change nothing to improve it."
        )
    if assessment.hindsight is not None:
        it = "it" if assessment.hindsight == "panel" else "them"
        return (
            f"{_ORIGINS[assessment.hindsight]}, and such a choice looks good even on noise. So this figure "
            "is never better than that of a selection which each fold makes by itself. If you fixed "
            f"{it} before seeing these rows, mark {it} as prespecified."
        )
    if assessment.basis == "planned":
        return (
            f"{capitalised(assessment.setup.axis.name)} was given, and each fold is fitted without the rows "
            "that score it. That is fair unless it was chosen after seeing errors on these rows."
        )
    if assessment.by_hand:
        why = (
            "This model was chosen with the curve in view, so its figure is never better than that of "
            "letting each fold pick its own best point."
        )
    elif assessment.basis == "nested":
        why = f"Each fold chose {chosen} afresh, without the rows that score it."
    else:
        why = f"It allows for the choice of {chosen}: each fold is scored at a choice made without its rows."
    curve, stated = measure.text(assessment.on_the_curve), assessment.estimate.value
    if assessment.on_the_curve < stated and curve != measure.text(stated):
        why += f" Do not quote the curve's {curve}."
    return why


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
        why = "the goal sets its own" if analysis.goal else "it is for a label with two classes"
        found.append(f"The threshold is not used: {why}.")
    is_by_hand = (model.C or model.C_prime) and not (is_searched(analysis) or model.panel)
    if assessment.basis != "held-out" and is_by_hand:
        found.append(
            "C or C′ was set by hand, which the figure does not allow for. If you tried several, tune them."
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
    """A warning if any of the fits' duality `gaps` is too large, or else None."""
    if not len(loose := gaps[~(gaps <= GAP_TOLERANCE)]):
        return None
    return (
        f"{len(loose):,} of {len(gaps):,} fits could not be proved optimal (duality gap up to "
        f"{loose.max():.1e}), so their figures are approximate. A smaller C or scaled columns may help."
    )


def against_guessing(assessment: Assessment) -> str | None:
    """The scores are judged by a proper loss, and the decisions by the measure."""
    setup, measure, estimate = assessment.setup, assessment.measure, assessment.estimate
    guess = measure.baseline(assessment.reported.y)
    guessing = f"guessing ({measure.text(guess)} {measure.name} by {setup.task.guess})"
    is_no_better = estimate.value >= guess - 1e-12
    if not assessment.beats_guessing and assessment.basis != "held-out" and assessment.latest_level:
        level = assessment.latest_level.error(measure).value
        return (
            f"This model is {'no better' if estimate.value >= level else 'not clearly better'} than guessing "
            f"that the label stays at its latest level ({measure.text(level)} {measure.name}). Columns that "
            "drift can seem to predict a label that drifts, though they are unrelated."
        )
    if not assessment.beats_guessing:
        better = "no better" if is_no_better else "not clearly better"
        if assessment.nothing_found:
            return f"Nothing was found: this model is {better} than {guessing}. More rows may help."
        return f"This model is {better} than {guessing}. {remedy(setup)}"
    if is_no_better and not hand_threshold(assessment.analysis, setup):
        return f"The scores tell something, but the model does no better than {guessing}. {remedy(setup)}"
    return None


def remedy(setup: Setup) -> str:
    """For a model that does no better than guessing."""
    model, ways = setup.model, []
    if setup.method.is_finished and not model.refine and not model.panel:
        ways.append("refining the list")
    elif setup.method.refines(model) and model.effects == "straight":
        ways.append("curved effects")
    ways += [*summary_of(setup.task).remedies(setup), budget_words(setup).further]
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
        return ["The held-out rows lack a class or a second value, so their figure is not the one to report."]
    if len(assessment.held_out.y) < FEW_HELD_OUT:
        return ["So few held-out rows give a wide interval. Quote the training rows' figure beside it."]
    return []


def kept_sentence(assessment: Assessment) -> str | None:
    """What the list adds to the always-kept columns, judged on the same rows."""
    if not (gains := assessment.added_value):
        return None
    kinds, parts = summary_of(assessment.setup.task).figure_kinds(), []
    for name, gain in gains.items():
        value, low, high = (signed(f"{own:.3f}") for own in gain)
        title = kinds[name].title if name in kinds else name
        parts.append(f"{value} in {title} (95% interval {low} to {high})")
    reading = "That is a clear gain." if assessment.tells_anything else "It adds nothing that is clear."
    return f"Over the always-kept columns alone, the list gains {' and '.join(parts)}. {reading}"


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
