"""What a model must beat: the same work on shuffled labels."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from spsvm_core.analysis.fitting import splits_within
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import SearchSpace, judged_space
from spsvm_core.errors import InputError
from spsvm_core.runtime.plan import Plan
from spsvm_core.tables import Dataset
from spsvm_core.validation.folds import Split
from spsvm_core.validation.nested_cv import cross_validate

SHUFFLES_A_TASK = 5  # each task takes a copy of the table to its worker
MOST_DRAWS = 100  # after which the real labels stand in, and so count against the model


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """Each error is the lowest that the whole search finds, so the real one is no more flattered."""

    observed: float | None  # None until it has arrived
    shuffled: np.ndarray

    @property
    def as_good(self) -> int:
        assert self.observed is not None
        return int(np.count_nonzero(self.shuffled <= self.observed + 1e-12))

    @property
    def p_value(self) -> float:
        return (1 + self.as_good) / (1 + len(self.shuffled))


def _shuffled(dataset: Dataset, folds: int, seed: int, number: int) -> tuple[Dataset, list[Split]]:
    """The rows under one shuffle of their labels, and their folds. Number 0 has the real labels."""
    random, rows = np.random.default_rng([seed, number]), np.arange(len(dataset.y))
    for _ in range(MOST_DRAWS if number else 0):
        relabelled = replace(dataset, y=dataset.study.shuffled(dataset.y, random))
        with suppress(InputError):  # it may leave a fold with no rows of a class to train on
            return relabelled, splits_within(relabelled, rows, folds, seed)
    return dataset, splits_within(dataset, rows, folds, seed)


def _lowest_errors(
    dataset: Dataset, space: SearchSpace, folds: int, seed: int, numbers: range
) -> Iterator[float | None]:
    """For each number, None after each fit and then its lowest error."""
    dataset = dataset.take(~dataset.is_test)
    for number in numbers:
        relabelled, splits = _shuffled(dataset, folds, seed, number)
        curve = yield from cross_validate(partial(space.score, relabelled), splits)
        yield float(curve.error(space.measure)[space.point(curve, "min")])


def plan_permutations(dataset: Dataset, setup: Setup, analysis: Analysis) -> Plan[PermutationTest]:
    space, numbers = judged_space(setup, analysis), range(analysis.checks.permutations + 1)
    task = partial(_lowest_errors, dataset, space, analysis.folds, analysis.seed)

    def combine(items: list[list[float | None]]) -> PermutationTest:
        first, *others = ([error for error in errors if error is not None] for errors in items)
        shuffled = [*first[1:], *(error for errors in others for error in errors)]
        return PermutationTest(first[0] if first else None, np.array(shuffled))

    return Plan(
        tasks=[
            partial(task, numbers[start : start + SHUFFLES_A_TASK]) for start in numbers[::SHUFFLES_A_TASK]
        ],
        combine=combine,
        total=len(numbers) * (space.n_fits * len(setup.splits) // setup.repeats + 1),
        doing="Shuffling",
    )
