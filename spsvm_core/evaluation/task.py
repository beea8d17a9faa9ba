"""The task: how rows are split, what is kept of a fold's predictions, and the measures made of that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from spsvm_core.evaluation.folds import Split, make_splits
from spsvm_core.methods.model import predicted_classes
from spsvm_core.wording import percent


@dataclass(frozen=True)
class Measure:
    """Lower is better."""

    key: str  # in settings and JSON
    name: str
    of: Callable[[np.ndarray], np.ndarray]  # of each tally in the last axes
    baseline: Callable[[np.ndarray], float]  # of the best constant prediction for these labels
    text: Callable[[float], str] = percent

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]


def confusion_matrix(y: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts, with the true class down the side."""
    return np.bincount(y * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def _error(confusion: np.ndarray) -> np.ndarray:
    total = confusion.sum(axis=(-2, -1))
    return (total - np.trace(confusion, axis1=-2, axis2=-1)) / total


def _balanced_error(confusion: np.ndarray) -> np.ndarray:
    """Absent classes are skipped."""
    totals = confusion.sum(axis=-1)
    wrong = totals - np.diagonal(confusion, axis1=-2, axis2=-1)
    return (wrong / np.maximum(totals, 1)).sum(axis=-1) / (totals > 0).sum(axis=-1)


def _outside_largest_class(y: np.ndarray) -> float:
    return float(1 - np.bincount(y).max() / len(y))


def _all_classes_but_one(y: np.ndarray) -> float:
    return 1 - 1 / len(np.unique(y))


ERROR = Measure("error", "error", _error, _outside_largest_class)
BALANCED = Measure("balanced", "balanced error", _balanced_error, _all_classes_but_one)


@dataclass(frozen=True)
class Classification:
    """Labels are positions in `classes`."""

    classes: Sequence[str]

    measures: ClassVar = {measure.key: measure for measure in (ERROR, BALANCED)}
    guess: ClassVar = "always guessing the largest class"  # the baseline, in words

    def splits(
        self, y: np.ndarray, folds: int, seed: int, repeats: int = 1, subjects: np.ndarray | None = None
    ) -> list[Split]:
        return make_splits(y, self.classes, folds=folds, seed=seed, repeats=repeats, subjects=subjects)

    def tally(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """All that the measures need of some rows. The tallies of two sets of rows add up."""
        return confusion_matrix(y, predicted_classes(scores), len(self.classes))

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Row by row: whether it is wrong."""
        return predicted_classes(scores) != y


Task = Classification
