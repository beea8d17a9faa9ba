"""Nested cross-validation of an analysis."""

from dataclasses import dataclass
from functools import partial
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
from spsvm_core.validation.scoring import Scored


@dataclass(frozen=True, eq=False)
class Nested:
    """The outer folds are the curve's own. While the work runs, some are None."""

    space: SearchSpace
    folds: list[OuterFold | None]

    @property
    def finished(self) -> list[OuterFold]:
        return [fold for fold in self.folds if fold is not None]

    def picks(self, rule: PickRule) -> list[tuple[float, Scored]]:
        """For each outer fold, the position that its inner folds pick, and its fit at their pick."""
        return [self.space.fit_at(fold.outer, fold.inner, rule) for fold in self.finished]

    @property
    def largest_gap(self) -> float:
        curves = [curve for fold in self.finished for curve in (fold.inner, Curve([fold.outer]))]
        return max(curve.gaps.max() for curve in curves)


def inner_splits(dataset: Dataset, setup: Setup, folds: int, seed: int) -> list[list[Split]]:
    try:
        return [splits_within(dataset, split.train, folds, seed) for split in setup.splits]
    except InputError:
        unit = "rows" if dataset.subjects is None else "subjects"
        raise InputError(
            f"There are too few {unit}, or too few of one kind, for folds within folds. Add {unit}, or fix "
            "the budget in advance and do without nesting."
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
        lambda items: Nested(space, [task[-1] if task else None for task in items]),
        sum(space.n_fits * (len(splits) + 1) + 1 for splits in inner),
        doing="Repeating the choice in each fold",
    )
