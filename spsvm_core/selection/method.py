"""A method: a named way to turn a design into a path of linear models, and all that is known of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from spsvm_core.selection.axis import BUDGET, Axis, budgets
from spsvm_core.selection.finishing import Finisher
from spsvm_core.selection.label_scale import LabelScale
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Shape, Step
from spsvm_core.tasks import Task

FINISHING = ("refine", "effects", "top_up")  # what a method reads by reading `refit`


class Variant(NamedTuple):
    """A row of a comparison."""

    title: str
    summary: str
    settings: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str  # as given to `spsvm fit --method`
    title: str
    summary: str  # for someone who has not met it
    # For the methods paragraph. {model} stands for the settings, and {cite} for the references.
    sentence: str | Callable[[ModelSettings], str]
    references: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()  # which settings, besides the class weights
    tasks: tuple[str, ...] | None = ("classification",)  # None for every task
    axis: Axis = BUDGET
    # The axis's values, from the simplest model on. Here a method raises InputError if it cannot run.
    grid: Callable[[ModelSettings, Shape], np.ndarray] = lambda _, shape: budgets(shape)
    # A step for each value, in order, from settings that hold no None and no "auto" class weight.
    # A method that reads `refit` only proposes: its steps are then finished.
    path: Callable[[ModelSettings, DesignMatrix, np.ndarray], Iterator[Step]]
    # The settings with this method's own defaults filled in.
    settle: Callable[[ModelSettings, Shape], ModelSettings] = lambda model, _: model
    # Why a path on every fold would take too long to be compared, if it would.
    too_slow: Callable[[ModelSettings, Shape], str | None] = lambda model, shape: None
    # What tuning tries, given the name of a grid and the norms. Of two that tie, the earlier wins.
    search: Callable[[ModelSettings, Shape, str, Sequence[int]], list[ModelSettings]] | None = None
    compared_only: bool = False  # its model cannot be saved, so it serves comparisons alone
    variants: Mapping[str, Variant] = field(default_factory=dict)  # by name; without any, it is its own

    def fit(self, model: ModelSettings, design: DesignMatrix, grid: np.ndarray) -> Iterator[Step]:
        scale = LabelScale.of(design)
        return map(scale.restored, self._steps(model, scale.standardised(design), grid))

    def _steps(self, model: ModelSettings, design: DesignMatrix, grid: np.ndarray) -> Iterator[Step]:
        if not self.is_finished:
            return self.path(model, design, grid)
        if len(set(prices := design.shape.prices)) == 1:  # then money is a count by another name
            return self._steps(model, replace(design, prices=None), (grid / prices[0]).round(9))
        # A refined list grows from the last one, so every caller must take the same route to a budget.
        usual = self.grid(model, design.shape) if model.refine else grid
        route = np.union1d(grid, usual[usual < grid.max()]) if model.refine else grid
        steps = map(Finisher(model, design).finish, self.path(model, design, route), route)
        return compress(steps, np.isin(route, grid))

    @property
    def is_finished(self) -> bool:
        return "refit" in self.reads

    def suits(self, task: Task | type[Task]) -> bool:
        return self.tasks is None or task.name in self.tasks

    def refines(self, model: ModelSettings) -> bool:
        return bool(model.refine) and self.is_finished

    def ignored(self, model: ModelSettings, shape: Shape) -> list[str]:
        """The settings that were given to no effect."""
        usual, read = ModelSettings(self.name), ("class_weight", *self.reads, *FINISHING * self.is_finished)
        settled = self.settle(usual, shape)
        return [
            name
            for name in (setting.name for setting in fields(model))
            if name not in read and getattr(model, name) not in (getattr(usual, name), getattr(settled, name))
        ]
