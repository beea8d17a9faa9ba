"""The task: what is kept of a fold's predictions, and the measures made of that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.selection.model import predicted_classes
from spsvm_core.validation.goal import Goal, cases_needed, cost_threshold, sensitivity_threshold
from spsvm_core.wording import counted, percent, quoted, unknown


@dataclass(frozen=True)
class Measure:
    """Lower is better."""

    key: str  # in settings and JSON
    name: str
    of: Callable[[np.ndarray], np.ndarray] = field(compare=False)  # of each tally in the last axes
    # Of the best constant prediction for these labels.
    baseline: Callable[[np.ndarray], float] = field(compare=False)
    text: Callable[[float], str] = percent
    tick: str = ".1~%"  # the same format, as Plotly takes it
    costs: tuple[float, ...] = ()
    part: str = "tally"  # which of a fit's tallies it reads

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]


def confusion_matrix(y: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts, with the true class down the side."""
    return np.bincount(y * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def class_leads(scores: np.ndarray) -> dict[int, np.ndarray]:
    """By how much each row's score for a class beats its best other. Of two classes, for the second."""
    if scores.shape[1] == 1:
        return {1: scores[:, 0]}
    second, first = np.sort(scores, axis=1)[:, -2:].T
    return {k: own - np.where(own == first, second, first) for k, own in enumerate(scores.T)}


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


def _misranked(ranking: np.ndarray) -> np.ndarray:
    return np.divide(
        ranking[..., 0], ranking[..., 1], out=np.full(ranking.shape[:-1], 0.5), where=ranking[..., 1] > 0
    )


def _constant(value: float, _: np.ndarray) -> float:
    return value


def decimals(value: float) -> str:
    return f"{value:,.3f}"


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
    "auc", "1 − AUC", _misranked, partial(_constant, 0.5), decimals, ".3~f", part="ranking"
)


@dataclass(frozen=True)
class Classification:
    """Labels are positions in `classes`."""

    classes: Sequence[str]
    goal: Goal = Goal()  # noqa: RUF009
    label: str = "label"

    name: ClassVar = "classification"
    constant: ClassVar = "Always the largest class"  # the baseline, for a chart
    measures: ClassVar = {measure.key: measure for measure in (ERROR, BALANCED, AUC_SHORTFALL)}
    plain: ClassVar = ERROR  # what "the error" means, whichever measure judges
    precision: ClassVar = np.float32  # in which the folds' scores are kept

    @property
    def costs(self) -> tuple[float, ...]:
        return tuple(dict(self.goal.miss_costs).get(name, 1.0) for name in self.classes)

    @property
    def guess(self) -> str:
        """The baseline, in words."""
        if self.goal.sensitivity is not None:
            return f"calling every row {quoted(self.classes[1])}"
        return "making the same decision for every row" if self.goal else "always guessing the largest class"

    def measure(self, key: str) -> Measure:
        """A goal brings its own."""
        if key not in self.measures:
            raise InputError(
                f"{key.upper()} is for a numeric label. Judge classes by error, balanced or auc."
            )
        if self.goal.miss_costs:
            return cost_measure(self.costs)
        return FALSE_ALARMS if self.goal else self.measures[key]

    def check_goal(self, y: np.ndarray) -> None:
        """`y` holds the training labels."""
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
        """What to take from the scores to serve the goal, learnt from these training rows."""
        if self.goal.sensitivity is not None:
            return sensitivity_threshold(y, scores, self.goal.sensitivity)
        return cost_threshold(y, scores, self.costs)

    def tally(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """All that the measures need of some rows. The tallies of two sets of rows add up."""
        return confusion_matrix(y, predicted_classes(scores), len(self.classes))

    def ranking(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """A tally of the pairs of a class's row and another: those in the wrong order, and all.

        Each class's pairs weigh as much in all as the rows do.
        """
        tally = np.zeros(2)
        for k, lead in class_leads(scores).items():
            others, own = np.sort(lead[y != k]), lead[y == k]
            if len(own) and len(others):
                below = (others.searchsorted(own) + others.searchsorted(own, "right")).sum() / 2
                tally += len(y) * np.array([1 - below / (len(own) * len(others)), 1])
        return tally

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Row by row: whether it is wrong."""
        return predicted_classes(scores) != y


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


@dataclass(frozen=True)
class Regression:
    """Labels are numbers, and the one score is the prediction."""

    label: str
    goal: Goal = Goal()  # noqa: RUF009

    name: ClassVar = "regression"
    constant: ClassVar = "Always the mean"
    classes: ClassVar[Sequence[str]] = ()
    measures: ClassVar = {measure.key: measure for measure in (RMSE, MAE)}
    plain: ClassVar = RMSE
    precision: ClassVar = np.float64  # a label may be large and vary little
    guess: ClassVar = "always predicting the mean"

    def measure(self, key: str) -> Measure:
        if key not in ("error", *self.measures):
            raise InputError(f"The measure {key!r} has no meaning for a numeric label. Use rmse or mae.")
        return self.measures.get(key, RMSE)

    def check_goal(self, y: np.ndarray) -> None:
        if self.goal:
            raise InputError(
                "A numeric label has no sensitivity, and no costs of mistakes. Leave the goal out, or cut "
                "the label at a threshold."
            )

    def tally(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """How many rows there are, and the sums of their squared and their absolute misses."""
        misses = np.abs(scores[:, 0] - y)
        return np.array([len(y), misses @ misses, misses.sum()])

    def ranking(self, y: np.ndarray, scores: np.ndarray) -> None:
        return None

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (scores[:, 0] - y) ** 2


Task = Classification | Regression
