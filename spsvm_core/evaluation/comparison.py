"""One method's path on one split, timed; and how each method's point is chosen and scored."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.evaluation.curve import Curve, Measure, confusion_matrix, error_of
from spsvm_core.evaluation.folds import Split
from spsvm_core.evaluation.recipe import Recipe, encode, fit_path
from spsvm_core.evaluation.significance import Difference, mcnemar, paired_t, pairwise
from spsvm_core.methods.method import predicted_classes
from spsvm_core.tables import Dataset

TestName = Literal["corrected-t", "t", "mcnemar"]
TEST_TITLES: dict[TestName, str] = {
    "corrected-t": "corrected t-test",
    "t": "uncorrected t-test",
    "mcnemar": "McNemar's test",
}


@dataclass(frozen=True, eq=False)
class Outcome:
    """One fit, as the split's test rows saw it."""

    predicted: np.ndarray
    confusion: np.ndarray
    selected: np.ndarray
    gap: float | None
    seconds: float  # of CPU, without the preprocessing


def path_outcomes(
    dataset: Dataset, split: Split, recipe: Recipe, grid: np.ndarray
) -> Iterator[Outcome | str]:
    """An outcome for each step. A method that cannot go on ends with the reason, and spares the others."""
    encoded = encode(dataset, split.train, recipe)
    X = encoded.transform(split.test) if len(split.test) else None
    try:
        began = time.process_time()
        for step in fit_path(recipe.model, encoded.design, grid):
            seconds = time.process_time() - began
            predicted = np.zeros(0, int) if X is None else predicted_classes(step.predictor.scores(X))
            confusion = confusion_matrix(dataset.y[split.test], predicted, len(dataset.classes))
            yield Outcome(
                predicted.astype(np.int16), confusion, step.selected.astype(np.int32), step.gap, seconds
            )
            began = time.process_time()
    except InputError as error:
        yield str(error)
    except MemoryError:
        yield "It needs more memory than is free."


@dataclass(frozen=True, eq=False)
class Paths:
    """One method's whole path on each of some splits."""

    outcomes: Sequence[Sequence[Outcome]]  # by split, then by step
    repeats: int = 1

    @cached_property
    def curve(self) -> Curve:
        confusions = [[outcome.confusion for outcome in path] for path in self.outcomes]
        return Curve.of(confusions, len(confusions[0][0]), self.repeats)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many groups each step selects, on average."""
        return np.mean([[len(outcome.selected) for outcome in path] for path in self.outcomes], axis=0)

    def best(self, measure: Measure, most: int | None = None) -> int:
        """The first step of lowest error; among those that select at most `most`, if there are any."""
        error = self.curve.error(measure).round(12)
        if most is not None and (self.counts <= most).any():
            error[self.counts > most] = np.inf
        return int(error.argmin())


def differences(
    predictions: Sequence[Sequence[np.ndarray]],
    y: np.ndarray,
    splits: Sequence[Split],
    *,
    test: TestName,
    measure: Measure = "error",
    repeats: int = 1,
) -> list[list[Difference]]:
    """Each method against each other, from its predicted classes for the test rows of each split."""
    truths = [y[split.test] for split in splits]
    if test == "mcnemar":
        once = len(splits) // repeats  # a row seen again in a later repeat is no new evidence
        truth = np.concatenate(truths[:once])
        return pairwise([np.concatenate(method[:once]) != truth for method in predictions], mcnemar)
    confusion = partial(confusion_matrix, n_classes=int(y.max()) + 1)
    errors = [error_of(np.array(list(map(confusion, truths, method))), measure) for method in predictions]
    ratio = sum(len(split.test) for split in splits) / sum(len(split.train) for split in splits)
    return pairwise(errors, partial(paired_t, test_ratio=ratio if test == "corrected-t" else 0.0))


def overlap(first: Sequence[object], second: Sequence[object]) -> float:
    """The Jaccard index: what both select, as a share of what either does."""
    either = len({*first, *second})
    return len({*first} & {*second}) / either if either else 1.0
