"""Error rates, AUC and their 95% intervals, from the scores of rows that the model did not see."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from spsvm_core.selection.model import predicted_classes
from spsvm_core.validation.calibration import Calibration, Reliability
from spsvm_core.validation.folds import Split
from spsvm_core.validation.task import (
    AUC_SHORTFALL,
    BALANCED,
    ERROR,
    FALSE_ALARMS,
    Measure,
    class_leads,
    confusion_matrix,
)

Z = NormalDist().inv_cdf(0.975)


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


def sum_of_independent(parts: Sequence[Estimate], weights: Sequence[float] | np.ndarray) -> Estimate:
    """The parts' distances to each end add in quadrature."""
    value, low, high = np.array(parts).T * weights
    below, above = np.linalg.norm(value - low), np.linalg.norm(high - value)
    return Estimate(*(float(value.sum() + shift) for shift in (0, -below, above)))


def auc_interval(auc: float, positives: float, negatives: float) -> Estimate:
    """The areas that this one lies within Z standard errors of, by Hanley and McNeil's variance."""

    def excess(area: float) -> float:
        spread = 1 + ((positives + negatives) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return (area - auc) ** 2 - Z**2 * area * (1 - area) * spread / (positives * negatives)

    def end(inside: float, outside: float) -> float:
        for _ in range(60):
            middle = (inside + outside) / 2
            inside, outside = (inside, middle) if excess(middle) > 0 else (middle, outside)
        return outside

    return Estimate(auc, end(auc, 0.0), end(auc, 1.0))


@dataclass(frozen=True, eq=False)
class Predictions:
    """A figure is None where the rows cannot give it, as when a class is absent."""

    y: np.ndarray  # (N,)
    scores: np.ndarray  # (repeats, N, 1), or (repeats, N, K) for more than two classes
    subjects: np.ndarray | None = None
    threshold: Any = 0.0  # what is taken from the scores to decide: one number, or an array like them
    folds: np.ndarray | None = None  # (repeats, N): which split tested each row
    calibration: Calibration | None = None  # learnt from other rows

    @classmethod
    def from_folds(
        cls,
        y: np.ndarray,
        subjects: np.ndarray | None,
        splits: Sequence[Split],
        scores: Sequence[np.ndarray],
        threshold: Any = 0.0,
    ) -> "Predictions":
        """From each split's scores of its test rows, and one threshold or a list of each split's own.

        Every row must be tested equally often.
        """
        tested = np.concatenate([split.test for split in splits])
        rows, order = np.unique(tested), np.argsort(tested, kind="stable")

        def by_repeat(parts: Sequence[np.ndarray]) -> np.ndarray:
            stacked = np.concatenate(parts)[order]
            return stacked.reshape(len(rows), -1, *stacked.shape[1:]).swapaxes(0, 1)

        if isinstance(threshold, list):
            threshold = by_repeat([np.zeros(own.shape) + t for t, own in zip(threshold, scores, strict=True)])
        folds = by_repeat([np.full(len(split.test), number) for number, split in enumerate(splits)])
        owners = None if subjects is None else subjects[rows]
        return cls(y[rows], by_repeat(scores).astype(float), owners, threshold, folds)

    @property
    def n_classes(self) -> int:
        return max(2, self.scores.shape[-1])

    @cached_property
    def _predicted(self) -> np.ndarray:
        return predicted_classes(self.scores - self.threshold)

    @cached_property
    def _pooled_y(self) -> np.ndarray:
        return np.tile(self.y, len(self.scores))

    @property
    def _pooled_scores(self) -> np.ndarray:
        return self.scores.reshape(len(self._pooled_y), -1)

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
        """With no measure, the task's plain one."""
        if measure == AUC_SHORTFALL:
            return (self.auc() or Estimate(0.5, 0.0, 1.0)).complement()
        value = float(measure.of(self.confusion))
        if measure == ERROR:
            return wilson(value, self._evidence(np.ones(len(self.y), bool)))
        if measure == FALSE_ALARMS:
            return (self.specificity(1) or Estimate(1.0, 0.0, 1.0)).complement()
        missed = {k: recall.complement() for k in range(self.n_classes) if (recall := self.recall(k))}
        weights = [
            measure.costs[k] * np.mean(self.y == k) if measure.costs else 1 / len(missed) for k in missed
        ]
        return sum_of_independent(list(missed.values()), weights)._replace(value=value)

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
        # Of over two classes, a lead depends on the thresholds, which a model file holds in its intercepts.
        scores = self.scores if self.n_classes == 2 else self.scores - self.threshold
        return self._pooled_y == k, class_leads(scores.reshape(len(self._pooled_y), -1))[k]

    def class_auc(self, k: int) -> Estimate:
        own, leads = self._ranking(k)
        ranks = pd.Series(leads).rank().to_numpy()
        area = float((ranks[own].mean() - (own.sum() + 1) / 2) / (~own).sum())  # Mann and Whitney's U
        return auc_interval(area, self._evidence(self.y == k), self._evidence(self.y != k))

    def auc(self) -> Estimate | None:
        """For many classes, the mean area, and the mean of the ends, since the areas share their rows."""
        areas = [self.class_auc(k) for k in self.ranked_classes]
        return Estimate(*np.mean(areas, axis=0).tolist()) if areas else None

    def roc(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """False and true positive rates."""
        from sklearn.metrics import roc_curve

        return roc_curve(*self._ranking(k))[:2]

    def precision_recall(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        from sklearn.metrics import precision_recall_curve

        return precision_recall_curve(*self._ranking(k), drop_intermediate=True)[:2]

    def average_precision(self, k: int) -> float:
        from sklearn.metrics import average_precision_score

        return float(average_precision_score(*self._ranking(k)))

    def fit_calibration(self, rows: np.ndarray | None = None) -> Calibration:
        """Of all the rows, or of a mask. Repeats and a subject's further rows add no evidence."""
        rows = np.ones(len(self.y), bool) if rows is None else rows
        pooled = np.tile(rows, len(self.scores))
        return Calibration.fit(self._pooled_y[pooled], self._pooled_scores[pooled], self._evidence(rows))

    @cached_property
    def reliability(self) -> Reliability | None:
        """With no calibration from other rows, each fold of the first repeat is calibrated on the rest."""
        if self.calibration is not None:
            return Reliability(self.y, self.calibration.probabilities(self.scores[0]))
        if self.folds is None:
            return None
        probabilities = np.empty((len(self.y), self.n_classes))
        for own in self.folds[0] == np.unique(self.folds[0])[:, None]:
            probabilities[own] = self.fit_calibration(~own).probabilities(self.scores[0, own])
        return Reliability(self.y, probabilities)

    def predictive_value(self, k: int, prevalence: float | None) -> Estimate | None:
        """The precision for one of two classes, if the second has this prevalence and not the rows' own."""
        if prevalence is None or (precision := self.precision(k)) is None:
            return self.precision(k)
        if not self.confusion.sum(axis=1).all():
            return None
        # Only the prior odds change, so the odds of the value and of its ends are multiplied alike.
        share = self.y.mean()
        factor = (prevalence / (1 - prevalence) * (1 - share) / share) ** (2 * k - 1)
        return Estimate(*(float(p * factor / (p * factor + 1 - p)) for p in precision))

    def figures(self, prevalence: float | None = None, measure: Measure = ERROR) -> dict[str, Estimate]:
        """The usual figures by name, as far as these rows give them, and the cost if that is the measure."""
        found = {
            "cost": self.error(measure) if measure.costs else None,
            "error": self.error(),
            "balanced_error": self.error(BALANCED),
            "auc": self.auc(),
        }
        if self.n_classes == 2:
            found |= {
                "sensitivity": self.recall(1),
                "specificity": self.specificity(1),
                "precision": self.predictive_value(1, prevalence),
                "npv": self.predictive_value(0, prevalence),
            }
        return {name: estimate for name, estimate in found.items() if estimate is not None}
