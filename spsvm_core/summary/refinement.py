"""What refinement did to a selection, in words."""

import numpy as np

from spsvm_core.analysis.setup import Setup
from spsvm_core.selection.model import Step
from spsvm_core.selection.refinement import SWAPS_UP_TO
from spsvm_core.wording import listed

MOST_NAMES = 3
_SQUARED_LOSS = (
    "That regression makes the predictions; its loss was N/2 times the logarithm of the penalised sum of "
    "squared residuals."
)


def swaps(step: Step) -> tuple[np.ndarray, np.ndarray]:
    """The groups that were brought in, and those of the method's own that were left out."""
    proposed = step.selected if step.proposed is None else step.proposed
    return np.setdiff1d(step.selected, proposed), np.setdiff1d(proposed, step.selected)


def changes(setup: Setup, step: Step) -> str:
    came, went = (listed([setup.group_names[group] for group in part], MOST_NAMES) for part in swaps(step))
    title = setup.method.title
    if not setup.model.refine:
        return f"{title} left part of the budget unspent, so {came} joined, clearly improving the fit."
    if came and went:
        return f"Refinement swapped in {came} for {went}, which {title} had proposed."
    if came or went:
        return f"Refinement added {came} to the list of {title}." if came else f"Refinement left out {went}."
    return f"Refinement kept the list that {title} proposed."


def shapes(setup: Setup, step: Step) -> list[str]:
    """Where the model is more than one weight for each column."""
    predictor, names = step.predictor, setup.column_names
    marks = np.intersect1d(list(setup.preprocessor.blanks_.values()), predictor.columns).astype(int)
    found = {
        "The effect is curved for {}.": [names[c.column] for c in predictor.curves if c.kind == "curved"],
        "Far-out values are capped in {}.": [names[c.column] for c in predictor.curves if c.kind == "capped"],
        "Being blank counts in {}.": setup.preprocessor.sources_[marks].tolist(),
    }
    return [sentence.format(listed(own, 10)) for sentence, own in found.items() if own]


def certified(setup: Setup, step: Step) -> str:
    search = "The refined list comes from a local search, and is not proved to be the best possible."
    return (
        search if step.gap is None else f"{search} The duality gap covers the {setup.method.title} fit alone."
    )


def method_sentences(setup: Setup, step: Step) -> list[str]:
    """For the methods paragraph."""
    noun, kind = setup.noun, {0: "linear", 2: "logistic"}.get(len(setup.classes), "multinomial logistic")
    if not setup.model.refine:
        return [
            f"Where that left part of the budget unspent, {noun}s were added while each lowered the loss "
            f"of a ridge {kind} regression by more than the logarithm of the number of {noun}s."
        ]
    curved = (
        "Unless numeric columns outnumbered the rows, each could have a piecewise-linear effect, with knots "
        "at its quantiles, which was kept only if it clearly lowered the loss. "
    )
    terms = f"{curved * (setup.model.effects == 'auto')}A missing number could have a weight of its own."
    ridge = (
        f"a ridge {kind} regression (penalty ½‖w‖² on standardised columns, with dominating outliers capped "
        "at Tukey's outer fences)"
    )
    if setup.model.panel:
        return [f"The classifier is {ridge}.", terms, *shapes(setup, step)]
    moves = (
        f"the budget was filled and, up to a budget of {SWAPS_UP_TO}, one {noun} was swapped for another "
        f"while that lowered the loss by more than the logarithm of the number of {noun}s"
    )
    if len(set(setup.shape.prices)) > 1:
        moves = (
            f"the budget was filled by gain for price, and one {noun} was exchanged for one or more "
            f"while that lowered the loss by more than the logarithm of the number of {noun}s, scaled "
            "by the ratio of columns to rows where that is below 1"
        )
    return [
        f"That selection was refined by a local search on the loss of {ridge}: {moves}.",
        terms,
        "The classifier is that regression." if setup.classes else _SQUARED_LOSS,
        *shapes(setup, step),
        certified(setup, step),
    ]


def copy_notes(setup: Setup, step: Step) -> list[str]:
    """One for each selected group that has exact copies."""
    selected = {setup.group_names[group] for group in step.selected} if setup.copies else set()
    notes = []
    for names in setup.copies:
        if own := next((name for name in names if name in selected), None):
            others = [name for name in names if name != own]
            notes.append(
                f"{listed([own])} has {'an exact copy' if len(others) == 1 else 'exact copies'}, perhaps in "
                f"other units: {listed(others, 10)}. The data cannot tell them apart, so report them all."
            )
    return notes[:MOST_NAMES]
