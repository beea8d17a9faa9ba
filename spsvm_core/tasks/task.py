"""What every task provides. All that differs between kinds of label is asked of this object."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.tasks.evaluation import Evaluation, Measure
from spsvm_core.tasks.goal import Goal
from spsvm_core.tasks.losses import Loss
from spsvm_core.tasks.predictions.rule import PredictionRule
from spsvm_core.tasks.targets import TUBE, Targets

if TYPE_CHECKING:
    from spsvm_core.tables.label import LabelColumn

ClassWeight = Literal["auto", "balanced", "none"]


class Strata(NamedTuple):
    """A few kinds of row, by which rows are compared, counted and coloured."""

    codes: np.ndarray  # (N,): positions in `names`
    names: tuple[str, ...]


class Parts(NamedTuple):
    """What a feature could give away of the label: a class for each row, a number, or both."""

    classes: np.ndarray | None = None
    numbers: np.ndarray | None = None


class Scale(NamedTuple):
    """A model of the standardised label predicts in the label's units as mean + deviation × score."""

    mean: float
    deviation: float
    limits: tuple[float, float] = (-np.inf, np.inf)  # which the label, and so a prediction, cannot pass


@dataclass(frozen=True, kw_only=True)
class Task(ABC):
    """A kind of label. `y` is always a one-dimensional array, which others only index and pass back.

    `scores` have the shape (N, n_scores).
    """

    label: str = "label"  # what `y` is called
    goal: Goal = Goal()  # noqa: RUF009

    name: ClassVar[str]  # in settings, JSON and the model file
    kind_of_label: ClassVar[str]  # as in "McNemar's test has no meaning for a numeric label"
    summary: ClassVar[str]  # the dotted name of the class that puts its results into words
    evaluation: ClassVar[type[Evaluation]]
    rule: ClassVar[type[PredictionRule]] = PredictionRule  # from scores to predictions, in a saved model
    measures: ClassVar[Mapping[str, Measure]]
    plain: ClassVar[Measure]  # what "the error" means, whichever measure judges
    constant: ClassVar[str]  # the baseline, for a chart
    precision: ClassVar[type] = np.float64  # in which the folds' scores are kept
    has_wrong_rows: ClassVar[bool] = False  # whether `losses` are 0 or 1, as McNemar's test needs
    has_margin: ClassVar[bool] = False  # whether the radius can be set against a gap between the rows
    own_settings: ClassVar[tuple[str, ...]] = ()  # those of an analysis that mean nothing to other tasks

    # The label and its folds

    @classmethod
    def suits(cls, label: "LabelColumn") -> bool:
        """Whether this task is the one for a label when the user names none."""
        return False

    @classmethod
    @abstractmethod
    def read(cls, label: "LabelColumn") -> tuple[Self, np.ndarray, np.ndarray]:
        """The task, `y` for every row of the table, and a mask of the rows that have a label."""

    @abstractmethod
    def check(self, y: np.ndarray, is_training: np.ndarray) -> list[str]:
        """Warnings about the labels. Raises InputError if nothing can be learnt from the training ones."""

    @abstractmethod
    def parts(self, y: np.ndarray) -> Parts: ...

    @abstractmethod
    def strata(self, y: np.ndarray) -> Strata: ...

    def fold_strata(self, y: np.ndarray) -> Strata:
        """What the folds are balanced by. Every training part holds every named stratum.

        Without names, the codes may be any numbers, in whose order the rows are dealt to the folds.
        """
        return self.strata(y)

    def check_folds(self, y: np.ndarray, splits: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        """Raises InputError if these folds, each its training and test positions in `y`, are of no use."""
        return

    def sample(self, y: np.ndarray, most: int) -> np.ndarray:
        """The rising positions of at most so many rows, always the same."""
        return np.sort(np.random.default_rng(0).permutation(len(y))[:most])

    # Fitting

    def n_scores(self, y: np.ndarray) -> int:
        return 1

    def class_weight(self, y: np.ndarray, asked: ClassWeight) -> ClassWeight:
        """How the rows are weighted, "balanced" or "none", where "auto" may have been asked for."""
        if asked == "balanced":
            raise InputError(f"Every row counts the same for {self.kind_of_label}. Leave class_weight out.")
        return "none"

    def scale(self, y: np.ndarray) -> Scale | None:
        """For scores in the label's units: what it is standardised by, so that one cost suits any unit."""
        return None

    @abstractmethod
    def targets(self, y: np.ndarray, tube: float = TUBE) -> Targets:
        """What the SVMs' hinge loss asks of each row's scores."""

    @abstractmethod
    def loss(self, y: np.ndarray, weights: np.ndarray) -> Loss:
        """The smooth loss that a refined model minimises. `weights` has one number for each row."""

    def constant_scores(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Shape (n_scores,): the scores with the lowest `loss`, if all rows get the same."""
        return np.zeros(1)

    def share_of_fit(self, rises: np.ndarray, loss: float, of_constant: float) -> np.ndarray:
        """Some rises in a model's `loss`, as shares of what it gains over a constant."""
        return rises / max(of_constant - loss, rises.max(), 1e-12)

    @abstractmethod
    def column_tests(self, X: Any, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each column of X (N, d) alone: a statistic that grows with its link to `y`, and a p-value."""

    # Judging

    @property
    @abstractmethod
    def guess(self) -> str:
        """The baseline, in words."""

    def measure(self, key: str) -> Measure:
        """The measure that a setting names. "error" is the plain one."""
        if key not in ("error", *self.measures):
            raise InputError(
                f"The measure {key!r} has no meaning for {self.kind_of_label}. "
                f"Use {' or '.join(self.measures)}."
            )
        return self.measures.get(key, self.plain)

    def can_judge(self, y: np.ndarray) -> bool:
        """Whether rows with these labels give a figure that means something."""
        return len(np.unique(y)) >= max(len(self.classes), 2)

    def as_chosen(self, choice: Any, y: np.ndarray) -> Self:
        """With those of an analysis's `Choice` that only its predictions depend on. `y` trains the model."""
        if choice.horizon is not None:
            raise InputError(
                f"There is no horizon for {self.kind_of_label}. Leave it out, or name the event."
            )
        return self

    def with_goal(self, goal: Goal) -> Self:
        return replace(self, goal=goal)

    def check_goal(self, y: np.ndarray) -> None:
        """Raises InputError if these training labels cannot serve the goal."""
        if self.goal:
            raise InputError(
                f"{self.kind_of_label.capitalize()} has no sensitivity, and no costs of mistakes. Leave the "
                "goal out, or cut the label at a threshold."
            )

    def threshold(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """What to take from the scores to serve the goal, learnt from these training rows."""
        return np.zeros(1)

    @abstractmethod
    def tally(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """All that the measures need of one fold's test rows. The tallies of the folds add up."""

    def ranking(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray | None:
        """A second tally, for a task with a measure that takes no notice of the threshold."""
        return None

    @abstractmethod
    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Shape (N,): each row's part in the plain measure, for paired tests."""

    @property
    def classes(self) -> Sequence[str]:
        """The names of the classes that it predicts."""
        return ()


def quietly(test: Callable[..., Any], X: Any, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One of scikit-learn's F-tests, without its warnings about constant columns."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return test(X, y)
