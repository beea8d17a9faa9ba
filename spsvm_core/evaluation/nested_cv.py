"""One outer fold of nested cross-validation, which chooses without its test rows and is scored on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from spsvm_core.evaluation.curve import PickRule
from spsvm_core.evaluation.folds import Split, make_splits
from spsvm_core.evaluation.grid_search import Pick, Procedure, Surface, Trial, steps_of, trials
from spsvm_core.tables import Dataset


@dataclass(frozen=True, eq=False)
class OuterFold:
    """By rule, or under None where the position was given."""

    picks: dict[PickRule | None, Pick]
    scores: dict[PickRule | None, np.ndarray]  # of the test rows
    trials: list[Trial]  # of every setting on the test rows; no pick has seen them
    inner_gap: float


def splits_within(dataset: Dataset, rows: np.ndarray, folds: int, seed: int, repeats: int = 1) -> list[Split]:
    """Folds of some rows, as row numbers of the whole dataset."""
    subjects = None if dataset.subjects is None else dataset.subjects[rows]
    splits = make_splits(
        dataset.y[rows], dataset.classes, folds=folds, seed=seed, repeats=repeats, subjects=subjects
    )
    return [Split(rows[split.train], rows[split.test]) for split in splits]


def outer_fold(
    dataset: Dataset, outer: Split, inner: Sequence[Split], procedure: Procedure
) -> Iterator[OuterFold | None]:
    """Yields None after each fit, and then the result."""
    by_split: list[list[Trial]] = [[] for _ in inner]
    for split, found in zip(inner, by_split, strict=True):
        for trial in trials(dataset, split, procedure):
            found.append(trial)
            yield None
    surface = Surface.of(by_split, len(procedure.grid), procedure.measure)
    picks = {rule: surface.pick(rule) for rule in ([None] if procedure.fixed else get_args(PickRule))}

    scores: dict[PickRule | None, np.ndarray] = {}
    outer_trials = []
    for number, step in enumerate(steps_of(dataset, outer, procedure)):
        here = divmod(number, len(procedure.grid))
        scores |= {rule: step.scores for rule, pick in picks.items() if pick == here}
        outer_trials.append(Trial.of(step))
        yield None
    yield OuterFold(picks, scores, outer_trials, float(surface.gaps.max()))
