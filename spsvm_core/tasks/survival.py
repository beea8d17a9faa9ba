"""The task of predicting how soon an event comes, when some rows were followed too briefly to see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.tasks.evaluation import Estimate, Evaluation, Measure, decimals, share_misranked, wilson
from spsvm_core.tasks.hazards import (
    Baseline,
    CoxLoss,
    brier_by_row,
    martingale_residuals,
    pairs_as_earlier,
    pairs_as_later,
    survival_label,
)
from spsvm_core.tasks.losses import Loss
from spsvm_core.tasks.predictions.risks import RiskRule, require_followed
from spsvm_core.tasks.targets import TUBE, TubeTargets
from spsvm_core.tasks.task import Parts, Strata, Task, quietly
from spsvm_core.wording import counted, quoted

if TYPE_CHECKING:
    from spsvm_core.tables.label import LabelColumn

FEW_EVENTS = 20


def _c_index_text(discordance: float) -> str:
    return decimals(1 - discordance)


def _a_half(_: np.ndarray) -> float:
    return 0.5


# JSON and CSV files call it the error, which is 1 minus the C-index.
DISCORDANCE = Measure("error", "C-index", share_misranked, _a_half, _c_index_text, ".3~f", is_complement=True)


def _pair_tally(y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The pairs in the wrong order, and all that can be compared: (2,), or (B, 2) for weights (B, N)."""
    return (pairs_as_earlier(y, scores, weights) * weights).sum(axis=-1).T


def _pairs_by_row(y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Shape (2, N): that tally of each row's own pairs, so that every pair is counted twice."""
    return pairs_as_earlier(y, scores, np.ones(len(y))) + pairs_as_later(y, scores)


def _influences(by_row: np.ndarray) -> tuple[float, np.ndarray]:
    """The share of pairs in the wrong order, and how far each row moves it."""
    share = float(share_misranked(by_row.sum(axis=1)))
    return share, 2 * (by_row[0] - share * by_row[1]) / (by_row[1].sum() or 1.0)


def usual_horizon(y: np.ndarray) -> float:
    """A round time, to which about half of the rows were followed and by which half of the events came."""
    time = max(np.median(y["time"]), np.median(y["time"][y["event"] | ~y["event"].any()])) or y["time"].max()
    return min(float(f"{time:.2g}"), float(y["time"].max()))


@dataclass(frozen=True, eq=False)
class SurvivalEvaluation(Evaluation):
    """Two rows are compared only if one model scored both, as on the curve."""

    @property
    def _folds(self) -> np.ndarray:
        return np.zeros(self.scores.shape[:2]) if self.folds is None else self.folds

    def _by_model(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each model's rows, and its scores of them."""
        for scores, fold_of in zip(self.scores[..., 0], self._folds, strict=True):
            for fold in np.unique(fold_of):
                rows = np.flatnonzero(fold_of == fold)
                yield rows, scores[rows]

    @cached_property
    def _discordance(self) -> Estimate | None:
        by_row = np.zeros((2, len(self.y)))
        for rows, scores in self._by_model():
            by_row[:, rows] += _pairs_by_row(self.y[rows], scores)
        if not by_row[1].any():
            return None
        share, influences = _influences(by_row)
        variance = float((self._by_subject(influences) ** 2).sum())
        # A few events that agree make that variance too small, so they are worth at most four tosses each.
        most = 4.0 * np.count_nonzero(self._by_subject(self.y["event"]))
        evidence = min(share * (1 - share) / variance, most) if variance > 1e-15 else most / 4
        return wilson(share, evidence / self.widening)

    def error(self, measure: Measure | None = None) -> Estimate:
        return self._discordance or Estimate(0.5, 0.0, 1.0)

    def figures(self, prevalence: float | None = None, measure: Measure | None = None) -> dict[str, Estimate]:
        return {"c_index": self._discordance.complement()} if self._discordance else {}

    def resampled(self, measure: Measure, weights: np.ndarray) -> np.ndarray:
        tallies = [_pair_tally(self.y[rows], scores, weights[:, rows]) for rows, scores in self._by_model()]
        return share_misranked(np.sum(tallies, axis=0))

    def quality(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        return {"c_index": 1 - self.resampled(DISCORDANCE, weights)}

    @cached_property
    def row_losses(self) -> np.ndarray:
        """Brier's score, averaged over the quartiles of the events' times."""
        baseline, times = self.calibration or self.fit_calibration(), self.y["time"][self.y["event"]]
        horizons = np.quantile(times if len(times) else self.y["time"], [0.25, 0.5, 0.75])
        by_horizon = [
            brier_by_row(self.y, baseline.risks(self.scores[..., 0], time), time) for time in horizons
        ]
        return np.mean(by_horizon, axis=(0, 1))

    def fit_calibration(self, rows: np.ndarray | None = None) -> Baseline:
        """Of all the rows, or of a mask. Repeats and a subject's further rows add no evidence."""
        rows = np.ones(len(self.y), bool) if rows is None else rows
        scores = self.scores[:, rows, 0].ravel()
        sizes = self._by_subject(rows.astype(float))
        evidence = sizes.sum() ** 2 / (sizes**2).sum()
        return Baseline.fit(np.tile(self.y[rows], len(self.scores)), scores, evidence / len(scores))

    def risk_thirds(self) -> np.ndarray:
        """Shape (N,): 0, 1 or 2 by each row's rank in its fold of the first repeat. Ties stay together."""
        by_fold = pd.Series(self.scores[0, :, 0], dtype=np.float32).groupby(self._folds[0])
        return (3 * (by_fold.rank() - 0.5) / by_fold.transform("size")).to_numpy().astype(int)

    def risks(self, horizon: float) -> np.ndarray:
        """Of the first repeat. Without a calibration from other rows, each fold gets that of the rest."""
        scores = self.scores[0, :, 0]
        if self.calibration is not None or self.folds is None:
            return (self.calibration or self.fit_calibration()).risks(scores, horizon)
        risks = np.empty(len(scores))
        for own in self.folds[0] == np.unique(self.folds[0])[:, None]:
            risks[own] = self.fit_calibration(~own).risks(scores[own], horizon)
        return risks


@dataclass(frozen=True, kw_only=True)
class Survival(Task):
    """A label is a time, and whether the event came then. The one score is higher where it comes sooner.

    `label` names the time.
    """

    event: str = "event"  # its column
    event_value: str = "1"  # what that column holds for an event
    censored_values: tuple[str, ...] = ("0",)
    horizon: float | None = None  # by when the risk is stated

    name: ClassVar = "survival"
    kind_of_label: ClassVar = "a time to an event"
    summary: ClassVar = "spsvm_core.summary.survival.SurvivalSummary"
    evaluation: ClassVar = SurvivalEvaluation
    rule: ClassVar = RiskRule
    measures: ClassVar = {"c_index": DISCORDANCE}
    plain: ClassVar = DISCORDANCE
    constant: ClassVar = "The same risk for all"
    guess: ClassVar = "giving every row the same risk"
    own_settings: ClassVar = ("horizon",)

    @classmethod
    def suits(cls, label: "LabelColumn") -> bool:
        return bool(label.roles.event)

    @classmethod
    def read(cls, label: "LabelColumn") -> tuple[Self, np.ndarray, np.ndarray]:
        found = label.follow_up()
        task = cls(
            label=label.name,
            event=str(label.roles.event),
            event_value=found.event_value,
            censored_values=found.censored_values,
        )
        return task, survival_label(found.is_event, found.times), found.is_known

    def check(self, y: np.ndarray, is_training: np.ndarray) -> list[str]:
        learnt, event = y[is_training], quoted(self.event)
        if not (n_events := int(learnt["event"].sum())):
            raise InputError(
                f"There are no events: by {event}, every training row is censored. If another value means "
                "the event, name it (--positive)."
            )
        if not np.ptp(learnt["time"]):
            raise InputError(
                f"The time {quoted(self.label)} is {learnt['time'][0]:g} in every training row, so no event "
                f"is sooner than another. Predict {event} as classes (--task classification)."
            )
        if n_events >= FEW_EVENTS:
            return []
        return [
            f"There {'is' if n_events == 1 else 'are'} only {counted(n_events, 'event')} to learn from. "
            "It is the events that carry the evidence, so expect a short and unsteady list."
        ]

    def check_folds(self, y: np.ndarray, splits: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        learnt, tested = np.array([[y["event"][rows].sum() for rows in split] for split in splits]).T
        if min(learnt) < 2 or sum(tested) < len(tested):
            raise InputError(
                f"There are too few events for these folds: {max(learnt + tested)} among the training "
                "rows. Each fold needs one to test on and two to learn from. Use fewer folds, or add rows "
                "that had the event."
            )

    def as_chosen(self, choice: Any, y: np.ndarray) -> Self:
        if choice.horizon is not None:
            require_followed(choice.horizon, float(y["time"].max()), self.label)
        return replace(self, horizon=choice.horizon or usual_horizon(y))

    def can_judge(self, y: np.ndarray) -> bool:
        return bool(self.tally(y, np.zeros((len(y), 1)))[1])

    def parts(self, y: np.ndarray) -> Parts:
        return Parts(None if y["event"].all() else y["event"].astype(int), y["time"])

    def strata(self, y: np.ndarray) -> Strata:
        if y["event"].all():
            return Strata(np.zeros(len(y), int), ("event",))
        return Strata(y["event"].astype(int), ("censored", "event"))

    def fold_strata(self, y: np.ndarray) -> Strata:
        """The events are dealt first, so that each fold gets as many, both early and late."""
        return Strata(y["time"] / (1 + y["time"].max()) - y["event"], ())

    def targets(self, y: np.ndarray, tube: float = TUBE) -> TubeTargets:
        """Minus the standardised logarithm of the time. A censored row's true value is lower still."""
        least = y["time"][y["time"] > 0].min(initial=np.inf)
        logs = np.log(np.maximum(y["time"], least / 2 if np.isfinite(least) else 1.0))
        return TubeTargets((logs.mean() - logs) / (logs.std() or 1.0), tube, ~y["event"])

    def loss(self, y: np.ndarray, weights: np.ndarray) -> Loss:
        return CoxLoss(y, weights)

    def column_tests(self, X: Any, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log-rank test for a trend, with the variance that it has when the rows are shuffled."""
        from sklearn.feature_selection import f_regression

        return quietly(f_regression, X, martingale_residuals(y))

    def tally(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return _pair_tally(y, scores[:, 0], np.ones(len(y)))

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The jackknife's pseudo-values, whose mean is the share of pairs in the wrong order."""
        share, influences = _influences(_pairs_by_row(y, scores[:, 0]))
        return share + len(y) * influences
