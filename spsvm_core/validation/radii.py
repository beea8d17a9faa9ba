"""The radius of the training rows as each model on a path sees them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spsvm_core.geometry import RadiusBounds, RadiusTracker
from spsvm_core.selection.model import Step


@dataclass(frozen=True, eq=False)
class Radii:
    selected: RadiusBounds  # on the model's columns as they are
    weighted: RadiusBounds  # under the learnt μ, or else μ = w²
    # R_μ² Σ w²/μ for each of the two
    selected_product: float
    weighted_product: float


class PathRadii:
    def __init__(self, X: Any) -> None:
        self._X = X
        self._feature_map: object = None
        self._trackers: tuple[RadiusTracker, RadiusTracker] | None = None
        self._last: tuple[Step, Radii] | None = None

    def of(self, step: Step) -> Radii:
        predictor = step.predictor
        if self._trackers is None or predictor.feature_map is not self._feature_map:
            features = self._X if predictor.feature_map is None else predictor.feature_map.transform(self._X)
            self._feature_map, self._last = predictor.feature_map, None
            self._trackers = RadiusTracker(features), RadiusTracker(features)
        last_step, last = self._last or (None, None)
        same_columns = last_step is not None and np.array_equal(
            last_step.predictor.columns, predictor.columns
        )
        same_weights = last_step is not None and np.array_equal(last_step.predictor.coef, predictor.coef)
        if last and same_columns and same_weights and step.mu is None:
            return last

        squares = (predictor.coef**2).sum(axis=0)
        selected = last.selected if last and same_columns else self._trackers[0].bounds(predictor.columns)
        if step.mu is None:
            weighted, stretched = (
                self._trackers[1].bounds(predictor.columns, squares),
                np.count_nonzero(squares),
            )
        else:
            carried = np.flatnonzero(step.mu > 0)
            weighted, mu = self._trackers[1].bounds(carried, step.mu[carried]), step.mu[predictor.columns]
            stretched = (squares[mu > 0] / mu[mu > 0]).sum()
        squared_norm = float(squares.sum())
        products = selected.exact**2 * squared_norm, float(weighted.exact**2 * stretched)
        self._last = step, Radii(selected, weighted, *products)
        return self._last[1]
