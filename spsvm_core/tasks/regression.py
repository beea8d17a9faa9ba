"""The task of predicting a number: RMSE, MAE, R² and prediction intervals, and the task itself."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import scipy

from spsvm_core.errors import InputError
from spsvm_core.tasks.evaluation import Estimate, Evaluation, Measure
from spsvm_core.tasks.losses import Loss, SquaredLoss
from spsvm_core.tasks.predictions.numbers import NumberRule, label_limits
from spsvm_core.tasks.targets import TUBE, TubeTargets
from spsvm_core.tasks.task import Parts, Scale, Strata, Task, quietly
from spsvm_core.wording import quoted

if TYPE_CHECKING:
    from spsvm_core.tables.label import LabelColumn

_SPANS = (1e-8, 1e15)
_SKEW_STRETCH = 3.0  # found by simulation, for intervals that hold the error of log-normal labels


def in_units(value: float) -> str:
    """An error in the label's units, to three digits."""
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e9 or not value else f"{value:#.3g}"


def _rmse(tally: np.ndarray) -> np.ndarray:
    return np.sqrt(tally[..., 1] / tally[..., 0])


def _mae(tally: np.ndarray) -> np.ndarray:
    return tally[..., 2] / tally[..., 0]


def _deviation(y: np.ndarray) -> float:
    return float(y.std())


def _mean_deviation(y: np.ndarray) -> float:
    return float(np.abs(y - y.mean()).mean())


RMSE = Measure("rmse", "RMSE", _rmse, _deviation, in_units, ",.4~r")
MAE = Measure("mae", "MAE", _mae, _mean_deviation, in_units, ",.4~r")


@dataclass(frozen=True, eq=False)
class NumericEvaluation(Evaluation):
    """The one score is the prediction."""

    @cached_property
    def residuals(self) -> np.ndarray:
        """(repeats, N): the label less its prediction."""
        return self.y - self.scores[..., 0]

    def _ratio(self, losses: np.ndarray, against: np.ndarray) -> Estimate:
        """Of two sums over the rows, by the delta method on its logarithm. A subject's rows count as one."""
        ratio = float(losses.sum() / against.sum())
        if not ratio:
            return Estimate(0.0, 0.0, 0.0)
        pulls = self._by_subject(losses / losses.sum() - against / against.sum())
        if (n := len(pulls)) < 2:
            return Estimate(ratio, ratio, ratio)
        variance = pulls @ pulls
        reach = scipy.special.stdtrit(n - 1, 0.975) * np.sqrt(self.widening * variance * n / (n - 1))
        # Where a few rows make most of a sum, the rows at hand tend to lack the largest that new ones bring.
        skew = (pulls**3).sum() / variance**1.5 if variance else 0.0
        below, above = (reach * (1 + _SKEW_STRETCH * max(side * skew, 0) ** 2) for side in (-1, 1))
        return Estimate(ratio, float(ratio * np.exp(-below)), float(ratio * np.exp(above)))

    def error(self, measure: Measure | None = None) -> Estimate:
        power = 1 if measure == MAE else 2
        mean = self._ratio((np.abs(self.residuals) ** power).mean(axis=0), np.ones(len(self.y)))
        return Estimate(*(end ** (1 / power) for end in mean))

    def resampled(self, measure: Measure, weights: np.ndarray) -> np.ndarray:
        by_row = np.column_stack([np.ones(len(self.y)), self.row_losses, np.abs(self.residuals).mean(axis=0)])
        return measure.of(weights @ by_row)

    @cached_property
    def row_losses(self) -> np.ndarray:
        return (self.residuals**2).mean(axis=0)

    def quality(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        centred, totals = self.y - self.y.mean(), weights.sum(axis=1)
        variances = weights @ centred**2 / totals - (weights @ centred / totals) ** 2
        return {"r2": 1 - self._mean_loss(weights) / np.where(variances > 0, variances, np.nan)}

    def r_squared(self) -> Estimate | None:
        """None for rows whose labels are all the same."""
        if not np.ptp(self.y):
            return None
        return self._ratio(self.row_losses, (self.y - self.y.mean()) ** 2).complement()

    def figures(self, prevalence: float | None = None, measure: Measure | None = None) -> dict[str, Estimate]:
        found = {"rmse": self.error(RMSE), "mae": self.error(MAE), "r2": self.r_squared()}
        return {name: estimate for name, estimate in found.items() if estimate is not None}

    @property
    def reliability(self) -> None:
        return None


def thirds(values: np.ndarray, name: str) -> Strata:
    """The rows in thirds by these numbers, as near as ties allow."""
    second_lowest = np.unique(values)[:2][-1]
    cuts = np.unique(np.quantile(values, [1 / 3, 2 / 3], method="higher").clip(second_lowest))
    words = ("low", "middle", "high") if len(cuts) > 1 else ("low", "high")
    return Strata(np.searchsorted(cuts, values, side="right"), tuple(f"{word} {name}" for word in words))


@dataclass(frozen=True, kw_only=True)
class Regression(Task):
    """Labels are numbers, and the one score is the prediction."""

    is_logged: bool = False  # whether `y` is the label's base-2 logarithm

    name: ClassVar = "regression"
    kind_of_label: ClassVar = "a numeric label"
    summary: ClassVar = "spsvm_core.summary.regression.RegressionSummary"
    evaluation: ClassVar = NumericEvaluation
    rule: ClassVar = NumberRule
    measures: ClassVar = {measure.key: measure for measure in (RMSE, MAE)}
    plain: ClassVar = RMSE
    constant: ClassVar = "Always the mean"
    guess: ClassVar = "always predicting the mean"

    @classmethod
    def suits(cls, label: "LabelColumn") -> bool:
        return label.is_amount()

    @classmethod
    def read(cls, label: "LabelColumn") -> tuple[Self, np.ndarray, np.ndarray]:
        y = label.numbers()
        is_logged = label.roles.log_label
        return (
            cls(label=f"log2({label.name})" if is_logged else label.name, is_logged=is_logged),
            y,
            ~np.isnan(y),
        )

    def check(self, y: np.ndarray, is_training: np.ndarray) -> list[str]:
        values, name = np.unique(y[is_training]), quoted(self.label)
        if len(values) < 2:
            has = f"is {values[0]:g} in every" if len(values) else "has no value in any"
            raise InputError(
                f"The label {name} {has} training row, so there is nothing to predict. Choose another column."
            )
        span = float(values[-1]) - float(values[0])
        if not _SPANS[0] <= span <= _SPANS[1]:
            raise InputError(
                f"The values of the label {name} span {span:.3g}, which is too "
                f"{'little' if span < 1 else 'much'} to compute with. Give it in other units, or take its "
                "logarithm (--log-label)."
            )
        return []

    def parts(self, y: np.ndarray) -> Parts:
        return Parts(numbers=y)

    def strata(self, y: np.ndarray) -> Strata:
        return thirds(y, self.label)

    def fold_strata(self, y: np.ndarray) -> Strata:
        return Strata(y, ())

    def scale(self, y: np.ndarray) -> Scale:
        return Scale(float(y.mean()), float(y.std()) or 1.0, label_limits(y))

    def targets(self, y: np.ndarray, tube: float = TUBE) -> TubeTargets:
        return TubeTargets(y, tube, np.zeros(len(y), bool))

    def loss(self, y: np.ndarray, weights: np.ndarray) -> Loss:
        return SquaredLoss(y, weights)

    def constant_scores(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.average(y, weights=weights, keepdims=True)

    def share_of_fit(self, rises: np.ndarray, loss: float, of_constant: float) -> np.ndarray:
        """The R² lost."""
        return rises / (of_constant or 1.0)

    def column_tests(self, X: Any, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from sklearn.feature_selection import f_regression

        return quietly(f_regression, X, y)

    def tally(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """How many rows there are, and the sums of their squared and their absolute misses."""
        misses = np.abs(scores[:, 0] - y)
        return np.array([len(y), misses @ misses, misses.sum()])

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (scores[:, 0] - y) ** 2
