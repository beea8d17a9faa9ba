"""What a path found, for someone who has not heard of the method."""

from typing import NamedTuple

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.setup import Setup
from spsvm_core.groups.money import amount
from spsvm_core.selection.fitted_model import Effect, FittedModel
from spsvm_core.summary.numeric import label_name
from spsvm_core.summary.verdict import remedy
from spsvm_core.tables import Roles
from spsvm_core.tables.normalising import WAYS
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.by_class import for_every_class
from spsvm_core.validation.importance import part_of
from spsvm_core.wording import counted

LONGEST_CLASS = 14  # of a name that the sentence has room for
TELLS_BELOW = 2 / 3  # of the baseline: where the whole interval must lie for a list to be called enough
_WIGGLE = 0.25  # of a curve's span: how far it may turn back and still count as going one way


class Answer(NamedTuple):
    """One sentence, in two parts."""

    headline: str
    rest: str

    def __str__(self) -> str:
        return f"{self.headline} {self.rest}"


def purpose(setup: Setup) -> str:
    """What the model is for, to follow "to"."""
    classes = setup.classes
    if not classes:
        return f"predict {label_name(setup.task.label)}"
    if len(classes) > 2:
        return f"tell the {len(classes)} classes apart"
    if max(map(len, classes)) > LONGEST_CLASS:
        return "tell the two classes apart"
    first, second = (name if name.isalpha() and len(name) > 3 else f"“{name}”" for name in classes)
    return f"tell {second} from {first}"


def answers(exploration: Exploration, measure: Measure) -> list[Answer]:
    """For each step that has a model."""
    setup, curve = exploration.setup, exploration.curve
    errors, spreads, baseline = curve.error(measure), curve.standard_error(measure), setup.baseline(measure)
    counts, total = [len(point.step.selected) for point in exploration.points], len(setup.group_names)
    guessing = f"{measure.text(baseline)} by {setup.task.guess}"

    def cost(index: int, wording: str) -> str:
        price = setup.price_of(exploration.points[index].step.selected)
        return "" if price is None else wording.format(amount(price))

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
            return Answer(f"{these} {are} enough to {purpose(setup)}:", f"{figure}, against {unlimited}.")
        simpler = f"{measure.text(errors[simplest])} with {counts[simplest]:,}"
        simpler += cost(simplest, " (costing {})")
        others = [simpler] * ((counts[simplest], cost(simplest, "{}")) != (count, cost(index, "{}")))
        others.append(unlimited if counts[-1] not in (count, counts[simplest]) else guessing)
        return Answer(gives, f"against {' and '.join(others)}.")

    return [answer(index, count) for index, count in enumerate(counts)]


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
    classes = setup.classes
    if not classes:
        return [*facts, f"predicting {label_name(setup.task.label)} as a number"]
    return [*facts, " or ".join(classes) if len(classes) == 2 else counted(len(classes), "class", "classes")]


class Direction(NamedTuple):
    text: str
    towards: int | None = None  # the class that it names; for a numeric label, 1 for up and 0 for down


def directions(setup: Setup, model: FittedModel, groups: np.ndarray) -> list[Direction]:
    """Which values of each selected group point to which class, or which way they move a number."""
    return [_direction(setup, model, group) for group in groups]


def _direction(setup: Setup, model: FittedModel, group: int) -> Direction:
    members, sources = setup.layout.groups[setup.group_names[group]], setup.preprocessor.sources_
    part = part_of(model, members)
    if (held := len(set(sources[members]))) > 1:
        leader = part.columns[part.alone().sizes(len(part.columns)).argmax()] if part.coef.size else None
        return Direction(f"{held:,} columns" if leader is None else f"{sources[leader]} + {held - 1:,} more")
    if not part.coef.any() and not part.curves:
        return Direction(
            "no effect" if len(setup.columns_of(members, model)) == len(members) else "being blank"
        )
    source, names = sources[members[0]], setup.column_names[part.columns]
    if names[0] == source:
        values, towards = _numeric_direction(part)
        values = "yes" if source in setup.yes_no else values
    elif setup.fit_settings.preprocessing.encoding == "binary":
        return Direction("by category")
    else:
        pulls = for_every_class(part.coef / setup.preprocessor.scale_[part.columns])
        # A rare level with a large weight must not speak for the rest.
        shares = setup.preprocessor.offset_[part.columns]
        reach = pulls * (np.sqrt(shares) if shares.any() else 1)
        towards, level = map(int, np.unravel_index(reach.argmax(), reach.shape))
        values = names[level].removeprefix(f"{source}=")
    if not setup.classes:
        way = "raises it" if towards else "lowers it"
        return Direction(f"{'more' if values == 'higher' and names[0] == source else values} {way}", towards)
    return Direction(f"{values} → {setup.classes[towards]}", towards)


def _numeric_direction(part: FittedModel) -> tuple[str, int]:
    if not part.curves:
        return "higher", int(for_every_class(part.coef).argmax())
    return _curve_direction(part.curves[0])


def _curve_direction(curve: Effect) -> tuple[str, int]:
    values = for_every_class(curve.values)
    ends = values[:, [0, -1]]
    humps, rises = values.max(axis=1) - ends.max(axis=1), ends[:, 1] - ends[:, 0]
    if humps.max() > _WIGGLE * np.ptp(values, axis=1).max() and (
        len(values) == 2 or humps.max() > rises.max()
    ):
        return "middling", int(humps.argmax())
    return "higher", int(rises.argmax())
