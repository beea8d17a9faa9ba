"""What differs between tasks in a summary. A task names its subclass in `Task.summary`.

Every method has a default that suits one score for each row, so a new task overrides only what it can say
better. Predicting with a saved model uses this too, and must not load the analysis for it.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spsvm_core.summary.blocks import Block, Section, Statistic, Statistics
from spsvm_core.summary.charts.live import Chart, Panel, Row
from spsvm_core.tasks import Task
from spsvm_core.tasks.evaluation import Evaluation, Measure, decimals
from spsvm_core.wording import capitalised, counted, quoted

if TYPE_CHECKING:
    from spsvm_core.analysis.assessment import Assessment
    from spsvm_core.analysis.exploration import Exploration
    from spsvm_core.analysis.result import Result
    from spsvm_core.analysis.setup import Setup
    from spsvm_core.summary.features import Feature

MOST_DOTS = 600
MOST_WORST_ROWS = 10


class FigureKind(NamedTuple):
    title: str
    meaning: str = ""
    text: Callable[[float], str] = decimals


def summary_of(task: Task) -> TaskSummary:
    """The words and charts of a task."""
    return pkgutil.resolve_name(task.summary)(task)


class TaskSummary:
    """`y` holds labels as the task does, and `scores` has the shape (rows, scores)."""

    model_name = "regression"  # of a refined model, as in "a ridge regression"
    score_name = "the score"
    ratio_title = ""  # a few letters for the rule's effect, if the list is to give it
    about_ratios = ""

    def __init__(self, task: Task) -> None:
        self.task = task

    # The label

    @property
    def label_name(self) -> str:
        return "the label" if self.task.label == "label" else quoted(self.task.label, 24)

    @property
    def purpose(self) -> str:
        """To follow "enough to"."""
        return f"predict {self.label_name}"

    @property
    def fact(self) -> str:
        """For the line beside the table's name."""
        return f"predicting {self.label_name}"

    def describe_label(self, y: np.ndarray) -> str:
        """What these rows' labels are like, to go in brackets."""
        codes, names = self.task.strata(y)
        return ", ".join(f"{np.count_nonzero(codes == k):,} {quoted(name)}" for k, name in enumerate(names))

    def data(self, result: Result) -> dict[str, Any]:
        """The task's own keys in `--json`."""
        figures = result.assessment.cross_validated.figures()
        return {"task": self.task.name} | {f"cv_{name}": found.value for name, found in figures.items()}

    # The list

    def direction(self, values: str, towards: int) -> str:
        """What `values` ("higher", "yes", a level) do. `towards` is a class, or 1 for up and 0 for down."""
        return f"{values} → {'raises' if towards else 'lowers'} it"

    @property
    def effect_title(self) -> str:
        return "Effect"

    @property
    def score_names(self) -> Sequence[str]:
        """What each score counts towards."""
        return [self.score_name]

    # How well it does

    def figure_kinds(self, prevalence: float | None = None) -> Mapping[str, FigureKind]:
        """By their names in `Evaluation.figures`."""
        return {
            key: FigureKind(measure.title, text=measure.text) for key, measure in self.task.measures.items()
        }

    def statistics(
        self, evaluation: Evaluation, measure: Measure | None = None, prevalence: float | None = None
    ) -> Statistics:
        kinds, items = self.figure_kinds(prevalence), []
        for name, (value, low, high) in evaluation.figures(prevalence, measure).items():
            title, meaning, text = kinds.get(name, FigureKind(capitalised(name)))
            items.append(Statistic(name, title, text(value), f"{text(low)} to {text(high)}", meaning))
        return Statistics(items)

    def performance(
        self,
        evaluation: Evaluation,
        measure: Measure | None = None,
        prevalence: float | None = None,
        charts: bool = True,
    ) -> list[Section]:
        """Of any scored rows, be they out of fold or from a new file. The first section has the figures."""
        blocks = [self.statistics(evaluation, measure, prevalence), *self.diagnostics(evaluation, charts)]
        return [Section("performance", "How well it does", blocks)]

    def diagnostics(self, evaluation: Evaluation, charts: bool) -> list[Block]:
        """What follows the figures. Without `charts`, any `Plots` may be left out."""
        return []

    def remarks(self, result: Result) -> list[str]:
        """To go under the figure to report."""
        return []

    def cautions(self, assessment: Assessment) -> list[str]:
        """What a reader of that figure must be told."""
        return []

    def remedies(self, setup: Setup) -> list[str]:
        """What else to try when a model does no better than guessing."""
        return []

    def method_sentences(self, result: Result) -> list[str]:
        """For the methods paragraph: how scores became predictions."""
        return []

    # The live view

    def rows_chart(self, exploration: Exploration, ids: np.ndarray) -> Chart | None:
        """The out-of-fold scores at each step. `ids` name all the dataset's rows."""
        return None

    def mistakes_panel(self, exploration: Exploration) -> Panel:
        """Under the Method view's charts."""
        setup, curve, measures = exploration.setup, exploration.curve, self.task.measures.values()
        errors = [(measure, curve.error(measure), setup.baseline(measure)) for measure in measures]
        rows = [
            [
                Row([measure.title, measure.text(own[i]), measure.text(guess)])
                for measure, own, guess in errors
            ]
            for i in range(len(curve))
        ]
        return Panel(
            "How far the predictions miss",
            ["Measure", "This model", self.task.constant],
            rows + [[]] * (len(exploration.points) - len(rows)),
            [f"Cross-validated, over {counted(len(setup.tested), 'row')}."],
            numeric=(1, 2),
        )

    # The features

    def heights(self, y: np.ndarray) -> np.ndarray | None:
        """Numbers to plot each feature against. With None, its values lie in a lane for each stratum."""
        return None

    def own_link(self, feature: Feature, y: np.ndarray) -> str:
        """How well a feature does alone, in a few letters."""
        return ""

    def worst_rows(self, y: np.ndarray, scores: np.ndarray, ids: np.ndarray) -> list[Block]:
        """The rows whose out-of-fold `scores` were most wrong."""
        return []


def dots_note(shown: int, total: int) -> str:
    return "One dot for every row" if shown == total else f"A sample of {shown:,} of {total:,} rows"
