"""What a model must beat: the same work on shuffled labels, and the always-kept columns alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import procedure_of
from spsvm_core.evaluation.folds import Split
from spsvm_core.evaluation.grid_search import Procedure, Surface, Trial, trials
from spsvm_core.evaluation.nested_cv import splits_within
from spsvm_core.evaluation.recipe import Recipe, encode
from spsvm_core.execution.plan import Plan
from spsvm_core.methods.retraining import Retrainer, row_weights
from spsvm_core.tables import Dataset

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
    """Subjects of one class swap labels whole. A subject of several has them shuffled among its own rows."""
    if subjects is None:
        return random.permutation(y)
    _, first, subject = np.unique(subjects, return_index=True, return_inverse=True)
    is_mixed = np.bincount(subject, y != y[first][subject]) > 0
    by_subject = y[first]
    by_subject[~is_mixed] = random.permutation(by_subject[~is_mixed])
    within = np.empty_like(y)
    within[np.argsort(subject, kind="stable")] = y[np.lexsort((random.random(len(y)), subject))]
    return np.where(is_mixed[subject], within, by_subject[subject])


def _lowest_errors(
    dataset: Dataset, procedure: Procedure, folds: int, seed: int, numbers: range
) -> Iterator[float | None]:
    """For each number, None after each path and then its lowest error. Number 0 has the real labels."""
    for number in numbers:
        random = np.random.default_rng([seed, number])
        y = shuffled_labels(dataset.y, dataset.subjects, random) if number else dataset.y
        relabelled, by_split = replace(dataset, y=y), []
        for split in splits_within(relabelled, np.arange(len(y)), folds, seed):
            found: list[Trial] = []
            for trial in trials(relabelled, split, procedure):
                found.append(trial)
                if len(found) % len(procedure.grid) == 0:
                    yield None
            by_split.append(found)
        surface = Surface.of(by_split, len(procedure.grid), procedure.measure)
        yield float(surface.error[surface.pick(None if procedure.fixed else "min")])


def plan_permutations(dataset: Dataset, setup: Setup, analysis: Analysis) -> Plan[PermutationTest]:
    procedure, numbers = procedure_of(setup, analysis), range(analysis.checks.permutations + 1)
    task = partial(_lowest_errors, dataset.take(setup.train), procedure, analysis.folds, analysis.seed)

    def combine(items: list[list[float | None]]) -> PermutationTest:
        first, *others = ([error for error in errors if error is not None] for errors in items)
        shuffled = [*first[1:], *(error for errors in others for error in errors)]
        return PermutationTest(first[0] if first else None, np.array(shuffled))

    return Plan(
        tasks=[
            partial(task, numbers[start : start + SHUFFLES_A_TASK]) for start in numbers[::SHUFFLES_A_TASK]
        ],
        combine=combine,
        total=len(numbers) * (len(procedure.models) * len(setup.splits) // setup.repeats + 1),
    )


@dataclass(frozen=True, eq=False)
class KeptAlone:
    """The scores of a standard SVM on the always-kept columns."""

    by_split: list[np.ndarray]
    held_out: np.ndarray | None


def _kept_scores(dataset: Dataset, split: Split, recipe: Recipe) -> Iterator[np.ndarray]:
    encoded = encode(dataset, split.train, recipe)
    design = encoded.design
    retrainer = Retrainer(design.X, design.y, row_weights(design.y, recipe.model.class_weight))
    yield retrainer.fit(design.always_keep)[0].scores(encoded.transform(split.test))


def plan_kept_alone(dataset: Dataset, setup: Setup) -> Plan[KeptAlone]:
    n_splits = len(setup.splits)
    splits = [*setup.splits, *([Split(setup.train, setup.held_out)] if len(setup.held_out) else [])]

    def combine(items: list[list[np.ndarray]]) -> KeptAlone:
        by_split = [scores for task in items[:n_splits] for scores in task]
        return KeptAlone(by_split, next((scores for task in items[n_splits:] for scores in task), None))

    return Plan([partial(_kept_scores, dataset, s, setup.recipe) for s in splits], combine, len(splits))
