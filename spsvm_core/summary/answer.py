"""What a path found, in one sentence for someone who has not heard of the method."""

from typing import NamedTuple

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.setup import Setup
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.task import summary_of
from spsvm_core.summary.verdict import remedy
from spsvm_core.tables import Roles
from spsvm_core.tables.normalising import WAYS
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.wording import counted

TELLS_BELOW = 2 / 3  # of the baseline: where the whole interval must lie for a list to be called enough


class Answer(NamedTuple):
    """One sentence, in two parts."""

    headline: str
    rest: str

    def __str__(self) -> str:
        return f"{self.headline} {self.rest}"


def answer_at(exploration: Exploration, measure: Measure, index: int) -> Answer:
    """For a step that has a model."""
    setup, curve = exploration.setup, exploration.curve
    errors, spreads, baseline = curve.error(measure), curve.standard_error(measure), setup.baseline(measure)
    counts, total = [len(point.step.selected) for point in exploration.points], len(setup.group_names)
    guessing = f"{measure.text(baseline)} by {setup.task.guess}"

    def cost(index: int, wording: str) -> str:
        return budget_words(setup).price(exploration.points[index].step.selected, wording)

    def answer(index: int, count: int) -> Answer:
        if not count and not setup.layout.always_keep:
            return Answer(f"No {setup.noun} is selected here.", "Move the slider to the right.")
        these = f"{count:,} of the {counted(total, setup.noun)}"
        if count == total:
            these = f"All {total:,} {setup.noun}s" if total > 1 else f"The one {setup.noun}"
        is_one = count == 1 and not setup.layout.always_keep
        these += cost(index, ", costing {},")
        these += " and those always kept" * bool(setup.layout.always_keep)
        are = "is" if is_one else "are"
        if index >= len(errors):
            return Answer(f"{these} {are} selected.", f"The {measure.name} is still being measured.")
        figure = f"{measure.text(errors[index])} {measure.name}"
        if (worst := exploration.estimate(index, measure).high) >= baseline - 1e-12:
            better = "no better" if errors[index] >= baseline - 1e-12 else "not clearly better"
            return Answer(
                f"{these} {are} {better} than {setup.task.guess}:",
                f"{figure}, against {measure.text(baseline)}. {remedy(setup, on_page=True)}",
            )
        gives = f"{these} {'gives' if is_one else 'give'} {figure},"
        if not exploration.is_complete or counts[-1] == counts[0]:
            return Answer(gives, f"against {guessing}.")
        lowest, simplest = curve.pick("min", measure), curve.pick("one-se", measure)
        with_all = "with all of them" if counts[-1] == total else "when all are allowed"
        unlimited = f"{measure.text(errors[-1])} {with_all}{cost(-1, ' (costing {})')}"
        if errors[index] <= errors[lowest] + spreads[lowest] + 1e-12 and count < counts[-1]:
            if worst > TELLS_BELOW * baseline:
                as_well = f"{'does' if is_one else 'do'} about as well as any number"
                return Answer(f"{these} {as_well}:", f"{figure}, against {guessing}.")
            return Answer(
                f"{these} {are} enough to {summary_of(setup.task).purpose}:",
                f"{figure}, against {unlimited}.",
            )
        simpler = f"{measure.text(errors[simplest])} with {counts[simplest]:,}"
        simpler += cost(simplest, " (costing {})")
        others = [simpler] * ((counts[simplest], cost(simplest, "{}")) != (count, cost(index, "{}")))
        others.append(unlimited if counts[-1] not in (count, counts[simplest]) else guessing)
        return Answer(gives, f"against {' and '.join(others)}.")

    return answer(index, counts[index])


def table_facts(setup: Setup, roles: Roles) -> list[str]:
    """For the line beside the table's name."""
    facts = [f"{counted(len(setup.train), 'row')} × {counted(setup.n_features, 'feature')}"]
    if len(setup.held_out):
        facts.append(f"{len(setup.held_out):,} more held out")
    if roles.normalise != "none":
        facts.append(f"normalised to {WAYS[roles.normalise]}")
    log = setup.fit_settings.preprocessing.log
    if log == "all":
        facts.append("numbers logged")
    elif logged := len(set(log).intersection(setup.preprocessor.inputs_)):
        facts.append(f"{counted(logged, 'column')} logged")
    if setup.model.class_weight == "balanced":
        facts.append("classes weighted equally")
    return [*facts, summary_of(setup.task).fact]
