"""What a path found, in one sentence for someone who has not heard of the method."""

from typing import NamedTuple

from spsvm_core.analysis.assessment import Assessment, Longer
from spsvm_core.analysis.setup import Setup
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.task import summary_of
from spsvm_core.tables import Roles
from spsvm_core.tables.normalising import WAYS
from spsvm_core.wording import counted

TELLS_BELOW = 2 / 3  # of the baseline: where the whole interval must lie for a list to be called enough


class Answer(NamedTuple):
    """One sentence, in two parts."""

    headline: str
    rest: str

    def __str__(self) -> str:
        return f"{self.headline} {self.rest}"


def answer_of(assessment: Assessment) -> Answer:
    """For the model at the assessment's step. While a path arrives, nothing is claimed of the rest of it."""
    setup, measure, these = assessment.setup, assessment.measure, _subject(assessment)
    count, total = _count(assessment), len(setup.group_names)
    is_kept = bool(setup.layout.always_keep)
    are, give, do = ("is", "gives", "does") if count == 1 and not is_kept else ("are", "give", "do")
    if not count and not is_kept:
        return Answer(f"No {setup.noun} is selected here.", "Move the slider to the right.")
    if not is_measured(assessment):
        rest = f"{_state_of_length(assessment)}The {measure.name} is still being measured."
        return Answer(f"{these} {are} selected.", rest)
    figure = f"{measure.text(assessment.estimate.value)} {measure.name}"
    against = f"against {_reference(assessment)}"
    if assessment.hindsight and assessment.basis != "held-out":
        against += ". That allows for your having picked columns from this table"
    if assessment.nothing_found:
        found = "adds to the columns always kept" if is_kept else "does clearly better than guessing"
        return Answer(f"Nothing was found that {found}:", f"{figure}, {against}.")
    if not assessment.tells_anything:
        reference = "those alone" if is_kept else "guessing"
        return Answer(f"{these} {are} not clearly better than {reference}:", f"{figure}, {against}.")
    purpose = summary_of(setup.task).purpose
    is_strong = assessment.estimate.high <= TELLS_BELOW * setup.baseline(measure)
    if (longer := assessment.longer) is not None:
        if is_strong and are == "are" and not is_kept and not _price(assessment, "{}"):
            return Answer(f"{these} {purpose} with {figure},", f"{against}. {_gain(assessment, longer)}")
        return Answer(f"{these} {give} {figure},", f"{against}. {_gain(assessment, longer)}")
    simplest = assessment.at(assessment.simplest)
    if _count(simplest) < count and simplest.is_enough:
        fewer = f"{_count(simplest):,}{_price(simplest, ' (costing {})')}"
        error = measure.text(simplest.estimate.value)
        return Answer(f"{these} {give} {figure},", f"which is not clearly better than {error} with {fewer}.")
    if not assessment.is_enough or count == total:
        return Answer(f"{these} {give} {figure},", f"{against}.")
    if not is_strong:
        return Answer(f"{these} {do} about as well as any number:", f"{figure}, {against}.")
    return Answer(f"{these} {are} enough to {purpose}:", f"{figure}, {against}.")


def is_measured(assessment: Assessment) -> bool:
    """Whether the work has got far enough to give this step its figure."""
    return assessment.index < len(assessment.exploration.curve) and assessment.basis != "flattered"


def _state_of_length(assessment: Assessment) -> str:
    """The evidence settles the length before the folds have given any figure."""
    choice = assessment.analysis.choice
    is_by_evidence = assessment.setup.evidence_rule is not None and choice.simplest_rule == "auto"
    if not is_by_evidence or assessment.index != assessment.simplest:
        return ""
    if assessment.exploration.reach(choice) is None:
        return "Longer lists are still being tried. "
    return "That length is settled. "


def _count(assessment: Assessment) -> int:
    return len(assessment.exploration.points[assessment.index].step.selected)


def _price(assessment: Assessment, wording: str) -> str:
    return budget_words(assessment.setup).price(
        assessment.exploration.points[assessment.index].step.selected, wording
    )


def _subject(assessment: Assessment) -> str:
    setup, count = assessment.setup, _count(assessment)
    total = len(setup.group_names)
    these = f"{count:,} of the {counted(total, setup.noun)}"
    if count == total:
        these = f"All {total:,} {setup.noun}s" if total > 1 else f"The one {setup.noun}"
    kept = " and those always kept" if setup.layout.always_keep else ""
    return f"{these}{_price(assessment, ', costing {},')}{kept}"


def _reference(assessment: Assessment) -> str:
    """The figure that a list has to beat."""
    setup, measure = assessment.setup, assessment.measure
    if (kept := assessment.kept_alone) is not None and assessment.hindsight not in ("kept", "suspected"):
        return f"{measure.text(kept.error(measure).value)} with the kept columns alone"
    if assessment.basis != "held-out" and (latest := assessment.latest_level) is not None:
        return f"{measure.text(latest.error(measure).value)} by carrying the latest level forward"
    return f"{measure.text(setup.baseline(measure))} by {setup.task.guess}"


def _gain(assessment: Assessment, longer: Longer) -> str:
    measure, own = assessment.measure, assessment.estimate.value
    more = f"A plain model of all {longer.count:,}"  # which is no step of the slider
    if longer.index is not None:
        more = f"A list of {longer.count:,}{_price(assessment.at(longer.index), ', costing {},')}"
    if longer.error >= own or measure.text(longer.error) == measure.text(own):
        return f"{more} may do a little better."
    return f"{more} gets about {measure.text(longer.error)}."


def table_facts(setup: Setup, roles: Roles) -> list[str]:
    """For the line beside the table's name."""
    facts = [f"{counted(len(setup.train), 'row')} × {counted(setup.n_features, 'feature')}"]
    if len(setup.held_out):
        facts.append(f"{len(setup.held_out):,} more held out")
    if roles.normalise != "none":
        facts.append(f"normalised to {WAYS[roles.normalise]}")
    if setup.study.times is not None:
        facts.append("in time order")
    log = setup.fit_settings.preprocessing.log
    if log == "all":
        facts.append("numbers logged")
    elif logged := len(set(log).intersection(setup.preprocessor.inputs_)):
        facts.append(f"{counted(logged, 'column')} logged")
    if setup.model.class_weight == "balanced":
        facts.append("classes weighted equally")
    return [*facts, summary_of(setup.task).fact]
