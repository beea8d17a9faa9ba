"""Nested cross-validation of an analysis."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import get_args

from spsvm_core.analysis.fitting import splits_within
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import SearchSpace, judged_space
from spsvm_core.errors import InputError
from spsvm_core.runtime.plan import Plan
from spsvm_core.tables import Dataset
from spsvm_core.validation.curve import Curve, PickRule
from spsvm_core.validation.folds import Split
from spsvm_core.validation.nested_cv import OuterFold, nest


@dataclass(frozen=True, eq=False)
class Nested:
    """The outer folds are the curve's own. While the work runs, some are None."""

    space: SearchSpace
    folds: list[OuterFold | None]
    repeats: int

    @property
    def finished(self) -> list[OuterFold]:
        return [fold for fold in self.folds if fold is not None]

    @cached_property
    def curve(self) -> Curve:
        """The search on all the training rows, which the outer folds make along the way."""
        return Curve([fold.outer for fold in self.finished], self.repeats)


def inner_splits(dataset: Dataset, setup: Setup, folds: int, seed: int) -> list[list[Split]]:
    try:
        return [splits_within(dataset, split.train, folds, seed) for split in setup.splits]
    except InputError:
        unit = "rows" if dataset.subjects is None else "subjects"
        who, merge = (
            ("A class has", " merge or drop the smallest class,") if setup.classes else ("There are", "")
        )
        raise InputError(
            f"{who} too few {unit} for folds within folds. Add {unit},{merge} or fix the budget in advance "
            "and do without nesting."
        ) from None


def _picks(space: SearchSpace, curve: Curve) -> list[int]:
    return [space.point(curve, rule) for rule in get_args(PickRule)]


def plan_nested(dataset: Dataset, setup: Setup, analysis: Analysis) -> Plan[Nested]:
    space, inner = (
        judged_space(setup, analysis),
        inner_splits(dataset, setup, analysis.folds, analysis.seed),
    )
    score, picks = partial(space.score, dataset, detail="scores"), partial(_picks, space)
    return Plan(
        [partial(nest, score, *splits, picks) for splits in zip(setup.splits, inner, strict=True)],
        lambda items: Nested(space, [task[-1] if task else None for task in items], setup.repeats),
        sum(space.n_fits * (len(splits) + 1) + 1 for splits in inner),
        doing="Repeating the choice in each fold",
    )
