"""Nested cross-validation of an analysis."""

from dataclasses import dataclass
from functools import partial

from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import procedure_of
from spsvm_core.errors import InputError
from spsvm_core.evaluation.grid_search import Procedure, Surface
from spsvm_core.evaluation.nested_cv import OuterFold, outer_fold, splits_within
from spsvm_core.execution.plan import Plan
from spsvm_core.tables import Dataset


@dataclass(frozen=True, eq=False)
class Nested:
    """The outer folds are the curve's own. While the work runs, some are None."""

    procedure: Procedure
    folds: list[OuterFold | None]
    repeats: int

    @property
    def finished(self) -> list[OuterFold]:
        return [fold for fold in self.folds if fold is not None]

    def surface(self) -> Surface:
        """The search on all the training rows, which the outer folds make along the way."""
        by_split = [fold.trials for fold in self.finished]
        return Surface.of(by_split, len(self.procedure.grid), self.procedure.measure, self.repeats)


def plan_nested(dataset: Dataset, setup: Setup, analysis: Analysis) -> Plan[Nested]:
    procedure, repeats = procedure_of(setup, analysis), setup.repeats
    try:
        inner = [splits_within(dataset, split.train, analysis.folds, analysis.seed) for split in setup.splits]
    except InputError:
        unit = "rows" if dataset.subjects is None else "subjects"
        raise InputError(
            f"A class has too few {unit} for folds within folds. Add {unit}, merge or drop the smallest "
            "class, or fix the budget in advance, which needs no nesting."
        ) from None
    return Plan(
        tasks=[
            partial(outer_fold, dataset, *both, procedure) for both in zip(setup.splits, inner, strict=True)
        ],
        combine=lambda items: Nested(procedure, [task[-1] if task else None for task in items], repeats),
        total=sum(procedure.n_fits * (len(splits) + 1) + 1 for splits in inner),
    )
