"""The task of telling classes apart: its measures, its figures for unseen rows, and the task itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import scipy

from spsvm_core.errors import InputError
from spsvm_core.tasks.calibration import Calibration, Reliability
from spsvm_core.tasks.evaluation import Estimate, Evaluation, Measure, Z, decimals, share_misranked, wilson
from spsvm_core.tasks.goal import cases_needed, cost_threshold, sensitivity_threshold
from spsvm_core.tasks.losses import LogisticLoss, Loss, MultinomialLoss
from spsvm_core.tasks.predictions.classes import ClassRule
from spsvm_core.tasks.targets import TUBE, ClassTargets
from spsvm_core.tasks.task import ClassWeight, Parts, Strata, Task, quietly
from spsvm_core.wording import counted, listed, quoted, unknown

if TYPE_CHECKING:
    from spsvm_core.tables.label import LabelColumn

TINY_CLASS = 5
UNBALANCED_BELOW = 0.2  # the smaller of two classes' share of the rows


def predicted_classes(scores: np.ndarray) -> np.ndarray:
    """Class indices from scores whose last axis has one score for two classes, or else one for each."""
    return (scores[..., 0] > 0).astype(int) if scores.shape[-1] == 1 else scores.argmax(axis=-1)


def confusion_matrix(y: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts, with the true class down the side."""
    return np.bincount(y * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def class_leads(scores: np.ndarray) -> dict[int, np.ndarray]:
    """By how much each row's score for a class beats its best other. Of two classes, for the second."""
    if scores.shape[1] == 1:
        return {1: scores[:, 0]}
    second, first = np.sort(scores, axis=1)[:, -2:].T
    return {k: own - np.where(own == first, second, first) for k, own in enumerate(scores.T)}


def pair_tally(leads: np.ndarray, is_own: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of the pairs of a class's row and another: those in the wrong order, and all. A tie is half wrong.

    `weights` is (N,), or (B, N) for B resamples at once, which scikit-learn's AUC takes one at a time.
    """
    order = np.flatnonzero(~is_own)[np.argsort(leads[~is_own])]
    running = np.zeros((*weights.shape[:-1], len(order) + 1))
    np.cumsum(weights[..., order], axis=-1, out=running[..., 1:])
    lower, no_higher = (
        running[..., leads[order].searchsorted(leads[is_own], side)] for side in ("left", "right")
    )
    own = weights[..., is_own]
    pairs = own.sum(axis=-1) * running[..., -1]
    return np.stack([pairs - (own * (lower + no_higher)).sum(axis=-1) / 2, pairs], axis=-1)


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


def _cost(costs: tuple[float, ...], confusion: np.ndarray) -> np.ndarray:
    missed = confusion.sum(axis=-1) - np.diagonal(confusion, axis1=-2, axis2=-1)
    return missed @ np.array(costs) / confusion.sum(axis=(-2, -1))


def _cheapest_constant(costs: tuple[float, ...], y: np.ndarray) -> float:
    at_stake = np.bincount(y, minlength=len(costs)) * np.array(costs) / len(y)
    return float(at_stake.sum() - at_stake.max())


def _false_alarms(confusion: np.ndarray) -> np.ndarray:
    return confusion[..., 0, 1] / np.maximum(confusion[..., 0, :].sum(axis=-1), 1)


def _constant(value: float, _: np.ndarray) -> float:
    return value


def cost_measure(costs: tuple[float, ...]) -> Measure:
    return Measure(
        "cost",
        "cost per row",
        partial(_cost, costs),
        partial(_cheapest_constant, costs),
        decimals,
        ".3~f",
        costs,
    )


# The only constant decision that reaches a sensitivity calls every row positive.
FALSE_ALARMS = Measure("false_alarms", "false-alarm rate", _false_alarms, partial(_constant, 1.0))
AUC_SHORTFALL = Measure(
    "auc", "1 − AUC", share_misranked, partial(_constant, 0.5), decimals, ".3~f", part="ranking"
)


def sum_of_independent(parts: Sequence[Estimate], weights: Sequence[float] | np.ndarray) -> Estimate:
    """The parts' distances to each end add in quadrature."""
    value, low, high = np.array(parts).T * weights
    below, above = np.linalg.norm(value - low), np.linalg.norm(high - value)
    return Estimate(*(float(value.sum() + shift) for shift in (0, -below, above)))


def auc_interval(auc: float, positives: float, negatives: float) -> Estimate:
    """The areas that this one lies within Z standard errors of, by Hanley and McNeil's variance."""
    area, others = np.polynomial.Polynomial([0, 1]), (positives + negatives) / 2 - 1
    denominator = (2 - area) * (1 + area)
    spread = denominator + others * ((1 - area) * (1 + area) + area * (2 - area))
    excess = (area - auc) ** 2 * denominator - Z**2 * area * (1 - area) * spread / (positives * negatives)
    _, low, high, _ = np.sort(excess.roots().real).clip(0, 1)  # the other two lie outside 0 to 1
    return Estimate(auc, min(float(low), auc), max(float(high), auc))


@dataclass(frozen=True, eq=False)
class ClassEvaluation(Evaluation):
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

    @cached_property
    def _soft_mistakes(self) -> np.ndarray:
        """For each row, from 0 if it is surely right to 1 if it is surely wrong."""
        leads = class_leads((self.scores - self.threshold).mean(axis=0))
        if self.n_classes == 2:
            return scipy.special.expit((1 - 2 * self.y) * leads[1])
        return scipy.special.expit(-np.array(list(leads.values()))[self.y, np.arange(len(self.y))])

    def _evidence(self, rows: np.ndarray) -> float:
        """How many independent rows a mask is worth. Repeats add nothing.

        A unit counts once if its rows are right or wrong together, and for more as far as they are not.
        """
        if self.subjects is None:
            return float(np.count_nonzero(rows))
        _, units, sizes = np.unique(self.subjects[rows], return_inverse=True, return_counts=True)
        once, mistakes = sizes.sum() ** 2 / (sizes**2).sum(), self._soft_mistakes[rows]
        if once < 3 or np.ptp(mistakes) < 1e-9:
            return float(once)
        totals = np.bincount(units, mistakes - mistakes.mean())
        inflation = totals @ totals / (len(units) * mistakes.var()) * once / (once - 1)
        # Few units tell their own spread badly, as in Student's interval.
        inflation *= (scipy.special.stdtrit(once - 1, 0.975) / Z) ** 2
        return float(max(once, len(units) / max(inflation, 1)))

    def _worth(self, rows: np.ndarray) -> float:
        """The same, for an interval."""
        return self._evidence(rows) / self.widening

    def error(self, measure: Measure | None = None) -> Estimate:
        measure = measure or ERROR
        if measure == AUC_SHORTFALL:
            return (self.auc() or Estimate(0.5, 0.0, 1.0)).complement()
        value = float(measure.of(self.confusion))
        if measure == ERROR:
            return wilson(value, self._worth(np.ones(len(self.y), bool)))
        if measure == FALSE_ALARMS:
            return (self.specificity(1) or Estimate(1.0, 0.0, 1.0)).complement()
        missed = {k: recall.complement() for k in range(self.n_classes) if (recall := self.recall(k))}
        weights = [
            measure.costs[k] * np.mean(self.y == k) if measure.costs else 1 / len(missed) for k in missed
        ]
        return sum_of_independent(list(missed.values()), weights)._replace(value=value)

    def resampled(self, measure: Measure, weights: np.ndarray) -> np.ndarray:
        if measure == AUC_SHORTFALL:
            pooled = np.tile(weights, len(self.scores))
            tallies = [pair_tally(*self._ranking(k)[::-1], pooled) for k in self.ranked_classes]
            return share_misranked(np.array(tallies or [np.zeros((len(weights), 2))])).mean(axis=0)
        n = self.n_classes
        cells = self.y * n + self._predicted
        rows = np.broadcast_to(np.arange(len(self.y)), cells.shape)
        by_row = scipy.sparse.csr_matrix(
            (np.ones(cells.size), (cells.ravel(), rows.ravel())), (n * n, len(self.y))
        )
        return measure.of((by_row @ weights.T).T.reshape(-1, n, n))

    @cached_property
    def row_losses(self) -> np.ndarray:
        """Brier's score. Without a calibration from other rows, the scores are rescaled to these."""
        probabilities = (self.calibration or self.fit_calibration()).probabilities(self.scores)
        return ((probabilities - np.eye(self.n_classes)[self.y]) ** 2).sum(axis=-1).mean(axis=0) / 2

    def quality(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        return {"auc": 1 - self.resampled(AUC_SHORTFALL, weights), "brier": -self._mean_loss(weights)}

    def recall(self, k: int) -> Estimate | None:
        """The sensitivity for class k."""
        if not (total := self.confusion[k].sum()):
            return None
        return wilson(float(self.confusion[k, k] / total), self._worth(self.y == k))

    def specificity(self, k: int) -> Estimate | None:
        others = np.delete(self.confusion, k, axis=0)
        if not (total := others.sum()):
            return None
        return wilson(float(1 - others[:, k].sum() / total), self._worth(self.y != k))

    def precision(self, k: int) -> Estimate | None:
        if not (total := self.confusion[:, k].sum()):
            return None
        evidence = np.mean([self._worth(rows) if rows.any() else 0.0 for rows in self._predicted == k])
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
        area = 1 - float(share_misranked(pair_tally(leads, own, np.ones(len(own)))))
        return auc_interval(area, self._worth(self.y == k), self._worth(self.y != k))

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
            return Reliability(self.y, self.calibration.probabilities(self.scores[0]), self.subjects)
        if self.folds is None:
            return None
        probabilities = np.empty((len(self.y), self.n_classes))
        for own in self.folds[0] == np.unique(self.folds[0])[:, None]:
            probabilities[own] = self.fit_calibration(~own).probabilities(self.scores[0, own])
        return Reliability(self.y, probabilities, self.subjects)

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

    def figures(self, prevalence: float | None = None, measure: Measure | None = None) -> dict[str, Estimate]:
        found = {
            "cost": self.error(measure) if measure and measure.costs else None,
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


@dataclass(frozen=True)
class Classification(Task):
    """Labels are positions in `classes`, of which the last of two is the positive one."""

    classes: Sequence[str] = ()  # only fitting can do without their names

    name: ClassVar = "classification"
    kind_of_label: ClassVar = "classes"
    summary: ClassVar = "spsvm_core.summary.classification.ClassificationSummary"
    evaluation: ClassVar = ClassEvaluation
    rule: ClassVar = ClassRule
    measures: ClassVar = {measure.key: measure for measure in (ERROR, BALANCED, AUC_SHORTFALL)}
    plain: ClassVar = ERROR
    constant: ClassVar = "Always the largest class"
    precision: ClassVar = np.float32
    has_wrong_rows: ClassVar = True
    has_margin: ClassVar = True
    own_settings: ClassVar = ("goal", "class_weight", "multiclass", "score_threshold", "prevalence")

    @classmethod
    def suits(cls, label: "LabelColumn") -> bool:
        return True

    @classmethod
    def read(cls, label: "LabelColumn") -> tuple[Self, np.ndarray, np.ndarray]:
        y, classes = label.classes()
        return cls(classes, label=label.name), y, y >= 0

    def check(self, y: np.ndarray, is_training: np.ndarray) -> list[str]:
        counts, learnt = (np.bincount(part, minlength=len(self.classes)) for part in (y, y[is_training]))
        names, warnings = np.array(self.classes, object), []
        if not counts.all():
            raise InputError(
                f"Every row labelled {listed(names[counts == 0])} repeats a row of another class. "
                "Keep the repeats."
            )
        if np.count_nonzero(learnt) < 2:
            raise InputError(
                f"By the split column, {'only one' if learnt.any() else 'no'} class has training rows. "
                "Ignore that column, or mark more rows as train."
            )
        if tiny := [f"{quoted(names[k])} ({counts[k]})" for k in np.flatnonzero(counts < TINY_CLASS)]:
            more = f" and {len(tiny) - 5} more" if tiny[5:] else ""
            warnings.append(
                f"Too few rows to learn or test the class {', '.join(tiny[:5])}{more}. "
                "Check the spelling, merge it or drop it."
            )
        if not learnt.all():
            unseen = listed(names[learnt == 0])
            warnings.append(f"Only test rows are labelled {unseen}, so no model can predict that.")
        return warnings

    def parts(self, y: np.ndarray) -> Parts:
        return Parts(classes=y)

    def strata(self, y: np.ndarray) -> Strata:
        return Strata(y, tuple(self.classes))

    def sample(self, y: np.ndarray, most: int) -> np.ndarray:
        """The large classes are thinned, so that a rare one shows."""
        shuffled = np.random.default_rng(0).permutation(len(y))
        by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
        turn = np.arange(len(y)) - np.searchsorted(y[by_class], y[by_class])
        return np.sort(by_class[np.argsort(turn, kind="stable")[:most]])

    def n_scores(self, y: np.ndarray) -> int:
        return int(y.max()) + 1 if y.max() > 1 else 1

    def class_weight(self, y: np.ndarray, asked: ClassWeight) -> ClassWeight:
        if asked != "auto":
            return asked
        counts = np.bincount(y)
        return "balanced" if len(counts) == 2 and counts.min() < UNBALANCED_BELOW * len(y) else "none"

    def targets(self, y: np.ndarray, tube: float = TUBE) -> ClassTargets:
        return ClassTargets(y, max(2, self.n_scores(y)))

    def loss(self, y: np.ndarray, weights: np.ndarray) -> Loss:
        return (LogisticLoss if self.n_scores(y) == 1 else MultinomialLoss)(y, weights)

    def constant_scores(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        logs = np.log(np.bincount(y, weights, 2).clip(1e-300))
        return np.diff(logs) if len(logs) == 2 else logs

    def column_tests(self, X: Any, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from sklearn.feature_selection import f_classif

        return quietly(f_classif, X, y)

    @property
    def costs(self) -> tuple[float, ...]:
        return tuple(dict(self.goal.miss_costs).get(name, 1.0) for name in self.classes)

    @property
    def guess(self) -> str:
        if self.goal.sensitivity is not None:
            return f"calling every row {quoted(self.classes[1])}"
        return "making the same decision for every row" if self.goal else "always guessing the largest class"

    def measure(self, key: str) -> Measure:
        """A goal brings its own."""
        if key not in self.measures:
            raise InputError(f"{key.upper()} is not for classes. Judge them by error, balanced or auc.")
        if self.goal.miss_costs:
            return cost_measure(self.costs)
        return FALSE_ALARMS if self.goal else self.measures[key]

    def check_goal(self, y: np.ndarray) -> None:
        for name, _ in self.goal.miss_costs:
            if name not in self.classes:
                raise unknown("class", name, self.classes)
        if (wanted := self.goal.sensitivity) is None:
            return
        if len(self.classes) > 2:
            raise InputError(
                f"A sensitivity needs two classes, and there are {len(self.classes)}. Merge classes, or give "
                "the cost of missing each."
            )
        if (cases := int(y.sum())) < cases_needed(wanted):
            raise InputError(
                f"A sensitivity of {100 * wanted:g}% cannot be reached with {counted(cases, 'row')} of "
                f"{quoted(self.classes[1])}: it takes {cases_needed(wanted):,}. Ask for at most "
                f"{100 * cases // (cases + 1)}%, or add such rows."
            )

    def threshold(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        if self.goal.sensitivity is not None:
            return sensitivity_threshold(y, scores, self.goal.sensitivity)
        return cost_threshold(y, scores, self.costs)

    def tally(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return confusion_matrix(y, predicted_classes(scores), len(self.classes))

    def ranking(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """A tally of the pairs of a class's row and another: those in the wrong order, and all.

        Each class's pairs weigh as much in all as the rows do.
        """
        tally = np.zeros(2)
        for k, lead in class_leads(scores).items():
            wrong, pairs = pair_tally(lead, y == k, np.ones(len(y)))
            if pairs:
                tally += len(y) * np.array([wrong / pairs, 1])
        return tally

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Row by row: whether it is wrong."""
        return predicted_classes(scores) != y
