"""The error of the same selection and fit, from fewer and fewer training rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.fitting import score_fold, splits_within
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.errors import InputError
from spsvm_core.runtime.plan import Plan
from spsvm_core.tables import Dataset
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.curve import Curve
from spsvm_core.validation.folds import Split
from spsvm_core.validation.scoring import Scored

PARTS = 5


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """Every size is scored on the exploration's own test folds, so that like is compared with like."""

    rows: list[float]  # how many each size trains on, on average, from the fewest
    curves: list[Curve]

    def points(self, exploration: Exploration, index: int, measure: Measure) -> np.ndarray:
        """Rows, error and standard error at a step: a column for each size, and last the whole folds'."""
        whole = np.mean([len(split.train) for split in exploration.setup.splits])
        sizes = zip([*self.rows, whole], [*self.curves, exploration.curve], strict=True)
        return np.array([(n, c.error(measure)[index], c.standard_error(measure)[index]) for n, c in sizes]).T


def _smaller(dataset: Dataset, setup: Setup, split: Split, seed: int) -> dict[int, Split]:
    """By how many parts it holds. Each holds the one before, and a subject's rows stay together."""
    parts = [part.test for part in splits_within(dataset, split.train, PARTS, seed, at_random=True)]
    subsets = {count: np.sort(np.concatenate(parts[:count])) for count in range(1, len(parts))}
    return {
        count: Split(rows, split.test) for count, rows in subsets.items() if _is_enough(dataset, setup, rows)
    }


def _is_enough(dataset: Dataset, setup: Setup, rows: np.ndarray) -> bool:
    try:
        halves = splits_within(dataset, rows, 2, 0, at_random=True)
        setup.task.check_folds(dataset.y, halves)
        setup.task.check_goal(dataset.y[rows])
    except InputError:
        return False
    return True


def plan_learning_curve(dataset: Dataset, setup: Setup, analysis: Analysis) -> Plan[LearningCurve]:
    too_few = "There are too few rows, or too few of one kind, for a learning curve. Leave the curve out."
    try:
        by_fold = [_smaller(dataset, setup, split, analysis.seed) for split in setup.splits]
    except InputError:
        raise InputError(too_few) from None
    sizes = [[fold[n] for fold in by_fold] for n in range(PARTS) if all(n in fold for fold in by_fold)]
    if not sizes:
        raise InputError(too_few)
    grid, folds = setup.including(analysis.choice).grid, len(by_fold)
    rows = [float(np.mean([len(split.train) for split in splits])) for splits in sizes]

    def combine(items: list[list[Scored]]) -> LearningCurve:
        starts = range(0, len(items), folds)
        return LearningCurve(rows, [Curve(items[start : start + folds], setup.repeats) for start in starts])

    tasks = [
        partial(score_fold, dataset, setup.fit_settings, grid, split) for splits in sizes for split in splits
    ]
    return Plan(tasks, combine, len(tasks) * len(grid), doing="Fitting on fewer rows")
