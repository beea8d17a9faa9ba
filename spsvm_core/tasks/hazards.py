"""The statistics of censored times: Kaplan-Meier curves, Harrell's pairs, and Cox's model.

A label `y` has the fields "event" and "time". A higher score means a sooner event. Tied times are treated as
Breslow does. The libraries for this are either under the GPL or cannot weight many resamples at once.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy

from spsvm_core.tasks.losses import Loss, Slopes

LABEL = np.dtype([("event", bool), ("time", float)])
_MOST_FOR_A_MATRIX = 400  # rows, up to which comparing every pair is quicker than sorting
_CHANCE_GAIN = 4.0  # in deviance, as for the calibration of classes


def survival_label(event: np.ndarray, time: np.ndarray) -> np.ndarray:
    y = np.empty(len(time), LABEL)
    y["event"], y["time"] = event, time
    return y


class RiskSets:
    """Who is still followed at each of the distinct times of an event."""

    def __init__(self, y: np.ndarray, weights: np.ndarray | None = None) -> None:
        self.weights = np.ones(len(y)) if weights is None else weights
        self.times = np.unique(y["time"][y["event"] & (self.weights > 0)])
        self.reached = np.searchsorted(self.times, y["time"], side="right")  # how many sets hold each row
        self.events = self._by_last_set(self.weights * y["event"])

    def _by_last_set(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.reached, values, len(self.times) + 1)[1:]

    def sums(self, values: np.ndarray | float = 1.0) -> np.ndarray:
        """The weighted sum of the rows' values over each set."""
        return self._by_last_set(self.weights * values)[::-1].cumsum()[::-1]

    def accumulated(self, steps: np.ndarray) -> np.ndarray:
        """For each row, the sum of one value for each set over the sets that hold it."""
        return np.append(0.0, steps.cumsum())[self.reached]


class Steps(NamedTuple):
    """A function of time that is 0 at first, and takes each value from its time on."""

    times: np.ndarray
    values: np.ndarray

    def at(self, time: np.ndarray | float, just_before: bool = False) -> np.ndarray:
        return np.append(0.0, self.values)[
            np.searchsorted(self.times, time, "left" if just_before else "right")
        ]


def kaplan_meier(y: np.ndarray) -> Steps:
    """The share that has had the event by each time."""
    sets = RiskSets(y)
    return Steps(sets.times, 1 - np.cumprod(1 - sets.events / sets.sums()))


def greenwood_size(y: np.ndarray, time: float) -> float:
    """How many uncensored rows would give Kaplan and Meier's share at this time its variance."""
    sets, risk = RiskSets(y), float(kaplan_meier(y).at(time))
    if risk == 0:
        return float(np.count_nonzero(y["time"] >= time) or 1)
    if risk == 1:
        return float(sets.events.sum())
    at_risk, events = sets.sums()[sets.times <= time], sets.events[sets.times <= time]
    return float(risk / (1 - risk) / (events / (at_risk * (at_risk - events))).sum())


def brier_by_row(y: np.ndarray, risks: np.ndarray, horizon: float) -> np.ndarray:
    """Squared misses of the risks (..., N) by a horizon. Rows of known fate also stand for the censored."""
    happened = y["event"] & (y["time"] <= horizon)
    is_known = happened | (y["time"] >= horizon)
    censored = kaplan_meier(survival_label(~y["event"], y["time"]))
    followed = 1 - censored.at(np.minimum(y["time"], horizon), just_before=True)
    return is_known / followed * (happened - risks) ** 2


# Harrell's concordance. A pair can be compared if one row has its event while the other is still followed.


def pairs_as_earlier(y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Shape (2, ..., N): of the rows that outlast each event, the weight in the wrong order, and of all.

    `weights` is (N,), or (B, N) for B resamples. Equal scores are half wrong.
    """
    return _misranked(-_stages(y), scores, weights) * y["event"]


def pairs_as_later(y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Shape (2, N): the same of the events that each row outlasts."""
    return _misranked(_stages(y), -scores, y["event"].astype(float))


def _stages(y: np.ndarray) -> np.ndarray:
    """The order of leaving. At one time, the events come before the censored."""
    return 2 * np.unique(y["time"], return_inverse=True)[1] + ~y["event"]


def _misranked(stages: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of the rows at a lower stage than each: the weight of those with a higher score, and of all."""
    # In single precision, so that equal rows tie however their scores were summed.
    ranks = np.unique(scores.astype(np.float32), return_inverse=True)[1]
    if len(ranks) <= _MOST_FOR_A_MATRIX:
        is_lower = stages[:, None] < stages
        wrong = is_lower * (1 + np.sign(ranks[:, None] - ranks)) / 2
        return np.array([weights @ wrong, weights @ is_lower])
    order = np.argsort(stages)
    running = np.cumsum(weights[..., order], axis=-1) - weights[..., order]
    total = running[..., np.searchsorted(stages[order], stages)]
    lead = _dominated(stages, ranks.max() - ranks, weights) - _dominated(stages, ranks, weights)
    return np.array([(total + lead) / 2, total])


def _dominated(stages: np.ndarray, ranks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the weight of those that are lower in both stage and rank, in N log N steps."""
    by_stage, total = np.lexsort((-ranks, stages)), np.zeros(weights.shape)
    # A lower rank shares some leading bits, and then has a 0 where this one has a 1.
    for bit in range(int(ranks.max()).bit_length()):
        order = by_stage[np.argsort(ranks[by_stage] >> (bit + 1), kind="stable")]
        leading, has_one = ranks[order] >> (bit + 1), (ranks[order] >> bit) & 1
        lower = weights[..., order] * (1 - has_one)
        before = np.cumsum(lower, axis=-1) - lower
        total[..., order] += has_one * (before - before[..., np.searchsorted(leading, leading)])
    return total


@dataclass(frozen=True, eq=False, kw_only=True)
class _CoxSlopes(Slopes):
    hazards: np.ndarray  # (N,): exp(score), up to a factor
    sums: np.ndarray  # of those over each risk set
    level: float  # exp(m)


class CoxLoss(Loss):
    """Minus Cox's partial log-likelihood, plus a term that fixes the level of the scores.

    With D events, let m be their mean of the logarithm of the risk set's mean exp(score). The partial
    likelihood is D m − Σ(the events' scores), less a constant, and cannot see an intercept. This loss has
    D (exp(m) − 1) for D m. It is as convex, the best intercept makes m = 0 and the two equal, and a score
    is then a log hazard ratio against all the rows, which means the same in every fold.

    The curvature is the diagonal of a bound on the Hessian, which is tight along the intercept.
    """

    def __init__(self, y: np.ndarray, weights: np.ndarray) -> None:
        super().__init__(weights)
        self._sets, self._observed = RiskSets(y, self.weights), self.weights * y["event"]
        self._sizes, self._n_events = self._sets.sums(), max(float(self._observed.sum()), 1e-12)

    def at(self, scores: np.ndarray) -> Slopes:
        sets, highest = self._sets, float(scores.max())
        hazards = np.exp(np.maximum(scores[0] - highest, -300.0), dtype=float)
        sums = sets.sums(hazards)
        level = np.exp(min(highest + sets.events @ np.log(sums / self._sizes) / self._n_events, 200.0))
        expected = level * self.weights * hazards * sets.accumulated(sets.events / sums)
        value = self._n_events * (level - 1) - self._observed @ scores[0]
        gradient = expected - self._observed
        return _CoxSlopes(
            float(value), gradient[None], expected[None], hazards=hazards, sums=sums, level=level
        )

    def _set_means(self, slopes: Any, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each risk set's mean of the values by hazard, and their sum for each row by its expected events."""
        sets = self._sets
        means = sets.sums(slopes.hazards * values) / slopes.sums
        met = sets.accumulated(sets.events * means / slopes.sums)
        return means, slopes.level * self.weights * slopes.hazards * met

    def hessian_times(self, slopes: Slopes, change: np.ndarray) -> np.ndarray:
        expected = slopes.curvature[0]
        of_level = expected @ change[0] / max(expected.sum(), 1e-300)
        return expected * (change + of_level) - self._set_means(slopes, change[0])[1]

    def gradients_by_row(self, slopes: Slopes, terms: np.ndarray) -> np.ndarray:
        """Lin and Wei's score residuals: a row's terms count against the means of its risk sets."""
        parts = []
        for term in terms.T:
            means, met = self._set_means(slopes, term)
            at_event = np.append(0.0, means)[self._sets.reached]
            parts.append(slopes.gradient[0] * term - met + self._observed * at_event)
        return np.column_stack(parts)


def martingale_residuals(y: np.ndarray) -> np.ndarray:
    """Each row's event, less the hazard that all rows ran on average for as long as it was followed."""
    sets = RiskSets(y)
    return y["event"] - sets.accumulated(sets.events / sets.sums())


@dataclass(frozen=True, eq=False)
class Baseline:
    """The risk by a time t is 1 − exp(−hazard(t) × exp(slope × score))."""

    slope: float
    hazard: Steps  # cumulative, at a score of 0

    def risks(self, scores: np.ndarray, horizon: float) -> np.ndarray:
        return -np.expm1(-self.hazard.at(horizon) * np.exp(np.minimum(self.slope * scores, 300.0)))

    @classmethod
    def fit(cls, y: np.ndarray, scores: np.ndarray, share: float = 1.0) -> "Baseline":
        """`scores` (N,) are of rows that their model did not see. Each is worth `share` independent rows.

        The slope is shrunk by the part of its gain that chance could give, so noise gets the overall risk.
        """
        sets, centred = RiskSets(y), scores - scores.mean()
        reach = float(np.abs(centred).max())

        def loss(slope: float) -> float:
            return (
                sets.events @ np.log(sets.sums(np.exp(slope * centred))) - slope * centred[y["event"]].sum()
            )

        slope = 0.0
        if reach > 1e-9:
            most = min(100 / reach, 10 / centred.std())  # scores that order every pair fit any steep slope
            best = scipy.optimize.minimize_scalar(loss, bounds=(0, most), options={"xatol": 1e-5 * most})
            gain = 2 * share * (loss(0) - best.fun)
            slope = float(best.x) * (1 - _CHANCE_GAIN / max(gain, _CHANCE_GAIN))
        return cls.breslow(y, scores, slope)

    @classmethod
    def breslow(cls, y: np.ndarray, scores: np.ndarray, slope: float = 1.0) -> "Baseline":
        sets = RiskSets(y)
        steps = sets.events / sets.sums(np.exp(np.clip(slope * scores, -300.0, 300.0)))
        return cls(slope, Steps(sets.times, steps.cumsum()))


def trend_of_effect(y: np.ndarray, scores: np.ndarray, part: np.ndarray) -> float:
    """A standard normal statistic, positive if one part (N,) of the scores (N,) counts for more over time.

    It is the score test on Schoenfeld's residuals against the events' rank.
    """
    sets, hazards = RiskSets(y), np.exp(scores - scores.max())
    sums, part = np.maximum(sets.sums(hazards), 1e-300), part - part.mean()
    means = sets.sums(hazards * part) / sums
    information = sets.events * np.maximum(sets.sums(hazards * part**2) / sums - means**2, 0)
    if not information.sum() > 1e-9:
        return 0.0
    ranks = sets.events.cumsum() - sets.events / 2
    ranks -= np.average(ranks, weights=information)
    observed = np.bincount(sets.reached, part * y["event"], len(sets.times) + 1)[1:]
    return float(ranks @ (observed - sets.events * means) / np.sqrt(max(ranks**2 @ information, 1e-300)))
