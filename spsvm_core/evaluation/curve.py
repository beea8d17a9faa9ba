"""Cross-validated error along a path, and the rules that pick a point on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

Measure = Literal["error", "balanced"]
PickRule = Literal["min", "one-se"]


def confusion_matrix(y: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts, with the true class down the side."""
    return np.bincount(y * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def error_of(confusion: np.ndarray, measure: Measure = "error") -> np.ndarray:
    """The error of each confusion matrix in the last two axes. Balanced error skips absent classes."""
    totals = confusion.sum(axis=-1)
    wrong = totals - np.diagonal(confusion, axis1=-2, axis2=-1)
    if measure == "error":
        return wrong.sum(axis=-1) / totals.sum(axis=-1)
    return (wrong / np.maximum(totals, 1)).sum(axis=-1) / (totals > 0).sum(axis=-1)


def baseline_error(y: np.ndarray, measure: Measure = "error") -> float:
    """The error of always guessing the largest class."""
    counts = np.bincount(y)
    return float(1 - (counts.max() / len(y) if measure == "error" else 1 / np.count_nonzero(counts)))


@dataclass(frozen=True, eq=False)
class Curve:
    confusions: np.ndarray  # (steps, splits, K, K), simplest model first
    repeats: int = 1

    @classmethod
    def of(cls, by_split: Sequence[Sequence[np.ndarray]], n_classes: int, repeats: int = 1) -> "Curve":
        """From each split's matrices, as far as all the splits have got."""
        steps = min(map(len, by_split))
        stacked = np.array([matrices[:steps] for matrices in by_split], dtype=int)
        return cls(stacked.reshape(len(by_split), steps, n_classes, n_classes).swapaxes(0, 1), repeats)

    def __len__(self) -> int:
        return len(self.confusions)

    def error(self, measure: Measure = "error") -> np.ndarray:
        return error_of(self.confusions.sum(axis=1), measure)

    def standard_error(self, measure: Measure = "error") -> np.ndarray:
        # Repeats reuse the same rows, so they steady the mean but do not narrow its uncertainty.
        folds = self.confusions.shape[1] / self.repeats
        return error_of(self.confusions, measure).std(axis=1, ddof=1) / np.sqrt(folds)

    def pick(self, rule: PickRule, measure: Measure = "error") -> int:
        """The first step with the lowest error, or the first within one standard error of it."""
        error = self.error(measure)
        best = int(np.argmax(error <= error.min() + 1e-12))
        if rule == "min":
            return best
        return int(np.argmax(error <= error[best] + self.standard_error(measure)[best] + 1e-12))
