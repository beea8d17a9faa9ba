"""A goal, which is the costs of mistakes or a sensitivity to reach, and the threshold that serves it."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from spsvm_core.errors import InputError
from spsvm_core.tasks.calibration import Calibration
from spsvm_core.wording import quoted

COST_LIMITS = (1e-6, 1e6)
_LEAST_SLOPE = 1e-9  # scores that tell nothing get a threshold beyond them all


def _cost_pairs(given: Any) -> Any:
    try:
        costs = dict(given or ())
    except (TypeError, ValueError):
        raise InputError('Give the costs of mistakes by class, as in {"bad": 5}.') from None
    for name, cost in costs.items():
        if (
            isinstance(cost, bool)
            or not isinstance(cost, Real)
            or not COST_LIMITS[0] <= float(cost) <= COST_LIMITS[1]
        ):
            raise InputError(
                f"The cost of missing {quoted(name)} must be a number above 0 and at most a million, not "
                f"{quoted(cost)}. Say how many times as bad it is as another mistake."
            )
    return tuple(sorted((str(name), float(cost)) for name, cost in costs.items()))


@dataclass(frozen=True)
class Goal:
    """One or the other. With neither, every mistake counts the same and the threshold is the model's own."""

    # What it costs to miss a row of each class. A class that is not named costs 1.
    miss_costs: Annotated[tuple[tuple[str, float], ...], BeforeValidator(_cost_pairs)] = ()
    sensitivity: float | None = None  # the share of the positive class that must be found

    def __post_init__(self) -> None:
        if self.miss_costs and self.sensitivity is not None:
            raise InputError("Give either the costs of mistakes or a sensitivity to reach, and not both.")
        if self.sensitivity is not None and not 0 < self.sensitivity < 1:
            raise InputError(
                f"A sensitivity of {self.sensitivity:g} cannot be promised. Give a share above 0 and "
                "below 1, such as 0.95."
            )

    def __bool__(self) -> bool:
        return bool(self.miss_costs) or self.sensitivity is not None


def cases_needed(sensitivity: float) -> int:
    """With fewer, even the lowest-scoring case is too high a threshold for new ones."""
    return math.ceil(sensitivity / (1 - sensitivity) - 1e-9)


def sensitivity_threshold(y: np.ndarray, scores: np.ndarray, sensitivity: float) -> np.ndarray:
    """A new case is as likely to fall in any gap between the known ones, so this many gaps may lie below."""
    cases = np.sort(scores[y == 1, 0])
    lowest_found = cases[max(int((1 - sensitivity) * (len(cases) + 1) + 1e-9), 1) - 1]
    return np.array([lowest_found - 1e-6 * (1 + abs(lowest_found))])  # clear of single precision's rounding


def cost_threshold(y: np.ndarray, scores: np.ndarray, costs: Any) -> np.ndarray:
    """What to take from each score, so that the class with the highest probability times cost wins."""
    calibration = Calibration.fit(y, scores)
    lead = (calibration.intercepts + np.log(costs)) / max(calibration.slope, _LEAST_SLOPE)
    return lead[:1] - lead[1:] if scores.shape[1] == 1 else lead.max() - lead
