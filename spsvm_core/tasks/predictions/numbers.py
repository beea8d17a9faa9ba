"""From a score to a number and its prediction interval."""

from typing import Annotated, Any, Self

import numpy as np
import scipy
from pydantic import Field, model_validator

from spsvm_core.documents import Record
from spsvm_core.tasks.predictions.rule import (
    Columns,
    Equation,
    NewLabels,
    Output,
    PredictionRule,
    Sheets,
    Training,
    Truth,
)
from spsvm_core.wording import counted, figure_of, value_text

COVERAGE = 0.9
INTERVAL = f"{COVERAGE:.0%} prediction interval"
_ROWS_A_BAND = 20
_DRIFTING = 0.1  # the share of the misses' variance that lies between periods
_MOST_BANDS = 6
_PILE = 0.05  # so large a share of the rows at one end shows that the scale ends there


def label_limits(y: np.ndarray) -> tuple[float, float]:
    """What the label cannot pass, as far as its training values tell. No value of `y` lies outside."""
    least, most = float(y.min()), float(y.max())
    low, high = 0.0 if least >= 0 else -np.inf, 0.0 if most <= 0 else np.inf
    for whole in (1.0, 100.0):  # a share or a percentage, with rows near its top
        if least >= 0 and 0.9 * whole <= most <= whole and np.quantile(y, 0.9) >= 0.75 * whole:
            high = whole
    pile = max(_PILE * len(y), 5)
    return least if (y == least).sum() >= pile else low, most if (y == most).sum() >= pile else high


class Interval(Record):
    """Its ends are the score plus `low` and `high`, each times the spread at that score."""

    coverage: float
    low: Annotated[float, Field(le=0)]
    high: Annotated[float, Field(ge=0)]
    # The spread is straight between these points, and flat outside them.
    scores: Annotated[list[float], Field(min_length=1)]
    spreads: list[Annotated[float, Field(gt=0)]]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if len(self.scores) != len(self.spreads) or (np.diff(self.scores) <= 0).any():
            raise ValueError("the interval does not have one spread for each of some rising scores")
        return self

    @classmethod
    def fit(cls, predicted: np.ndarray, misses: np.ndarray, periods: np.ndarray | None = None) -> "Interval":
        """From out-of-fold predictions and the labels less those, each of shape (repeats, N).

        With each row's period of time, it also allows for a next period that is off as a whole.
        """
        scores, spreads = _spreads(predicted.mean(axis=0), np.abs(misses).mean(axis=0))
        if periods is not None and _period_means(misses[0], periods).var() > _DRIFTING * misses.var():
            scores, spreads = [0.0], [1.0]  # the bands would differ by their periods, not their predictions
        relative, tail = misses / np.interp(predicted, scores, spreads), (1 - COVERAGE) / 2
        # A new miss is as likely to fall in any gap between the known ones: Weibull's quantiles.
        low, high = np.quantile(relative, [tail, 1 - tail], axis=1, method="weibull").mean(axis=1).tolist()
        if periods is not None:
            below, above = _with_drift(relative[0], periods, tail)
            low, high = min(low, -below), max(high, above)
        return cls(coverage=COVERAGE, low=min(low, 0.0), high=max(high, 0.0), scores=scores, spreads=spreads)

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Shape (2, N): what to add to N scores for the lower and the upper ends."""
        return np.outer([self.low, self.high], np.interp(scores, self.scores, self.spreads))


def _period_means(misses: np.ndarray, periods: np.ndarray) -> np.ndarray:
    return np.bincount(periods, misses) / np.bincount(periods)


def _with_drift(misses: np.ndarray, periods: np.ndarray, tail: float) -> list[float]:
    """How far to reach on each side. The few periods' mean misses tell the next one's size, not its sign."""
    means = _period_means(misses, periods)
    drift = scipy.special.stdtrit(len(means), 1 - tail) * np.sqrt(np.mean(means**2))
    return np.hypot(np.quantile(misses - means[periods], [tail, 1 - tail]), drift).tolist()


def _spreads(predicted: np.ndarray, sizes: np.ndarray) -> tuple[list[float], list[float]]:
    """The mean miss in some bands of the predictions, or one spread for all unless they clearly differ."""
    n_bands = min(round(np.sqrt(len(sizes) / _ROWS_A_BAND)) + 1, len(sizes) // _ROWS_A_BAND, _MOST_BANDS)
    cuts = np.quantile(predicted, np.linspace(0, 1, max(n_bands, 1) + 1)[1:-1])
    bands = np.unique(np.searchsorted(cuts, predicted), return_inverse=True)[1]
    counts = np.bincount(bands)
    if len(counts) < 2 or counts.min() < _ROWS_A_BAND / 2 or not sizes.any():
        return [0.0], [1.0]
    if not scipy.stats.kruskal(*(sizes[bands == band] for band in range(len(counts)))).pvalue < 0.05:
        return [0.0], [1.0]
    centres = np.bincount(bands, predicted) / counts
    spreads = (np.bincount(bands, sizes) / counts / sizes.mean()).clip(0.01)
    # A spread that grows towards an end goes on growing, as far as the predictions went.
    ends = np.array([predicted.min(), predicted.max()])
    slopes = (np.diff(spreads) / np.diff(centres))[[0, -1]]
    first, last = spreads[[0, -1]] + np.maximum(slopes * (ends - centres[[0, -1]]), 0)
    scores, kept = np.unique([ends[0], *centres, ends[1]], return_index=True)
    return scores.tolist(), np.array([first, *spreads, last])[kept].tolist()


class NumberRule(PredictionRule):
    logged: bool  # the score, and so all below, is the label's base-2 logarithm
    lowest: float | None  # that the label can be
    highest: float | None
    interval: Interval

    @classmethod
    def fit(cls, training: Training) -> Equation:
        unseen = training.unseen
        periods = unseen.folds[0] if training.in_time_order else None
        interval = Interval.fit(unseen.scores[..., 0], unseen.residuals, periods)
        lowest, highest = (end if np.isfinite(end) else None for end in label_limits(training.y))
        return Equation(
            cls(logged=training.task.is_logged, lowest=lowest, highest=highest, interval=interval)
        )

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.lowest, self.highest
        return -np.inf if low is None else low, np.inf if high is None else high

    @property
    def effect_title(self) -> str:
        return "ratio" if self.logged else "effect"

    def _measured(self, values: np.ndarray) -> np.ndarray:
        """In the label's own units."""
        return np.exp2(np.minimum(values, 1000)) if self.logged else values

    def _ends(self, scores: np.ndarray) -> np.ndarray:
        return (scores + self.interval.margins(scores)).clip(*self.limits)

    def predict(self, scores: np.ndarray) -> np.ndarray:
        return self._measured(scores[:, 0])

    def table(self, scores: np.ndarray, remarks: Columns) -> Columns:
        lower, upper = self._measured(self._ends(scores[:, 0]))
        return {"prediction": self.predict(scores), "lower": lower, "upper": upper, **remarks}

    def task(self, kind: Any, **common: Any) -> Any:
        if self.logged:
            common["label"] = f"log2({common['label']})"
        return kind(is_logged=self.logged, **common)

    def truth(self, labels: NewLabels) -> Truth | None:
        truth = super().truth(labels)
        if truth is None or not self.logged:
            return truth
        if count := int((truth.y <= 0).sum()):
            labels.warn(f"The error leaves out {counted(count, 'row')} whose label has no logarithm.")
        known = truth.y > 0
        return Truth(np.log2(np.where(known, truth.y, np.nan)), known, truth.shown)

    def unseen_table(self, unseen: Any) -> Columns:
        actual, predicted = map(self._measured, super().unseen_table(unseen).values())
        return {"actual": actual, "prediction": predicted, "residual": actual - predicted}

    def effect(self, change: np.ndarray) -> np.ndarray:
        return self._measured(change)

    def steps(self) -> list[str]:
        held = self._held("score", "max", "min", ", ")
        return [f"prediction = 2 ^ {held}" if self.logged else f"prediction = {held}"]

    def _held(self, value: str, larger: str = "MAX", smaller: str = "MIN", comma: str = ",") -> str:
        for function, limit in ((larger, self.lowest), (smaller, self.highest)):
            if limit is not None:
                value = f"{function}({value}{comma}{limit:.15g})"
        return value

    def about(self, labelled: Any = None) -> str:
        interval = self.interval
        narrowest, widest = (self._reach(spread) for spread in (min(interval.spreads), max(interval.spreads)))
        reach = (
            widest if narrowest == widest else f"{narrowest} where it is narrowest, and {widest} where widest"
        )
        text = (
            f"A {INTERVAL} runs from {reach}. It comes from the misses on rows that the model had not seen."
        )
        if labelled is None:
            return text
        lower, upper = self._ends(labelled.scores[0, :, 0])
        inside = int(((lower <= labelled.y) & (labelled.y <= upper)).sum())
        text += f" Here it holds {inside:,} of {counted(len(labelled.y), 'label')}."
        return f"{text} RMSE, MAE and R² are of the label's base-2 logarithm." if self.logged else text

    def _reach(self, spread: float) -> str:
        low, high = spread * self.interval.low, spread * self.interval.high
        if self.logged:
            return f"{2**low:.3g} to {2 ** min(high, 1000):.3g} times the prediction"
        return f"{figure_of(abs(low))} below the prediction to {figure_of(high)} above it"

    def verdict(self, scores: np.ndarray) -> str:
        value, low, high = (value_text(column[0]) for column in self.table(scores, {}).values())
        scale = " The parts add up to its base-2 logarithm." if self.logged else ""
        return f"is predicted {value} ({INTERVAL} {low} to {high}).{scale}"

    def formulas(self, scores: list[str], sheets: Sheets) -> list[Output]:
        interval, score = self.interval, self._held(scores[0])
        margins = sheets.table(
            [f"The {INTERVAL}", "At this score", "Lower end adds", "Upper end adds"],
            zip(
                [""] * len(interval.scores),
                interval.scores,
                *interval.margins(np.array(interval.scores)),
                strict=True,
            ),
        )
        lower, upper = (self._held(f"{score}+{margins.interpolated(score, 1, end)}") for end in (2, 3))
        measured = "2^({})" if self.logged else "{}"
        return [
            Output("prediction", "prediction", measured.format(score)),
            Output("lower", "amount", measured.format(lower)),
            Output("upper", "amount", measured.format(upper)),
        ]
