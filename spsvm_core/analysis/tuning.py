"""An analysis's search: what it tries, what it finds, and the analysis with the winner in it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from spsvm_core.analysis.exploration import MAX_CELLS_TOGETHER
from spsvm_core.analysis.settings import COST_RANGE, Analysis, Search
from spsvm_core.analysis.setup import Setup
from spsvm_core.errors import InputError
from spsvm_core.evaluation.curve import PickRule
from spsvm_core.evaluation.grid_search import (
    GRIDS,
    Pick,
    Procedure,
    Surface,
    Trial,
    trials,
    trials_with_retraining,
)
from spsvm_core.execution.plan import Plan
from spsvm_core.methods.method import ModelSettings, Shape
from spsvm_core.tables import Dataset


@dataclass(frozen=True, eq=False)
class Tuning:
    procedure: Procedure
    surface: Surface | None  # while the work runs, of the settings that are finished, if any
    n_units: int  # what ν is a fraction of

    def pick(self, rule: PickRule) -> Pick:
        assert self.surface is not None
        return self.surface.pick(None if self.procedure.fixed else rule)

    def applied_to(self, analysis: Analysis) -> Analysis:
        pick, norms = self.pick(analysis.choice.rule), _norms(analysis)
        winner = self.procedure.models[pick.model]
        # Class weights that were left to the data stay so.
        model = replace(winner, class_weight=analysis.model.class_weight)
        analysis = analysis.replace(model=model, norms=norms, tuned=True)
        if self.procedure.fixed:
            return analysis
        return analysis.replace(keep=int(self.procedure.grid[pick.step]), chosen_by="rule")


def is_searched(analysis: Analysis) -> bool:
    return analysis.search.tune != "off" and analysis.model.method == ModelSettings().method


def awaits_search(analysis: Analysis) -> bool:
    """Whether the analysis asks for a search whose winner is not yet in its model."""
    if analysis.search.tune == "off" or analysis.search.tuned:
        return False
    if not is_searched(analysis):
        raise InputError(
            f"Tuning searches the norm, C and C′ of ν-SP-SVM, which {analysis.model.method} lacks. "
            "Turn tuning off, or choose ν-SP-SVM."
        )
    return True


def is_planned(analysis: Analysis) -> bool:
    """Whether the position was fixed before any error was seen."""
    choice = analysis.choice
    return choice.chosen_by == "plan" and any(value is not None for value in choice.position)


def untuned(analysis: Analysis) -> Analysis:
    """With the defaults back in the place of all that a search chooses."""
    changes = {"norm": None, "C": None, "C_prime": None} | ({} if is_planned(analysis) else {"keep": None})
    if analysis.search.tune == "paper":
        changes |= {"fill": ModelSettings().fill, "refit": ModelSettings().refit}  # type: ignore[dict-item]
    return analysis.replace(search=Search(), **changes)


def _norms(analysis: Analysis) -> tuple[int, ...]:
    """A norm that the user gave is not searched."""
    given = None if analysis.search.tuned else analysis.model.norm
    return tuple(sorted(set(analysis.search.norms))) if given is None else (given,)


def _candidates(setup: Setup, analysis: Analysis) -> tuple[ModelSettings, ...]:
    if not is_searched(analysis):
        return (setup.model,)
    base, n_rows = replace(setup.model, norm=None, C=None, C_prime=None), len(setup.train)
    if analysis.search.tune == "paper":
        base = replace(base, fill=False, refit=False)

    def usual(norm: Any) -> ModelSettings:
        shape = Shape(n_rows, len(setup.column_names), len(setup.group_names), len(setup.classes))
        return setup.method.settle(replace(base, norm=norm), shape)

    def tidy(cost: float) -> float:
        return min(float(f"{cost:.12g}"), COST_RANGE[1])

    models = []
    for model in map(usual, sorted(_norms(analysis), key=lambda norm: norm != usual(None).norm)):
        assert model.C is not None and model.C_prime is not None
        pairs = GRIDS[analysis.search.tune](model.C, model.C_prime / model.C, n_rows)
        models += [replace(model, C=tidy(C), C_prime=tidy(C * ratio)) for C, ratio in pairs]
    return tuple(models)


def procedure_of(setup: Setup, analysis: Analysis) -> Procedure:
    """The same before and after the winner is applied, and wherever the slider has been moved to."""
    choice, models = analysis.choice, _candidates(setup, analysis)
    position = setup.position_of(choice) if is_planned(analysis) else None
    if position is None:
        grid = setup.grid[: setup.steps_allowed(choice)]
    else:
        grid = setup.including(choice).grid
        grid = grid[: np.argmin(np.abs(grid - position)) + 1]
    recipe = replace(setup.recipe, model=models[0])
    return Procedure(recipe, models, tuple(grid.tolist()), setup.measure(choice), position is not None)


def plan_tuning(dataset: Dataset, setup: Setup, analysis: Analysis) -> Plan[Tuning]:
    procedure = procedure_of(setup, analysis)
    n_steps, n_units, repeats = len(procedure.grid), setup.n_units, setup.repeats

    def combine(by_split: list[list[Trial]]) -> Tuning:
        started = min(map(len, by_split)) >= n_steps
        surface = Surface.of(by_split, n_steps, procedure.measure, repeats) if started else None
        return Tuning(procedure, surface, n_units)

    task = trials_with_retraining if analysis.search.tune == "paper" else trials
    cells = getattr(dataset.X, "nnz", len(setup.train) * len(setup.column_names))
    return Plan(
        tasks=[partial(task, dataset, split, procedure) for split in setup.splits],
        combine=combine,
        total=procedure.n_fits * len(setup.splits),
        together=cells <= MAX_CELLS_TOGETHER,
    )
