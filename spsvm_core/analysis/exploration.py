"""A whole path with its cross-validation: what the slider moves over."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from spsvm_core.analysis.settings import Choice
from spsvm_core.analysis.setup import Setup
from spsvm_core.evaluation.curve import Curve
from spsvm_core.evaluation.radii import PathRadii, Radii
from spsvm_core.evaluation.recipe import FoldStep, Recipe, encode, fit_path, fold_steps
from spsvm_core.execution.plan import Plan
from spsvm_core.methods.method import Step
from spsvm_core.tables import Dataset

GAP_TOLERANCE = 1e-6
# Folds advance side by side, so that each point of the curve is final when it shows, if memory allows:
# together they take about 200 bytes a cell.
MAX_CELLS_TOGETHER = 3_500_000


@dataclass(frozen=True, eq=False)
class Point:
    """One fit on all the training rows."""

    step: Step
    radii: Radii | None
    held_out_scores: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Exploration:
    """While the work runs, `points` and each list of `folds` are shorter than the grid."""

    setup: Setup
    points: list[Point]
    folds: list[list[FoldStep]]  # by split, then by step

    @cached_property
    def curve(self) -> Curve:
        return self._curve([[step.confusion for step in fold] for fold in self.folds])

    @cached_property
    def pruned_curve(self) -> Curve:
        """Empty for a method with no pruned model."""
        matrices = [[step.pruned_confusion for step in fold] for fold in self.folds]
        return self._curve([[matrix for matrix in fold if matrix is not None] for fold in matrices])

    def _curve(self, by_split: list[list[np.ndarray]]) -> Curve:
        return Curve.of(by_split, len(self.setup.classes), self.setup.repeats)

    @property
    def is_complete(self) -> bool:
        return len(self.points) == len(self.curve) == len(self.setup.grid)

    def index_of(self, choice: Choice) -> int:
        """The step that `choice` asks for, or that its rule picks from the curve so far."""
        position = self.setup.position_of(choice)
        if position is not None:
            return int(np.argmin(np.abs(self.setup.grid - position)))
        allowed = replace(self.curve, confusions=self.curve.confusions[: self.setup.steps_allowed(choice)])
        return allowed.pick(choice.rule, self.setup.measure(choice)) if len(allowed) else 0

    def choice_at(self, index: int, choice: Choice) -> Choice:
        """`choice`, moved to a step."""
        value, moved = float(self.setup.grid[index]), replace(choice, keep=None, nu=None, at=None)
        moved = replace(moved, chosen_by="eye")
        if self.setup.method.knob != "budget":
            return replace(moved, at=value)
        return (
            replace(moved, keep=int(value))
            if value.is_integer()
            else replace(moved, nu=value / self.setup.n_units)
        )

    def selected_names(self, index: int) -> list[str]:
        return sorted(self.setup.group_names[group] for group in self.points[index].step.selected)

    def fold_frequencies(self, index: int) -> np.ndarray:
        """For each group, the share of the folds that selected it at a step that the curve has reached."""
        selections = np.concatenate([fold[index].selected for fold in self.folds]).astype(int)
        return np.bincount(selections, minlength=len(self.setup.group_names)) / len(self.folds)

    def uncertified_note(self) -> str | None:
        steps: list[Any] = [point.step for point in self.points] + [s for fold in self.folds for s in fold]
        loose = [step.gap for step in steps if step.gap is not None and not step.gap <= GAP_TOLERANCE]
        if not loose:
            return None
        return (
            f"{len(loose):,} of {len(steps):,} fits could not be proved optimal (duality gap up to "
            f"{max(loose):.1e}), so their figures are approximate. A smaller C or scaled columns may help."
        )


def plan_exploration(dataset: Dataset, setup: Setup, *, radii: bool = True) -> Plan[Exploration]:
    recipe, grid = setup.recipe, setup.grid
    tasks = [partial(_points, dataset, setup.train, setup.held_out, recipe, grid, radii)]
    folds = [partial(fold_steps, dataset, split, recipe, grid) for split in setup.splits]
    cells = getattr(dataset.X, "nnz", len(setup.train) * len(setup.column_names))
    return Plan(
        tasks=[*tasks, *folds],
        combine=lambda items: Exploration(setup, items[0], items[1:]),
        total=len(grid) * (1 + len(folds)),
        together=cells <= MAX_CELLS_TOGETHER,
    )


def _points(
    dataset: Dataset, train: np.ndarray, held_out: np.ndarray, recipe: Recipe, grid: np.ndarray, radii: bool
) -> Iterator[Point]:
    encoded = encode(dataset, train, recipe)
    X_held_out = encoded.transform(held_out) if len(held_out) else None
    path_radii = PathRadii(encoded.design.X)
    for step in fit_path(recipe.model, encoded.design, grid):
        scores = None if X_held_out is None else step.predictor.scores(X_held_out)
        yield Point(step, path_radii.of(step) if radii else None, scores)
