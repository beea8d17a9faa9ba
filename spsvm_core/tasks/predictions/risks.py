"""From a score to the risk of an event by a horizon."""

import re
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from spsvm_core.errors import InputError
from spsvm_core.tasks.evaluation import Evaluation
from spsvm_core.tasks.hazards import Baseline, Steps, survival_label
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
from spsvm_core.wording import counted, listed, percent, quoted

if TYPE_CHECKING:
    from spsvm_core.tasks.task import Task

_MOST_TIMES = 200
_LEAST_SLOPE = 0.02  # scores that seem to tell nothing keep their order, but hardly move the risk


def time_text(time: float, label: str) -> str:
    """As in "60 months" where the label's name gives a unit, and otherwise "time 60"."""
    unit = re.search(r"(?<![a-z])(day|week|month|year)s?(?![a-z])", label.lower())
    return f"{time:,g} {unit[1]}{'s' * (time != 1)}" if unit else f"time {time:,g}"


def require_followed(horizon: float, longest: float, label: str) -> None:
    if not 0 < horizon <= longest:
        raise InputError(
            f"The horizon must be above 0 and at most the longest {quoted(label)} in training, which is "
            f"{longest:g}, and not {horizon:g}. Give it in the same units."
        )


class RiskRule(PredictionRule):
    """The score is a log hazard ratio, and the risk by a time is 1 − exp(−its hazard × exp(score))."""

    time: str  # the names of the label's two columns
    event: str
    event_value: str
    censored_values: list[str]
    horizon: Annotated[float, Field(gt=0)]
    # The cumulative hazard at a score of 0 is each of these from its time on. The last is the longest time.
    times: Annotated[list[float], Field(min_length=1)]
    hazards: list[Annotated[float, Field(ge=0)]]

    estimator_type: ClassVar = None

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if len(self.times) != len(self.hazards) or (np.diff(self.times) <= 0).any():
            raise ValueError("the baseline does not have one hazard for each of some rising times")
        if (np.diff(self.hazards) < 0).any():
            raise ValueError("the cumulative hazard falls")
        return self

    @classmethod
    def fit(cls, training: Training) -> Equation:
        """A model that selected its columns is too sure of itself, so it is recalibrated on unseen rows."""
        return cls.of(training.task, training.y, training.unseen.fit_calibration())

    @classmethod
    def of(cls, task: Any, y: np.ndarray, baseline: Baseline) -> Equation:
        """`y` holds the training labels."""
        steps = baseline.hazard.times
        spread = steps[np.linspace(0, len(steps) - 1, min(len(steps), _MOST_TIMES)).astype(int)]
        times = np.unique([0.0, *spread, task.horizon, y["time"].max()])
        rule = cls(
            time=task.label,
            event=task.event,
            event_value=task.event_value,
            censored_values=list(task.censored_values),
            horizon=float(task.horizon),
            times=times.tolist(),
            hazards=baseline.hazard.at(times).tolist(),
        )
        return Equation(rule, baseline.slope or _LEAST_SLOPE)

    @property
    def longest_horizon(self) -> float:
        return self.times[-1]

    def at_horizon(self, horizon: float) -> Self:
        require_followed(horizon, self.longest_horizon, self.time)
        return self.model_copy(update={"horizon": float(horizon)})

    @property
    def _baseline(self) -> Baseline:
        return Baseline(1.0, Steps(np.array(self.times), np.array(self.hazards)))

    @property
    def _by(self) -> str:
        return f"by {time_text(self.horizon, self.time)}"

    def risks(self, scores: np.ndarray) -> np.ndarray:
        """Shape (N,): the probability of the event by the horizon."""
        return self._baseline.risks(scores[:, 0], self.horizon)

    def table(self, scores: np.ndarray, remarks: Columns) -> Columns:
        return {"score": scores[:, 0], "probability": self.risks(scores), **remarks}

    def contrast(self, scores: np.ndarray) -> tuple[np.ndarray, str, str]:
        return np.ones(1), "sooner", "later"

    def task(self, kind: Any, **common: Any) -> "Task":
        values = {"event_value": self.event_value, "censored_values": tuple(self.censored_values)}
        return kind(event=self.event, horizon=self.horizon, **values, **common)

    def truth(self, labels: NewLabels) -> Truth | None:
        times, states = labels.as_numbers(), labels.as_text(self.event)
        if times is None or states is None:
            return None
        meanings = {name.casefold(): False for name in self.censored_values} | {
            self.event_value.casefold(): True
        }
        found = np.array([meanings.get(state and state.casefold(), np.nan) for state in states], float)
        if strange := sorted({state for state in states[np.isnan(found)] if state}):
            labels.warn(
                f"The model knows no {listed(strange)} in {quoted(self.event)}, so those rows are not judged."
            )
        if negative := int((times < 0).sum()):
            labels.warn(f"The figures leave out {counted(negative, 'row')} with a negative time.")
        shown = {"actual time": times, "actual event": states}
        return Truth(survival_label(found == 1, times), (times >= 0) & ~np.isnan(found), shown)

    def judged(self, task: "Task", y: np.ndarray, scores: np.ndarray, subjects: Any = None) -> Evaluation:
        return task.evaluation(y, scores[None], subjects, calibration=self._baseline)

    def unseen_table(self, unseen: Any) -> Columns:
        y = np.tile(unseen.y, len(unseen.scores))
        columns = {
            "actual time": y["time"],
            "actual event": y["event"].astype(int),
            "score": unseen.scores.ravel(),
        }
        # Only the first repeat has risks that were calibrated on the other folds.
        return columns | ({"probability": unseen.risks(self.horizon)} if len(unseen.scores) == 1 else {})

    @property
    def effect_title(self) -> str:
        return "hazard ratio"

    def effect(self, change: np.ndarray) -> np.ndarray:
        return np.exp(change.clip(max=700))

    def steps(self) -> list[str]:
        hazard = float(self._baseline.hazard.at(self.horizon))
        return [f"probability of the event {self._by} = 1 - exp(-{hazard:.6g} × exp(score))"]

    def about(self, labelled: Any = None) -> str:
        return "A higher score means a sooner event, and the probability is that of the event by the horizon."

    def overview(self, scores: np.ndarray) -> str:
        low, high = (percent(end(self.risks(scores))) for end in (np.min, np.max))
        return f"the risk {self._by} is {low if low == high else f'from {low} to {high}'}"

    def verdict(self, scores: np.ndarray) -> str:
        return (
            f"has a risk of {percent(self.risks(scores)[0])} {self._by}, with a score of {scores[0, 0]:.3g}."
        )

    def formulas(self, scores: list[str], sheets: Sheets) -> list[Output]:
        horizon = sheets.setting("Horizon", self.horizon, 0, self.longest_horizon)
        table = sheets.table(
            ["From this time", "Cumulative baseline hazard"], zip(self.times, self.hazards, strict=True)
        )
        hazard = f"INDEX({table.column(1)},MATCH({horizon},{table.column(0)},1))"
        risk = f"1-EXP(-{hazard}*EXP(MIN({scores[0]},300)))"
        return [Output("probability", "share", risk), Output("score", "score", scores[0])]

    def card_table(self, scores: np.ndarray) -> list[Output]:
        return [Output(f"Risk {self._by}", "share", self.risks(scores))]
