"""The words of the live view: where the slider stands, and what is going on there."""

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.setup import Setup
from spsvm_core.groups.money import amount
from spsvm_core.selection.axis import Money, whole_budget
from spsvm_core.selection.model import Step
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.summary.refinement import changes
from spsvm_core.summary.spending import spending_sentence
from spsvm_core.summary.verdict import remedy
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.wording import counted

FIXED_RANKING_BELOW = 0.1  # how far the weights must move along the path for ν to count as reshaping them


def position_label(setup: Setup, index: int, features: int | None = None) -> str:
    axis, value = setup.axis, float(setup.grid[index])
    if axis.limit(value) is None:
        return axis.place(value)
    lead = f"{axis.symbol} = {axis.text(value)}" if setup.method is NU_SP_SVM else setup.method.title
    label = f"{lead}: {axis.place(value)}"
    return label if features is None else f"{label}, {counted(features, 'column')}"


def position_text(setup: Setup, index: int) -> str:
    """To follow "at" in a sentence."""
    axis, value = setup.axis, float(setup.grid[index])
    if (limit := axis.limit(value)) is None or (setup.method is NU_SP_SVM and not axis.prices):
        return f"{axis.symbol} = {axis.text(value)}"
    return f"a {'size' if setup.model.panel else 'budget'} of {amount(limit)}"


def columns_in(setup: Setup, step: Step) -> int:
    """How many table columns the selected groups hold."""
    members = [i for group in step.selected for i in setup.layout.groups[setup.group_names[group]]]
    return len(set(setup.preprocessor.sources_[members]))


def spent(step: Step) -> int:
    """How much of the budget is used."""
    added = 0 if step.proposed is None else len(step.selected) - len(step.proposed)
    return len(step.selected) if step.chosen is None else int(step.chosen.sum()) + len(step.chosen) * added


def weight_drift(exploration: Exploration) -> float | None:
    """How far the groups' sizes move along the whole path, relative to their length, once that is known."""
    sizes = [point.step.sizes for point in exploration.points if point.step.sizes is not None]
    if len(sizes) < max(len(exploration.setup.grid), 2):
        return None
    length = max(np.linalg.norm(sizes[0]), np.linalg.norm(sizes[-1]))
    return float(max(np.linalg.norm(other - sizes[0]) for other in sizes) / length) if length else None


def step_sentences(exploration: Exploration, measure: Measure) -> list[str]:
    """For each step, a warning if its model is useless, and otherwise how its list came about."""
    setup, drift, baseline = exploration.setup, weight_drift(exploration), exploration.setup.baseline(measure)
    useless = np.flatnonzero(exploration.curve.error(measure) >= baseline - 1e-12)
    sentences = [step_sentence(setup, i, point.step, drift) for i, point in enumerate(exploration.points)]
    for index in useless[useless < len(sentences)]:
        # An unspent budget is the likely cause, and has a remedy of its own.
        is_short = spent(exploration.points[index].step) < whole_budget(setup.grid[index])
        advice = sentences[index] if is_short else remedy(setup, on_page=True)
        sentences[index] = f"This model is no better than {setup.task.guess}. {advice}"
    return sentences


def step_sentence(setup: Setup, index: int, step: Step, drift: float | None) -> str:
    """Why the count is what it is."""
    if isinstance(setup.axis, Money):
        spending = spending_sentence(setup, float(setup.grid[index]), step)
        return spending if step.proposed is None else f"{spending} {changes(setup, step)}"
    if step.proposed is not None:
        return changes(setup, step)
    if step.tied is None or step.chosen is None:
        return ""
    budget, used, noun = whole_budget(setup.grid[index]), spent(step), setup.axis.unit
    tied, taken = int(step.tied.sum()), int((step.tied & step.chosen).sum())
    if used < budget:
        shortfall = f"{'Only ' + format(used, ',') if used else 'None'} of the {budget:,} allowed"
        shortfall += " are selected" if used > 1 else " is selected"
        if tied > taken and not setup.model.fill:
            return (
                f"{shortfall}: {counted(tied, noun)} tied at the cut-off ε, and the paper's rule keeps only "
                "those above it. Choose “Fill the budget” to take tied ones too."
            )
        return (
            f"{shortfall}: the model gives the other {noun}s no weight, so a larger budget adds nothing. "
            "A larger error penalty C or a smaller sparsity penalty C′ lets more in."
        )
    if step.values.get("epsilon") == 0:
        return f"Nothing is cut here: every {noun} that has any weight fits in the budget."
    if drift is not None and drift < FIXED_RANKING_BELOW:
        moved = "under 1%" if drift < 0.01 else f"just {drift:.0%}"
        return (
            f"The budget takes the top {used:,} of a fixed ranking: the weights move by {moved} along the "
            "whole slider."
        )
    if taken:
        above = (
            f"{counted(used - taken, f'{noun} is', f'{noun}s are')} above"
            if used > taken
            else f"No {noun} is above"
        )
        best = (
            "The one that helps the fit most is"
            if taken == 1
            else f"The {taken:,} that help the fit most are"
        )
        kept = "" if taken == tied else f" {best} kept."
        return f"{above} the cut-off ε, and {tied:,} {'ties' if tied == 1 else 'tie'} at it.{kept}"
    return f"The budget goes to the {counted(used, noun)} above the cut-off ε. The rest are dropped."
