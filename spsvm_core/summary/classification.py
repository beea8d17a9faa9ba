"""The words and charts of a label with classes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spsvm_core.summary.blocks import Block, Heading, Plots, Section, Table, Text, texts
from spsvm_core.summary.charts import classes as class_charts
from spsvm_core.summary.charts.live import Chart, Panel, Row
from spsvm_core.summary.estimates import signed
from spsvm_core.summary.task import MOST_WORST_ROWS, FigureKind, TaskSummary
from spsvm_core.tasks.calibration import Reliability
from spsvm_core.tasks.classification import BALANCED, ClassEvaluation, Classification, predicted_classes
from spsvm_core.tasks.evaluation import Estimate, Measure, decimals
from spsvm_core.wording import counted, percent, quoted

if TYPE_CHECKING:
    from spsvm_core.analysis.assessment import Assessment
    from spsvm_core.analysis.exploration import Exploration
    from spsvm_core.analysis.result import Result
    from spsvm_core.analysis.setup import Setup
    from spsvm_core.summary.features import Feature

LONGEST_CLASS = 14  # of a name that a sentence has room for
MOST_CLASSES = 12
UNEVEN_FROM = 1.5  # the largest class over the smallest
_SLOPE_IS_RIGHT = (0.8, 1.25)


class ClassificationSummary(TaskSummary):
    task: Classification

    def __init__(self, task: Classification) -> None:
        super().__init__(task)
        self.classes, self.is_pair = task.classes, len(task.classes) == 2
        self.model_name = "logistic regression" if self.is_pair else "multinomial logistic regression"

    @property
    def purpose(self) -> str:
        if not self.is_pair:
            return f"tell the {len(self.classes)} classes apart"
        if max(map(len, self.classes)) > LONGEST_CLASS:
            return "tell the two classes apart"
        are_words = all(name.isalpha() and len(name) > 3 for name in self.classes)
        first, second = (name if are_words else f"“{name}”" for name in self.classes)
        return f"tell {second} from {first}"

    @property
    def fact(self) -> str:
        return " or ".join(self.classes) if self.is_pair else f"{len(self.classes):,} classes"

    def describe_label(self, y: np.ndarray) -> str:
        positive = f"; positive class {quoted(self.classes[1])}" if self.is_pair else ""
        return super().describe_label(y) + positive

    def data(self, result: Result) -> dict[str, Any]:
        counts = np.bincount(result.dataset.y, minlength=len(self.classes)).tolist()
        assessment = result.assessment
        return {
            "classes": dict(zip(self.classes, counts, strict=True)),
            "positive": self.classes[1] if self.is_pair else None,
            "cv_error": result.cv_error,
        } | ({"cv_cost": assessment.on_the_curve} if assessment.measure.costs else {})

    def direction(self, values: str, towards: int) -> str:
        return f"{values} → {self.classes[towards]}"

    @property
    def score_names(self) -> Sequence[str]:
        return self.classes[1:] if self.is_pair else self.classes

    @property
    def effect_title(self) -> str:
        return f"Effect towards {self.classes[1] if self.is_pair else 'each class'}"

    def figure_kinds(self, prevalence: float | None = None) -> Mapping[str, FigureKind]:
        negative, positive = quoted(self.classes[0], 30), quoted(self.classes[-1], 30)
        at = "" if prevalence is None else f" at {100 * prevalence:g}%"
        mix = f"at a prevalence of {100 * prevalence:g}%" if prevalence else "at these rows' mix of classes"
        shares = {
            "error": ("Error", "The share of unseen rows that the model gets wrong."),
            "balanced_error": ("Balanced error", "The error within each class, averaged over the classes."),
            "sensitivity": (f"Sensitivity for {positive}", f"The share of {positive} rows that are found."),
            "specificity": ("Specificity", f"The share of {negative} rows that raise no false alarm."),
            "precision": (f"Precision (PPV){at}", f"The share of rows called {positive} that are so, {mix}."),
            "npv": (f"NPV{at}", f"The share of rows called {negative} that are so, {mix}."),
        }
        return {name: FigureKind(*words, percent) for name, words in shares.items()} | {
            "cost": FigureKind("Cost per row", "What the mistakes cost, on average over the unseen rows."),
            "auc": FigureKind("AUC", "How often a row of the class outscores another. Guessing gives 0.5."),
            "brier": FigureKind("Brier score", "The mean squared miss of the probabilities: 0 is perfect."),
        }

    def performance(
        self,
        evaluation: Any,
        measure: Measure | None = None,
        prevalence: float | None = None,
        charts: bool = True,
    ) -> list[Section]:
        sections = super().performance(evaluation, measure, prevalence, charts)
        if (reliability := evaluation.reliability) is None:
            return sections
        blocks: list[Block] = [Text(calibration_sentence(reliability))]
        if charts:
            figures = class_charts.probability_figures(
                reliability, self.classes, measure.costs if measure else ()
            )
            caption = "Each probability comes from a model and a calibration that did not see its row."
            if self.is_pair:
                caption += (
                    " Net benefit is the cases found for each row, less the false alarms weighed by the "
                    "probability from which you would act. The model is worth using where its line is on top."
                )
            blocks += [Plots(figures), Text(caption, "caption")]
        return [*sections, Section("probabilities", "Can the probabilities be trusted?", blocks)]

    def diagnostics(self, evaluation: Any, charts: bool) -> list[Block]:
        blocks: list[Block] = [] if self.is_pair else [self._class_table(evaluation)]
        if charts and evaluation.ranked_classes:
            blocks.append(Plots(class_charts.ranking_figures(evaluation, self.classes)))
        return blocks

    def _class_table(self, evaluation: ClassEvaluation) -> Table:
        def cell(estimate: Estimate | None, text: Any = percent) -> str:
            return "" if estimate is None else "{} ({} to {})".format(*map(text, estimate))

        places, ranked = range(len(self.classes)), evaluation.ranked_classes
        columns = {
            "Class": self.classes,
            "Sensitivity (95% interval)": [cell(evaluation.recall(k)) for k in places],
            "Specificity": [cell(evaluation.specificity(k)) for k in places],
            "Precision": [cell(evaluation.precision(k)) for k in places],
            "AUC": [cell(evaluation.class_auc(k), decimals) if k in ranked else "" for k in places],
        }
        return Table.of(columns, numeric=range(1, 5))

    def _goal_clause(self) -> str:
        """To follow "the threshold is set"."""
        goal = self.task.goal
        if goal.sensitivity is not None:
            return f"to find {100 * goal.sensitivity:g}% of the {quoted(self.classes[1])} rows"
        costs = ", ".join(f"{quoted(name)} costs {cost:g}" for name, cost in goal.miss_costs)
        rest = " and any other mistake 1" if len(goal.miss_costs) < len(self.classes) else ""
        return f"for the lowest cost, where missing {costs}{rest}"

    def remarks(self, result: Result) -> list[str]:
        return [f"The threshold is set {self._goal_clause()}."] if self.task.goal else []

    def cautions(self, assessment: Assessment) -> list[str]:
        reported: Any = assessment.reported
        found, wanted = [], self.task.goal.sensitivity
        by_row, guess = reported.error().value, self.task.plain.baseline(reported.y)
        if assessment.measure == BALANCED and by_row >= guess:
            found.append(
                f"To find the rarer rows it raises more false alarms: it gets {percent(by_row)} of all rows "
                f"wrong, where always guessing the largest class gets {percent(guess)} wrong."
            )
        if wanted is not None and (recall := reported.recall(1)) is not None and recall.high < wanted:
            found.append(
                f"Only {percent(recall.value)} of the unseen {quoted(self.classes[1])} rows were found, "
                f"clearly short of the {100 * wanted:g}% that you asked for. Ask for more, or add such rows."
            )
        return found

    def remedies(self, setup: Setup) -> list[str]:
        counts = np.bincount(setup.y[setup.train])
        if (
            setup.model.class_weight == "balanced"
            or self.task.goal
            or counts.max() <= UNEVEN_FROM * counts.min()
        ):
            return []
        return ["balanced class weights"]

    def method_sentences(self, result: Result) -> list[str]:
        sentences = ["Probabilities were calibrated on the out-of-fold scores."]
        if self.task.goal:
            sentences.append(f"The threshold was set {self._goal_clause()}, on each fold's training rows.")
        elif result.analysis.choice.score_threshold and len(self.classes) == 2:
            sentences.append(result.rule.about())
        return sentences

    def rows_chart(self, exploration: Exploration, ids: np.ndarray) -> Chart:
        return class_charts.lanes_chart(exploration, ids)

    def mistakes_panel(self, exploration: Exploration) -> Panel:
        setup, classes = exploration.setup, self.classes[:MOST_CLASSES]
        rows = []
        for by_fold in exploration.curve.tallies:
            matrix = by_fold.sum(axis=0)[:MOST_CLASSES, :MOST_CLASSES] / setup.repeats
            rows.append([Row([name, *map("{:,.0f}".format, matrix[k])]) for k, name in enumerate(classes)])
        footer = f"Cross-validated, over {counted(len(setup.tested), 'row')}. The diagonal is right."
        if len(classes) < len(self.classes):
            footer += f" The first {len(classes)} of {len(self.classes)} classes."
        return Panel(
            "Confusion matrix",
            ["True ↓ Predicted →", *classes],
            rows + [[]] * (len(exploration.points) - len(rows)),
            [footer],
            columns=4 if len(classes) < 4 else 9,
            numeric=range(1, len(classes) + 1),
            diagonal=True,
        )

    def own_link(self, feature: Feature, y: np.ndarray) -> str:
        """The best AUC for any class against the rest, whichever way up. Levels rank by their share of it."""
        from sklearn.metrics import roc_auc_score

        known = pd.notna(feature.values)
        values, y, areas = feature.values[known], y[known], {}
        present = np.unique(y)
        for k in present[1:] if len(present) <= 2 else present:
            ranking = pd.Series(y == k).groupby(values).transform("mean") if feature.is_category else values
            area = roc_auc_score(y == k, ranking)
            areas[k] = max(area, 1 - area)
        if not areas:
            return ""
        best = max(areas, key=areas.__getitem__)
        return f"alone, AUC {areas[best]:.2f}" + ("" if self.is_pair else f" for {self.classes[best]}")

    def worst_rows(self, y: np.ndarray, scores: np.ndarray, ids: np.ndarray) -> list[Block]:
        leads, predicted = class_charts.own_leads(y, scores), predicted_classes(scores)
        wrong, title = np.flatnonzero(predicted != y), Heading("The surest mistakes")
        if not len(wrong):
            return [title, *texts("No row was misjudged by a model that had not seen it.", tone="caption")]
        rows = wrong[np.argsort(leads[wrong], kind="stable")[:MOST_WORST_ROWS]]
        sureness = np.searchsorted(np.sort(np.abs(leads)), np.abs(leads[rows])) / len(leads)
        columns = {
            "Sample": ids[rows].tolist(),
            "Labelled": [self.classes[k] for k in y[rows]],
            "Predicted": [self.classes[k] for k in predicted[rows]],
            "Surer than": [f"{min(share, 0.99):.0%} of rows" for share in sureness],
        }
        about = (
            f"Models that had not seen them misjudged {len(wrong):,} of {counted(len(y), 'row')}, and these "
            "with the most confidence. Every model has such rows: they are no reason to change a label."
        )
        return [title, Text(about, "caption"), Table.of(columns, numeric=[3])]


def calibration_sentence(reliability: Reliability) -> str:
    slope, brier, plain = reliability.slope, reliability.brier, reliability.brier_of_prevalence
    text = (
        f"The probabilities' Brier score is {brier.value:.3f} (95% interval {brier.low:.3f} to "
        f"{brier.high:.3f}; 0 is perfect), against {plain:.3f} for giving every row the prevalence."
    )
    if brier.value >= plain:
        text += " So they tell nothing about a row."
    if (k := reliability.misjudged_class) is not None:
        expected, observed = reliability.probabilities[:, k].mean(), np.mean(reliability.y == k)
        text += f" They are off as a whole: they expect {expected:.0%} of a class that has {observed:.0%}."
    if slope is None:
        return f"{text} These rows give no calibration slope."
    ends = signed(f"{slope.low:.2f} to {slope.high:.2f}")
    text += f" The calibration slope is {signed(f'{slope.value:.2f}')} ({ends}), where 1 is right"
    low, high = _SLOPE_IS_RIGHT
    if low <= slope.value <= high or slope.low <= 1 <= slope.high:
        return f"{text}."
    return f"{text}: the probabilities are too {'extreme' if slope.value < 1 else 'cautious'}."
