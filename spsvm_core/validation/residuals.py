"""RMSE, MAE, R² and prediction intervals, from a numeric label's predictions for unseen rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from spsvm_core.labels import is_numeric
from spsvm_core.validation.metrics import Estimate, Predictions
from spsvm_core.validation.task import MAE, RMSE, Measure

COVERAGE = 0.9


class Margins(NamedTuple):
    """What to add to a prediction for the two ends of its interval."""

    low: float
    high: float


@dataclass(frozen=True, eq=False)
class NumericPredictions(Predictions):
    """The one score is the prediction. Nothing that is by class applies."""

    @cached_property
    def residuals(self) -> np.ndarray:
        """(repeats, N): the label less its prediction."""
        return self.y - self.scores[..., 0]

    def _ratio(self, losses: np.ndarray, against: np.ndarray) -> Estimate:
        """Of two sums over the rows, by the delta method on its logarithm. A subject's rows count as one."""
        ratio = float(losses.sum() / against.sum())
        if not ratio:
            return Estimate(0.0, 0.0, 0.0)
        pulls = losses / losses.sum() - against / against.sum()
        if self.subjects is not None:
            pulls = np.bincount(np.unique(self.subjects, return_inverse=True)[1], pulls)
        if (n := len(pulls)) < 2:
            return Estimate(ratio, ratio, ratio)
        factor = float(np.exp(scipy.special.stdtrit(n - 1, 0.975) * np.sqrt(pulls @ pulls * n / (n - 1))))
        return Estimate(ratio, ratio / factor, ratio * factor)

    def error(self, measure: Measure = RMSE) -> Estimate:
        power = 1 if measure == MAE else 2
        mean = self._ratio((np.abs(self.residuals) ** power).mean(axis=0), np.ones(len(self.y)))
        return Estimate(*(end ** (1 / power) for end in mean))

    def majority_error(self, measure: Measure = RMSE) -> float:
        return measure.baseline(self.y)

    def r_squared(self) -> Estimate | None:
        """None for rows whose labels are all the same."""
        if not np.ptp(self.y):
            return None
        return self._ratio((self.residuals**2).mean(axis=0), (self.y - self.y.mean()) ** 2).complement()

    def figures(self, prevalence: float | None = None, measure: Measure = RMSE) -> dict[str, Estimate]:
        found = {"rmse": self.error(RMSE), "mae": self.error(MAE), "r2": self.r_squared()}
        return {name: estimate for name, estimate in found.items() if estimate is not None}

    def margins(self) -> Margins:
        """A new residual is as likely to fall in any gap between the known ones: Weibull's quantiles."""
        tail = (1 - COVERAGE) / 2
        low, high = np.quantile(self.residuals, [tail, 1 - tail], axis=1, method="weibull").mean(axis=1)
        return Margins(min(float(low), 0.0), max(float(high), 0.0))

    @cached_property
    def reliability(self) -> None:
        return None


def predictions_for(y: np.ndarray) -> type[Predictions]:
    return NumericPredictions if is_numeric(y) else Predictions
