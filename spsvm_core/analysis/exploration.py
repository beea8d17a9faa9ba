"""A whole path with its cross-validation: what the slider moves over."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from spsvm_core.analysis.fitting import FitSettings, encode, fit_path, score_fold, threshold_setter
from spsvm_core.analysis.settings import POSITIONS, Choice
from spsvm_core.analysis.setup import Setup
from spsvm_core.runtime.plan import Plan
from spsvm_core.selection.model import Step
from spsvm_core.tables import Dataset
from spsvm_core.tasks.evaluation import Estimate, Evaluation, Measure
from spsvm_core.validation.curve import Curve
from spsvm_core.validation.importance import Importance, PathImportance
from spsvm_core.validation.radii import PathRadii, Radii
from spsvm_core.validation.scoring import Scored

T = TypeVar("T")
GAP_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Point:
    """One fit on all the training rows."""

    step: Step
    radii: Radii | None
    held_out_scores: np.ndarray | None
    threshold: Any = 0.0  # what a goal takes from the scores
    importance: Importance | None = None  # comes with the radii
    _memos: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Views are built again and again as a path arrives, and need not redo its early steps."""
        if key not in self._memos:
            self._memos[key] = make()
        return self._memos[key]


@dataclass(frozen=True, eq=False)
class Exploration:
    """While the work runs, `points` and each list of `folds` are shorter than the grid."""

    setup: Setup
    points: list[Point]
    folds: list[list[Scored]]  # by split, then by step, with the rows' scores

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
        allowed = range(min(len(self.curve), setup.axis.steps_within(setup.grid, choice.at_most)))
        return self.curve.pick(choice.rule, setup.measure(choice), allowed) if allowed else 0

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

    def predictions(self, index: int) -> Evaluation:
        """Out of fold, at a step that the curve has reached, decided as the curve decides."""
        fits, setup = [fold[index] for fold in self.folds], self.setup
        scores, thresholds = [fit.rows for fit in fits], [fit.threshold for fit in fits]
        return setup.predictions.from_folds(setup.y, setup.units, setup.splits, scores, thresholds)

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
        return np.append([point.step.gap or 0.0 for point in self.points], self.curve.gaps)


def plan_exploration(dataset: Dataset, setup: Setup, *, radii: bool = True) -> Plan[Exploration]:
    fit_settings, grid = setup.fit_settings, setup.grid
    tasks: list[Any] = [partial(_points, dataset, setup.train, setup.held_out, fit_settings, grid, radii)]
    tasks += [
        partial(score_fold, dataset, fit_settings, grid, split, detail="scores") for split in setup.splits
    ]
    return Plan(
        tasks,
        lambda items: Exploration(setup, items[0], items[1:]),
        len(grid) * len(tasks),
        setup.fits_side_by_side,
        inputs=(tasks, setup.notes),
    )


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
        )
