"""What a model must beat: the same work on shuffled labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from spsvm_core.analysis.fitting import splits_within
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import SearchSpace, judged_space
from spsvm_core.labels import is_numeric
from spsvm_core.runtime.plan import Plan
from spsvm_core.tables import Dataset
from spsvm_core.validation.nested_cv import cross_validate

SHUFFLES_A_TASK = 5  # each task takes a copy of the table to its worker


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


def shuffled_labels(y: np.ndarray, subjects: np.ndarray | None, random: np.random.Generator) -> np.ndarray:
    """Subjects of one class swap labels whole. A subject of several has them shuffled among its own rows.

    Of a numeric label, the subjects' means are swapped too.
    """
    if subjects is None:
        return random.permutation(y)
    _, first, subject = np.unique(subjects, return_index=True, return_inverse=True)
    is_mixed = np.bincount(subject, y != y[first][subject]) > 0
    by_subject = y[first]
    by_subject[~is_mixed] = random.permutation(by_subject[~is_mixed])
    within = np.empty_like(y)
    within[np.argsort(subject, kind="stable")] = y[np.lexsort((random.random(len(y)), subject))]
    if is_numeric(y):
        means = np.bincount(subject, y) / np.bincount(subject)
        return within + (random.permutation(means) - means)[subject]
    return np.where(is_mixed[subject], within, by_subject[subject])


def _lowest_errors(
    dataset: Dataset, space: SearchSpace, folds: int, seed: int, numbers: range
) -> Iterator[float | None]:
    """For each number, None after each fit and then its lowest error. Number 0 has the real labels."""
    dataset = dataset.take(~dataset.is_test)
    for number in numbers:
        random = np.random.default_rng([seed, number])
        y = shuffled_labels(dataset.y, dataset.subjects, random) if number else dataset.y
        relabelled = replace(dataset, y=y)
        splits = splits_within(relabelled, np.arange(len(y)), folds, seed)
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
