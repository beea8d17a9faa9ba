"""What every task's rule provides. Nothing else about a saved model depends on the task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from spsvm_core.documents import Record
from spsvm_core.errors import InputError
from spsvm_core.tasks.evaluation import Evaluation
from spsvm_core.wording import value_text

if TYPE_CHECKING:
    from spsvm_core.tasks.task import Task

Columns = dict[str, np.ndarray]  # of a table, by title


@dataclass(frozen=True, eq=False)
class Training:
    """What a rule is learnt from. All scores here are on the fitted model's own scale."""

    task: Any  # the task that names this rule
    y: np.ndarray  # of the training rows
    unseen: Any  # the task's `Evaluation` of their out-of-fold scores
    class_weight: str = "none"  # or "balanced"
    goal_threshold: Any = 0.0  # what the goal takes from the scores
    score_threshold: float = 0.0  # set by hand, on the equation's scale
    in_time_order: bool = False  # whether each fold of `unseen` is a period


class Equation(NamedTuple):
    """The one score that is printed, saved and decided by is slope × the fitted model's + shift."""

    rule: "PredictionRule"
    slope: float = 1.0
    shift: Any = 0.0  # one number, or one for each score

    def scores(self, fitted: np.ndarray) -> np.ndarray:
        """From the fitted model's scores, of shape (N, scores)."""
        return self.slope * fitted + self.shift


class NewLabels(Protocol):
    """A new file's labels. A column is the model's label unless named, and is None if absent or empty."""

    def as_classes(self, classes: Sequence[str]) -> tuple[np.ndarray, np.ndarray] | None:
        """Each row's position in `classes`, which is −1 if it has none, and its name."""

    def as_numbers(self, column: str | None = None) -> np.ndarray | None:
        """NaN where there is none."""

    def as_text(self, column: str | None = None) -> np.ndarray | None:
        """None where there is none."""

    def warn(self, text: str) -> None: ...


class Truth(NamedTuple):
    """What happened to the rows of a new file."""

    y: np.ndarray  # (N,), as the task holds labels
    known: np.ndarray  # (N,): the rows that `y` is true of
    shown: Columns  # for the table of predictions


class Cells(Protocol):
    """A table of a workbook's parameters, as references for a formula."""

    def cell(self, row: int, column: int) -> str: ...

    def column(self, column: int) -> str: ...

    def interpolated(self, value: str, along: int, of: int) -> str:
        """Column `of` where column `along` has this value: straight between the rows, and flat outside."""


class Sheets(Protocol):
    """Where a rule puts the numbers that its formulas read."""

    def table(self, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Cells: ...

    def setting(self, title: str, value: float, low: float, high: float) -> str:
        """Adds a number that the user may change within limits, and gives its cell."""

    def working(self, title: str, formula: str) -> str:
        """Adds a step to each row's working, and gives its cell."""


class Output(NamedTuple):
    """A column of a workbook."""

    title: str
    look: str  # "prediction", "amount", "share" or "score"
    content: Any  # a formula, or the values of a points card's table


class PredictionRule(Record):
    """As it stands, the one score is the prediction. A task's subclass overrides what differs.

    Its fields stand at the top level of the model file. `scores` always have the shape (N, scores).
    """

    estimator_type: ClassVar[str | None] = "regressor"  # as scikit-learn's tags have it

    @classmethod
    def fit(cls, training: Training) -> Equation:
        return Equation(cls())

    @property
    def score_names(self) -> list[str]:
        """What tells the scores apart. A lone score needs no name."""
        return [""]

    @property
    def limits(self) -> tuple[float, float]:
        """The score is held between these."""
        return -np.inf, np.inf

    def titled(self, title: str, values: np.ndarray, joint: str = " ") -> Columns:
        """A column for each score, from values of shape (N, scores)."""
        titles = [f"{title}{joint}{name}" if name else title for name in self.score_names]
        return dict(zip(titles, values.T, strict=True))

    # Predicting

    @property
    def longest_horizon(self) -> float | None:
        """For a rule whose predictions are for a `horizon` in time: how far that can be moved."""
        return None

    def at_horizon(self, horizon: float) -> Self:
        raise InputError("Only a model of the time to an event has a horizon. Leave it out.")

    def predict(self, scores: np.ndarray) -> np.ndarray:
        return scores[:, 0]

    def table(self, scores: np.ndarray, remarks: Columns) -> Columns:
        """The columns of `spsvm predict`. `remarks` are any actual labels, and the warnings."""
        return {"prediction": self.predict(scores), **remarks}

    def contrast(self, scores: np.ndarray) -> tuple[np.ndarray, str, str]:
        """For one row's scores: how to sum them into what is explained, and what + and − count for."""
        return np.ones(1), "higher", "lower"

    # Judging

    def task(self, kind: "type[Task]", **common: Any) -> "Task":
        """The task of a saved model, given the fields that all tasks have."""
        return kind(**common)

    def truth(self, labels: NewLabels) -> Truth | None:
        values = labels.as_numbers()
        return None if values is None else Truth(values, ~np.isnan(values), {"actual": values})

    def judged(self, task: "Task", y: np.ndarray, scores: np.ndarray, subjects: Any = None) -> Evaluation:
        """Rows that neither the model nor this rule has seen."""
        return task.evaluation(y, scores[None], subjects)

    def unseen_table(self, unseen: Any) -> Columns:
        """The columns of out-of-fold.csv for the rows of an `Evaluation`, one repeat after another."""
        return {"actual": np.tile(unseen.y, len(unseen.scores)), "prediction": unseen.scores.ravel()}

    @property
    def effect_title(self) -> str:
        """What `effect` gives."""
        return "effect"

    def effect(self, change: np.ndarray) -> np.ndarray:
        """What a change in the score does, as a paper would state it."""
        return change

    # In words

    def steps(self) -> list[str]:
        """The last lines of the printed equation."""
        return ["prediction = score"]

    def about(self, labelled: Any = None) -> str:
        """How to read the predictions. `labelled` is the `Evaluation` of any new rows with labels."""
        return ""

    @property
    def notes(self) -> list[str]:
        """On what the predictions lack."""
        return []

    def overview(self, scores: np.ndarray) -> str:
        """To follow "Predicted 20 rows:"."""
        predicted = self.predict(scores)
        low, high = value_text(predicted.min()), value_text(predicted.max())
        return low if low == high else f"from {low} to {high}"

    def verdict(self, scores: np.ndarray) -> str:
        """To follow a sample's name, from scores of shape (1, scores)."""
        return f"is predicted {value_text(self.predict(scores)[0])}."

    # In the workbook

    def formulas(self, scores: list[str], sheets: Sheets) -> list[Output]:
        """The calculator's results, from the cells that hold one row's scores."""
        return [Output("prediction", "prediction", scores[0])]

    def card_table(self, scores: np.ndarray) -> list[Output]:
        """What the points card shows for the totals that have these scores."""
        return [Output("Prediction", "amount", self.predict(scores))]

    def decide(self, scores: np.ndarray) -> np.ndarray | None:
        """Each row's decision as a whole number, for a task that makes one."""
        return None
