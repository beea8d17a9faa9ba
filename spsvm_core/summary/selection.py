"""The list in words: how sure each place is, which way its member points, and what refinement did."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.setup import Setup
from spsvm_core.selection.fitted_model import Effect, Factor, FittedModel, Pair
from spsvm_core.selection.model import Step
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.task import summary_of
from spsvm_core.validation.importance import part_of
from spsvm_core.wording import counted, listed, quoted

MOST_FAR_CELLS = 3
MOST_NAMES = 3
MOST_DESCRIBED = 50
ABOUT_PLACES = (
    "Clear: the data show that something belongs in this place, even allowing for all the columns searched. "
    "The data cannot tell it from any stand-in that is named. This is association, and not cause."
)
_WIGGLE = 0.25  # of a curve's span: how far it may turn back and still count as going one way


class Direction(NamedTuple):
    text: str
    towards: int | None = None  # the class that it names; with one score, 1 for up and 0 for down


class Member(NamedTuple):
    """A selected group."""

    group: int
    name: str
    direction: Direction
    need: float  # how much of its fit the model loses without it, against the most needed


def members(exploration: Exploration, index: int) -> list[Member]:
    """Up to MOST_DESCRIBED of a step's groups, the most needed first. Without importances, the heaviest."""
    setup, point = exploration.setup, exploration.points[index]
    return point.once("members", partial(_members, setup, point.step, point.importance))


def _members(setup: Setup, step: Step, importance: tuple[np.ndarray, np.ndarray] | None) -> list[Member]:
    if importance is None:
        sizes, layout = step.predictor.sizes(len(setup.column_names)), list(setup.layout.groups.values())
        weights = np.array([sizes[layout[group]].sum() for group in step.selected])
        order = np.argsort(-weights, kind="stable")[:MOST_DESCRIBED]
        importance = step.selected[order], weights[order]
    if step.predictor.feature_map is not None:
        return []
    groups, lost = importance
    return [
        Member(
            group, setup.group_names[group], _direction(setup, step.predictor, group), own / (lost[0] or 1)
        )
        for group, own in zip(groups.tolist(), lost, strict=True)
    ]


def ratios(assessment: Assessment) -> dict[str, str]:
    """By name, the rule's effect of a standard deviation or a yes, for each member with one weight."""
    setup, equation = assessment.setup, assessment.equation
    model, found = assessment.exploration.points[assessment.index].step.predictor, {}
    bent = {curve.column for curve in model.curves} | {c for pair in model.pairs for c in pair.columns}
    weights = dict(zip(model.columns.tolist(), equation.slope * model.coef[0], strict=True))
    for member in members(assessment.exploration, assessment.index):
        column, *others = setup.layout.groups[member.name]
        is_yes_no = member.name in setup.yes_no
        if others or column in bent:
            found[member.name] = "varies"
        elif is_yes_no or setup.fit_settings.preprocessing.scaling == "standard":
            change = weights.get(column, 0.0) / (setup.preprocessor.scale_[column] if is_yes_no else 1)
            found[member.name] = f"{equation.rule.effect(np.array(change)):.2f}"
    return found


def sureness(is_clear: bool) -> str:
    """The words for a place."""
    return "clear" if is_clear else "could be chance"


def stand_ins_text(names: Sequence[str], most: int) -> str:
    """To follow a clear member's name, as in "or equally worst area or worst perimeter"."""
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most + 1 else names
    return f"or equally {' or '.join(shown)}" if names else ""


def places_table(result: Result) -> pd.DataFrame:
    """A row for each selected group: the clear ones first, and otherwise in the order of `members`."""
    directions = {own.name: own.direction.text for own in members(result.exploration, result.index)}
    names = list(dict.fromkeys([*result.clear, *directions, *result.selected]))
    columns = {
        "feature": names,
        "clear": [name in result.clear for name in names],
        "stand_ins": [result.clear.get(name, []) for name in names],
        "direction": [directions.get(name, "") for name in names],
    }
    return pd.DataFrame(columns).astype({"clear": bool})


def _for_every_class(values: np.ndarray) -> np.ndarray:
    """From a row for each score to a row for each class, as a pull away from the others."""
    return np.vstack([-values, values]) if len(values) == 1 else values - values.mean(axis=0)


def _direction(setup: Setup, model: FittedModel, group: int) -> Direction:
    """Which values of a group move the score which way."""
    columns, sources = setup.layout.groups[setup.group_names[group]], setup.preprocessor.sources_
    part = part_of(model, columns)
    if (held := len(set(sources[columns]))) > 1:
        leader = part.columns[part.alone().sizes(len(part.columns)).argmax()] if part.coef.size else None
        return Direction(f"{held:,} columns" if leader is None else f"{sources[leader]} + {held - 1:,} more")
    source, names = sources[columns[0]], setup.column_names[part.columns]
    for pair in model.pairs:
        for own, other in ((pair.first, pair.second), (pair.second, pair.first)):
            if sources[own.columns[0]] == source and _turns_with(setup, model, pair, own, other):
                return Direction(f"depends on {sources[other.columns[0]]}")
    if not part.coef.any() and not part.curves:
        is_blank_used = len(setup.columns_of(columns, model)) > len(columns)
        return Direction("being blank" if is_blank_used else "no effect")
    if names[0] == source:
        values, towards = _numeric_direction(part)
        values = "yes" if source in setup.yes_no else values
    elif setup.fit_settings.preprocessing.encoding == "binary":
        return Direction("by category")
    else:
        pulls = _for_every_class(part.coef / setup.preprocessor.scale_[part.columns])
        # A rare level with a large weight must not speak for the rest.
        shares = setup.preprocessor.offset_[part.columns]
        reach = pulls * (np.sqrt(shares) if shares.any() else 1)
        towards, level = map(int, np.unravel_index(reach.argmax(), reach.shape))
        values = names[level].removeprefix(f"{source}=")
    return Direction(summary_of(setup.task).direction(values, towards), towards)


def _turns_with(setup: Setup, model: FittedModel, pair: Pair, own: Factor, other: Factor) -> bool:
    """Whether one side of a pair points different ways at usual values of the other."""

    def usual(factor: Factor) -> np.ndarray:
        if factor.knots is not None:  # which lie at quantiles
            return np.quantile(factor.knots, [0.2, 0.5, 0.8])[:, None]
        columns = list(factor.columns)
        levels = np.eye(len(columns)) if len(columns) > 1 else np.array([[0.0], [1.0]])
        return (levels - setup.preprocessor.offset_[columns]) / setup.preprocessor.scale_[columns]

    both, across, up = replace(part_of(model, pair.columns), pairs=(pair,)), usual(own), usual(other)
    grid = np.zeros((len(up), len(across), len(both.columns)))
    grid[..., np.searchsorted(both.columns, own.columns)] = across
    grid[..., np.searchsorted(both.columns, other.columns)] = up[:, None]
    scores = both.alone().scores(grid.reshape(-1, len(both.columns))).reshape(len(up), len(across), -1)
    profiles = (scores - scores.mean(axis=1, keepdims=True)).reshape(len(up), -1)
    return bool((profiles @ profiles.T).min() < 0)


def _numeric_direction(part: FittedModel) -> tuple[str, int]:
    if not part.curves:
        return "higher", int(_for_every_class(part.coef).argmax())
    return _curve_direction(part.curves[0])


def _curve_direction(curve: Effect) -> tuple[str, int]:
    values = _for_every_class(curve.values)
    ends = values[:, [0, -1]]
    humps, rises = values.max(axis=1) - ends.max(axis=1), ends[:, 1] - ends[:, 0]
    if humps.max() > _WIGGLE * np.ptp(values, axis=1).max() and (
        len(values) == 2 or humps.max() > rises.max()
    ):
        return "middling", int(humps.argmax())
    return "higher", int(rises.argmax())


def swaps(step: Step) -> tuple[np.ndarray, np.ndarray]:
    """The groups that were brought in, and those of the method's own that were left out."""
    proposed = step.selected if step.proposed is None else step.proposed
    return np.setdiff1d(step.selected, proposed), np.setdiff1d(proposed, step.selected)


def changes(setup: Setup, step: Step) -> str:
    """How the list differs from the one that the method proposed, if it was refined or topped up."""
    if step.proposed is None:
        return ""
    came, went = (listed([setup.group_names[group] for group in part], MOST_NAMES) for part in swaps(step))
    title = setup.method.title
    if not setup.model.refine:
        return f"{title} left part of the budget unspent, so {came} joined, clearly improving the fit."
    if came and went:
        return f"Refinement swapped in {came} for {went}, which {title} had proposed."
    if came or went:
        return f"Refinement added {came} to the list of {title}." if came else f"Refinement left out {went}."
    return f"Refinement kept the list that {title} proposed."


def copy_notes(setup: Setup, step: Step) -> list[str]:
    """One for each selected group that has exact copies."""
    selected = {setup.group_names[group] for group in step.selected} if setup.pitfalls.copies else set()
    notes = []
    for names in setup.pitfalls.copies:
        if own := next((name for name in names if name in selected), None):
            others = [name for name in names if name != own]
            notes.append(
                f"{listed([own])} has {'an exact copy' if len(others) == 1 else 'exact copies'}, perhaps in "
                f"other units: {listed(others, 10)}. The data cannot tell them apart, so report them all."
            )
    return notes[:MOST_NAMES]


def far_cell_note(setup: Setup, step: Step) -> str:
    """Empty unless such a cell can matter. A refined search caps it, so then only in a listed column."""
    cells = setup.pitfalls.far_cells
    if cells and setup.method.refines(setup.model):
        in_model = set(setup.inputs_of(step.predictor.columns))
        cells = [cell for cell in cells if cell.column in in_model]
    if not cells:
        return ""
    named = [
        f"{quoted(column)} is {'blank' if np.isnan(value) else format(value, 'g')} in "
        f"{'row' if len(ids) == 1 else 'rows'} {listed(ids, 3)}"
        for column, value, ids in cells[:MOST_FAR_CELLS]
    ]
    if rest := len(cells[MOST_FAR_CELLS:]):
        named.append(f"and likewise in {counted(rest, 'more column')}")
    return (
        f"A far-out cell dominates its column: {'; '.join(named)}. If that is a slip or a code for missing, "
        "correct it or empty the cell. If it is real, a logarithm helps, and a refined model caps it."
    )


def step_sentences(exploration: Exploration) -> list[str]:
    """For each step, how its list came about."""
    setup, words, drift = exploration.setup, budget_words(exploration.setup), _weight_drift(exploration)
    return [
        f"{words.use(value, point.step, drift)} {changes(setup, point.step)}".strip()
        for value, point in zip(setup.grid.tolist(), exploration.points, strict=False)
    ]


def _weight_drift(exploration: Exploration) -> float | None:
    """How far the groups' sizes move along the whole path, relative to their length, once that is known."""
    sizes = [point.step.sizes for point in exploration.points if point.step.sizes is not None]
    if len(sizes) < max(len(exploration.setup.grid), 2):
        return None
    length = max(np.linalg.norm(sizes[0]), np.linalg.norm(sizes[-1]))
    return float(max(np.linalg.norm(other - sizes[0]) for other in sizes) / length) if length else None


def columns_in(setup: Setup, step: Step) -> int:
    """How many table columns the selected groups hold."""
    held = [i for group in step.selected for i in setup.layout.groups[setup.group_names[group]]]
    return len(set(setup.preprocessor.sources_[held]))
