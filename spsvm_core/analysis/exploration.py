"""A whole path with its cross-validation: what the slider moves over."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from spsvm_core.analysis.fitting import EncodedFold, FitSettings, encode, fit_path, threshold_setter
from spsvm_core.analysis.settings import POSITIONS, Choice
from spsvm_core.analysis.setup import Setup
from spsvm_core.runtime.plan import Plan
from spsvm_core.runtime.worker import one_thread
from spsvm_core.selection.finishing import Finisher
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Step
from spsvm_core.selection.places import PathPlaces, Place, stands_alone
from spsvm_core.tables import Dataset
from spsvm_core.tasks.evaluation import Estimate, Evaluation, Measure
from spsvm_core.validation.curve import Curve, PickRule
from spsvm_core.validation.folds import Split
from spsvm_core.validation.importance import Importance, PathImportance
from spsvm_core.validation.length import EvidenceRule
from spsvm_core.validation.radii import PathRadii, Radii
from spsvm_core.validation.scoring import Scored
from spsvm_core.validation.stability import widening

T = TypeVar("T")
GAP_TOLERANCE = 1e-6
FIRST_STEPS = 10


@dataclass(frozen=True, eq=False)
class Point:
    """One fit on all the training rows."""

    step: Step
    radii: Radii | None
    held_out_scores: np.ndarray | None
    threshold: Any = 0.0  # what a goal takes from the scores
    importance: Importance | None = None  # comes with the radii
    places: list[Place] | None = None  # the clear ones; they come with the radii too
    _memos: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Views are built again and again as a path arrives, and need not redo its early steps."""
        if key not in self._memos:
            self._memos[key] = make()
        return self._memos[key]


class References(NamedTuple):
    """What the lists of one fold are judged by."""

    kept_alone: Scored | None  # the always-kept columns, if there are any
    all_groups: Scored | None  # unrefined. It speaks for the end of a path that need not be solved that far
    evidence_rule: EvidenceRule | None


@dataclass(frozen=True, eq=False)
class Exploration:
    """While the work runs, `points` and each list of `folds` are shorter than the grid."""

    setup: Setup
    points: list[Point]
    folds: list[list[Scored]]  # by split, then by step, with the rows' scores
    references: Sequence[References] = ()  # by split; each arrives before its fold's first step
    kept_on_held_out: Scored | None = None

    @cached_property
    def curve(self) -> Curve:
        return Curve(self.folds, self.setup.repeats)

    @property
    def is_complete(self) -> bool:
        return len(self.points) == len(self.curve) == len(self.setup.grid)

    def index_of(self, choice: Choice) -> int:
        """The step that `choice` asks for, or that its rule picks from the curve so far."""
        setup = self.setup
        if (position := setup.position_of(choice)) is not None:
            return setup.step_at(position)
        return self.pick(choice.rule, choice)

    def pick(self, rule: PickRule, choice: Choice) -> int:
        """The step that a rule picks from what has arrived, by the measure and the limit of `choice`."""
        allowed = self.setup.steps_allowed(choice)
        if rule == "auto" and self.setup.evidence_rule:
            return self.setup.evidence_rule.pick(*_evidence_of(self.points[:allowed])) if self.points else 0
        steps = range(min(len(self.curve), allowed))
        return self.curve.pick(rule, self.setup.measure(choice), steps) if steps else 0

    def fold_picks(self, rule: PickRule, choice: Choice) -> list[int]:
        """For each split, the step that a rule picks without its test rows. No model is fitted for it.

        The evidence is that of the fold's own training rows, and the errors are those of the other folds.
        """
        steps = min(len(self.curve), self.setup.steps_allowed(choice))
        if rule == "auto" and self.setup.evidence_rule:
            paths = [fold[: min(steps, self.reach(choice) or steps)] for fold in self.folds]
            rules: list[Any] = [references.evidence_rule for references in self.references]
            return [
                own.pick([fit.evidence for fit in path], [fit.n_selected for fit in path])
                for own, path in zip(rules, paths, strict=True)
            ]
        measure = self.setup.measure(choice)
        return [others.pick(rule, measure, range(steps)) for others in self.curve.without_each_fold()]

    def reach(self, choice: Choice) -> int | None:
        """How many of the first steps the simplest list and its figures rest on.

        None until enough have arrived to tell, and on a path that was cut short at a given position.
        """
        setup = self.setup
        if setup.model.panel or setup.is_cut:
            return None
        needed = setup.steps_allowed(choice)
        if choice.simplest_rule == "auto" and setup.evidence_rule:
            needed = setup.evidence_rule.reach(*_evidence_of(self.points[:needed])) or needed
        return needed if needed <= len(self.points) else None

    def choice_at(self, index: int, choice: Choice) -> Choice:
        """`choice`, moved to a step."""
        moved: Any = dict.fromkeys(POSITIONS) | self.setup.axis.settings_at(float(self.setup.grid[index]))
        return replace(choice, **moved, chosen_by="eye")

    def selected_names(self, index: int) -> list[str]:
        return sorted(self.setup.group_names[group] for group in self.points[index].step.selected)

    def fold_frequencies(self, index: int) -> np.ndarray:
        """For each group, the share of the folds that selected it at a step that the curve has reached."""
        selections = np.concatenate([fold[index].selected for fold in self.folds]).astype(int)
        return np.bincount(selections, minlength=len(self.setup.group_names)) / len(self.folds)

    def evaluation(self, fits: Sequence[Scored]) -> Evaluation:
        """The out-of-fold rows of one fit on each split."""
        setup = self.setup
        scores, thresholds = [fit.rows for fit in fits], [fit.threshold for fit in fits]
        rows = setup.task.evaluation.from_folds(setup.y, setup.units, setup.splits, scores, thresholds)
        return replace(rows, widening=widening([fit.selected for fit in fits]))

    def predictions(self, index: int) -> Evaluation:
        """Out of fold, at a step that the curve has reached, decided as the curve decides."""
        return self.evaluation([fold[index] for fold in self.folds])

    def estimate(self, index: int, measure: Measure) -> Estimate:
        """A point of the curve, with its 95% interval."""
        return self.points[index].once(measure, lambda: self.predictions(index).error(measure))

    def out_of_fold(self, index: int) -> np.ndarray:
        """The scores of `setup.tested` in the first repeat, less any threshold that a goal sets."""
        setup = self.setup
        scores = np.zeros((len(setup.y), self.folds[0][index].rows.shape[1]))
        for split, fold in zip(setup.splits[: len(self.folds) // setup.repeats], self.folds, strict=False):
            scores[split.test] = fold[index].rows - fold[index].threshold
        return scores[setup.tested]

    @property
    def gaps(self) -> np.ndarray:
        plain = [references.all_groups.gap or 0.0 for references in self.references if references.all_groups]
        return np.concatenate([[point.step.gap or 0.0 for point in self.points], self.curve.gaps, plain])


def _evidence_of(points: Sequence[Point]) -> tuple[list[Any], list[int]]:
    return [point.step.evidence for point in points], [len(point.step.selected) for point in points]


def plan_points(dataset: Dataset, setup: Setup, choice: Choice) -> Plan[list[Point]]:
    """The fits on all the training rows, only as far as the evidence needs to settle the length."""
    assert setup.evidence_rule is not None
    grid = setup.grid[: setup.steps_allowed(choice)]
    points = partial(_points, dataset, setup.train, setup.held_out, setup.fit_settings, grid, radii=False)
    return Plan([partial(_until_settled, points, setup.evidence_rule)], itemgetter(0), len(grid))


def _until_settled(points: Callable[[], Iterator[Point]], rule: EvidenceRule) -> Iterator[Point]:
    seen = []
    for point in points():
        seen.append(point)
        yield point
        if rule.reach(*_evidence_of(seen)):
            return


def plan_exploration(
    dataset: Dataset, setup: Setup, *, radii: bool = True, points: list[Point] | None = None
) -> Plan[Exploration]:
    """Every step of the setup's grid on each fold and, unless `points` has those, on all training rows."""
    fit_settings, grid, n_splits = setup.fit_settings, setup.grid, len(setup.splits)
    fold = partial(
        _fold,
        dataset,
        fit_settings,
        has_evidence=setup.evidence_rule is not None,
        all_groups=setup.may_stop_early and not setup.is_cut,
    )
    tasks: list[Any] = [partial(fold, split, grid) for split in setup.splits]
    if setup.shape.always_kept and len(setup.held_out):
        tasks.append(partial(fold, Split(setup.train, setup.held_out), grid[:0], all_groups=False))
    if points is None:
        tasks.insert(0, partial(_points, dataset, setup.train, setup.held_out, fit_settings, grid, radii))

    def combine(items: list[list[Any]]) -> Exploration:
        fitted, *by_split = items if points is None else [points, *items]
        folds, on_held_out = by_split[:n_splits], [found for task in by_split[n_splits:] for found in task]
        references = [fold[0] for fold in folds] if all(folds) else []
        kept = on_held_out[0].kept_alone if on_held_out else None
        return Exploration(setup, fitted, [fold[1:] for fold in folds], references, kept)

    total = (len(grid) + 1) * n_splits + len(grid) * (points is None)
    return Plan(tasks, combine, total, setup.fits_side_by_side, inputs=(tasks, setup.notes))


def plan_answer_first(dataset: Dataset, setup: Setup) -> Plan[Exploration]:
    """The same result as `plan_exploration`, under the same key, for a page that shows it as it arrives.

    On a large table the folds run one after another, and no point of the curve would be known before the last
    has begun. The first steps of a long path, which mostly hold the answer, are then solved beforehand.
    """
    whole = plan_exploration(dataset, setup)
    if whole.together or not setup.may_stop_early or len(setup.grid) < 3 * FIRST_STEPS:
        return whole
    first = plan_exploration(dataset, setup.first(FIRST_STEPS))

    def combine(items: list[list[Any]]) -> Exploration:
        pairs = zip(items[: len(first.tasks)], items[len(first.tasks) :], strict=True)
        return whole.combine([max(pair, key=len) for pair in pairs])

    return replace(
        whole, tasks=[*first.tasks, *whole.tasks], combine=combine, total=first.total + whole.total
    )


def _fold(
    dataset: Dataset,
    fit_settings: FitSettings,
    split: Split,
    grid: np.ndarray,
    *,
    has_evidence: bool,
    all_groups: bool,
) -> Iterator[References | Scored]:
    fold, model = EncodedFold(dataset, fit_settings, split, "scores"), fit_settings.model
    yield References(
        next(fold.score(partial(_kept_alone, model))) if len(fold.design.always_keep) else None,
        next(fold.score(partial(_all_groups, model))) if all_groups else None,
        EvidenceRule.of(fold.design) if has_evidence else None,
    )
    if len(grid):
        yield from fold.score(partial(fit_path, model, grid=grid))


def _kept_alone(model: ModelSettings, design: DesignMatrix) -> list[Step]:
    return [Step(Finisher(model, design).kept_alone(), np.empty(0, int))]


def _all_groups(model: ModelSettings, design: DesignMatrix) -> Iterator[Step]:
    return fit_path(replace(model, refine=False, panel=tuple(design.groups)), design, [len(design.groups)])


def places_at(dataset: Dataset, exploration: Exploration, index: int) -> list[Place] | None:
    """The clear places of a step's list, which `run` leaves until they are asked for. None for a kernel."""
    setup, points = exploration.setup, exploration.points
    if points[index].radii is not None:
        return points[index].places
    places = PathPlaces(encode(dataset, setup.train, setup.fit_settings).design, setup.model)
    steps = [point.step for point in points[: index + 1]]
    first = max((number for number, step in enumerate(steps) if stands_alone(step)), default=0)
    with one_thread():
        return [places.of(step) for step in steps[first:]][-1]


def _points(
    dataset: Dataset,
    train: np.ndarray,
    held_out: np.ndarray,
    fit_settings: FitSettings,
    grid: np.ndarray,
    radii: bool,
) -> Iterator[Point]:
    encoded = encode(dataset, train, fit_settings)
    X_held_out = encoded.transform(held_out) if len(held_out) else None
    path_radii = PathRadii(encoded.design.X)
    importance = PathImportance(encoded.design, fit_settings.model.class_weight) if radii else None
    places = PathPlaces(encoded.design, fit_settings.model)
    fit = partial(fit_path, fit_settings.model, grid=grid)
    threshold_of = threshold_setter(dataset, train, fit_settings, encoded.design, fit)
    for step in fit(encoded.design):
        scores = None if X_held_out is None else step.predictor.scores(X_held_out)
        yield Point(
            step,
            path_radii.of(step) if radii else None,
            scores,
            threshold_of(step) if threshold_of else 0.0,
            importance.of(step) if importance else None,
            places.of(step) if radii else None,
        )
