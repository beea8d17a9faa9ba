"""Error rates, AUC and their 95% intervals, from the scores of rows that the model did not see."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.stats import norm
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score, roc_curve

from spsvm_core.evaluation.folds import Split
from spsvm_core.evaluation.task import BALANCED, ERROR, Measure, confusion_matrix
from spsvm_core.methods.model import predicted_classes

Z = float(norm.ppf(0.975))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def complement(self) -> "Estimate":
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)


def wilson(share: float, n: float) -> Estimate:
    """Wilson's interval, which keeps its width when no row is wrong."""
    pull = Z**2 / n
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1)))


def mean_of_independent(parts: Sequence[Estimate]) -> Estimate:
    """The parts' distances to each end add in quadrature."""
    value, low, high = np.array(parts).T
    below, above = np.linalg.norm(value - low), np.linalg.norm(high - value)
    return Estimate(*(float(value.sum() + shift) / len(parts) for shift in (0, -below, above)))


def auc_interval(auc: float, positives: float, negatives: float) -> Estimate:
    """The areas that this one lies within Z standard errors of, by Hanley and McNeil's variance."""

    def excess(area: float) -> float:
        spread = 1 + ((positives + negatives) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return (area - auc) ** 2 - Z**2 * area * (1 - area) * spread / (positives * negatives)

    inside = float(np.clip(auc, 1e-12, 1 - 1e-12))
    low = brentq(excess, 0, inside) if auc > 0 else 0.0
    return Estimate(auc, low, brentq(excess, inside, 1) if auc < 1 else 1.0)


@dataclass(frozen=True, eq=False)
class Predictions:
    """A figure is None where the rows cannot give it, as when a class is absent."""

    y: np.ndarray  # (N,)
    scores: np.ndarray  # (repeats, N, 1), or (repeats, N, K) for more than two classes
    subjects: np.ndarray | None = None
    threshold: float = 0.0

    @classmethod
    def from_folds(
        cls,
        y: np.ndarray,
        subjects: np.ndarray | None,
        splits: Sequence[Split],
        scores: Sequence[np.ndarray],
        threshold: float = 0.0,
    ) -> "Predictions":
        """From each split's scores of its test rows. Every row must be tested equally often."""
        tested = np.concatenate([split.test for split in splits])
        rows, stacked = np.unique(tested), np.concatenate(scores)[np.argsort(tested, kind="stable")]
        by_repeat = stacked.reshape(len(rows), -1, stacked.shape[1]).swapaxes(0, 1).astype(float)
        return cls(y[rows], by_repeat, None if subjects is None else subjects[rows], threshold)

    @property
    def n_classes(self) -> int:
        return max(2, self.scores.shape[-1])

    @cached_property
    def _predicted(self) -> np.ndarray:
        return predicted_classes(self.scores - self.threshold)

    @cached_property
    def _pooled_y(self) -> np.ndarray:
        return np.tile(self.y, len(self.scores))

    @cached_property
    def confusion(self) -> np.ndarray:
        """Summed over the repeats."""
        return confusion_matrix(self._pooled_y, self._predicted.ravel(), self.n_classes)

    def _evidence(self, rows: np.ndarray) -> float:
        """How many independent rows a mask is worth. A subject counts once, and repeats add nothing."""
        if self.subjects is None:
            return float(np.count_nonzero(rows))
        sizes = np.unique(self.subjects[rows], return_counts=True)[1]
        return float(sizes.sum() ** 2 / (sizes**2).sum())

    def error(self, measure: Measure = ERROR) -> Estimate:
        value = float(measure.of(self.confusion))
        if measure == ERROR:
            return wilson(value, self._evidence(np.ones(len(self.y), bool)))
        recalls = [recall for k in range(self.n_classes) if (recall := self.recall(k))]
        return mean_of_independent(recalls).complement()._replace(value=value)

    def majority_error(self, measure: Measure = ERROR) -> float:
        return measure.baseline(self.y)

    def recall(self, k: int) -> Estimate | None:
        """The sensitivity for class k."""
        if not (total := self.confusion[k].sum()):
            return None
        return wilson(float(self.confusion[k, k] / total), self._evidence(self.y == k))

    def specificity(self, k: int) -> Estimate | None:
        others = np.delete(self.confusion, k, axis=0)
        if not (total := others.sum()):
            return None
        return wilson(float(1 - others[:, k].sum() / total), self._evidence(self.y != k))

    def precision(self, k: int) -> Estimate | None:
        if not (total := self.confusion[:, k].sum()):
            return None
        evidence = np.mean([self._evidence(rows) if rows.any() else 0.0 for rows in self._predicted == k])
        return wilson(float(self.confusion[k, k] / total), float(evidence))

    @property
    def ranked_classes(self) -> list[int]:
        """The classes that have a ROC curve: the positive one of two, or each against the rest."""
        present = np.unique(self.y).tolist()
        return [] if len(present) < 2 else [1] if self.n_classes == 2 else present

    def _ranking(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Who is in class k, and each row's lead for it, with the repeats pooled."""
        scores = self.scores.reshape(len(self._pooled_y), -1)
        if self.n_classes == 2:
            return self._pooled_y == k, scores[:, 0]
        return self._pooled_y == k, scores[:, k] - np.delete(scores, k, axis=1).max(axis=1)

    def class_auc(self, k: int) -> Estimate:
        area = float(roc_auc_score(*self._ranking(k)))
        return auc_interval(area, self._evidence(self.y == k), self._evidence(self.y != k))

    def auc(self) -> Estimate | None:
        """For many classes, the mean area, and the mean of the ends, since the areas share their rows."""
        areas = [self.class_auc(k) for k in self.ranked_classes]
        return Estimate(*np.mean(areas, axis=0).tolist()) if areas else None

    def roc(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """False and true positive rates."""
        return roc_curve(*self._ranking(k))[:2]

    def precision_recall(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        return precision_recall_curve(*self._ranking(k), drop_intermediate=True)[:2]

    def average_precision(self, k: int) -> float:
        return float(average_precision_score(*self._ranking(k)))

    def figures(self) -> dict[str, Estimate]:
        """The usual figures by name, as far as these rows give them."""
        found = {"error": self.error(), "balanced_error": self.error(BALANCED), "auc": self.auc()}
        if self.n_classes == 2:
            found |= {
                "sensitivity": self.recall(1),
                "specificity": self.specificity(1),
                "precision": self.precision(1),
            }
        return {name: estimate for name, estimate in found.items() if estimate is not None}
