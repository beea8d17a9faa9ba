"""From scores to the probabilities of classes, and from those to a decision."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
import scipy
from pydantic import Field, model_validator

from spsvm_core.documents import Record
from spsvm_core.errors import InputError
from spsvm_core.tasks.calibration import Calibration, by_class
from spsvm_core.tasks.evaluation import Evaluation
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
from spsvm_core.wording import percent, quoted

if TYPE_CHECKING:
    from spsvm_core.tasks.task import Task

NO_PROBABILITIES = (
    "This model file is from an earlier release and gives no probabilities. Save the model again for them."
)


class StoredCalibration(Record):
    slope: Annotated[float, Field(ge=0)]
    intercepts: list[float]  # one for each class


class ClassRule(PredictionRule):
    """The scores are log-odds, and the class whose score most exceeds its threshold is predicted."""

    classes: list[str]  # of two, the last is the positive one, and has the one score
    threshold: float | list[float]  # a list has one for each of many classes
    calibration: StoredCalibration | None  # `fit` puts it into the scores, and leaves a slope of 1 here

    estimator_type: ClassVar = "classifier"

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        n_classes = len(self.classes)
        if n_classes < 2 or len(set(self.classes)) < n_classes:
            raise ValueError("it needs two or more different classes")
        if self.calibration is not None and len(self.calibration.intercepts) != n_classes:
            raise ValueError("the calibration does not match the classes")
        if isinstance(self.threshold, list) and (n_classes == 2 or len(self.threshold) != n_classes):
            raise ValueError("the threshold does not match the classes")
        return self

    @classmethod
    def fit(cls, training: Training) -> Equation:
        """A model that selected its columns is too sure of itself, so it is recalibrated on unseen rows."""
        classes, calibration = list(training.task.classes), training.unseen.fit_calibration()
        slope, shift = calibration.slope, calibration.intercepts
        lead = np.log(_stakes(training, found_nothing=not slope))
        threshold: Any = (lead.max() - lead).tolist()
        if len(classes) == 2:
            shift, threshold = shift[1:], float(lead[0] - lead[1]) + training.score_threshold
        if training.task.goal.sensitivity is not None:
            # Where all rows have one score, only calling them all positive finds the cases.
            threshold = (slope * training.goal_threshold + shift).item() if slope else shift.item() - 1
        unchanged = StoredCalibration(slope=1.0, intercepts=[0.0] * len(classes))
        return Equation(cls(classes=classes, threshold=threshold, calibration=unchanged), slope, shift)

    @property
    def score_names(self) -> list[str]:
        return [""] if len(self.classes) == 2 else self.classes

    @property
    def _calibration(self) -> Calibration | None:
        stored = self.calibration
        return None if stored is None else Calibration(stored.slope, np.array(stored.intercepts))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Shape (N, classes)."""
        if self._calibration is None:
            raise InputError(NO_PROBABILITIES)
        return self._calibration.probabilities(scores)

    def leads(self, scores: np.ndarray) -> np.ndarray:
        """Shape (N, classes). The highest wins."""
        return by_class(scores - self.threshold)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        return self.leads(scores).argmax(axis=1)

    def predict(self, scores: np.ndarray) -> np.ndarray:
        return self._named(self.decide(scores))

    def _named(self, positions: np.ndarray) -> np.ndarray:
        return np.array(self.classes, dtype=object)[positions]

    def _probability_columns(self, probabilities: np.ndarray) -> Columns:
        return self.titled("probability", probabilities[:, -len(self.score_names) :])

    def table(self, scores: np.ndarray, remarks: Columns) -> Columns:
        columns = {"prediction": self.predict(scores), **self.titled("score", scores), **remarks}
        return columns | (self._probability_columns(self.probabilities(scores)) if self.calibration else {})

    def contrast(self, scores: np.ndarray) -> tuple[np.ndarray, str, str]:
        """Of many classes, the predicted one's lead over the next."""
        if len(self.classes) == 2:
            return np.ones(1), self.classes[1], self.classes[0]
        first, second = np.argsort(-self.leads(scores[None])[0], kind="stable")[:2]
        one_hot = np.eye(len(self.classes))
        return one_hot[first] - one_hot[second], self.classes[first], self.classes[second]

    def task(self, kind: Any, **common: Any) -> "Task":
        return kind(classes=tuple(self.classes), **common)

    def truth(self, labels: NewLabels) -> Truth | None:
        if (found := labels.as_classes(self.classes)) is None:
            return None
        positions, names = found
        return Truth(positions, positions >= 0, {"actual": names})

    def judged(self, task: "Task", y: np.ndarray, scores: np.ndarray, subjects: Any = None) -> Evaluation:
        return task.evaluation(y, scores[None], subjects, self.threshold, calibration=self._calibration)

    def unseen_table(self, unseen: Any) -> Columns:
        repeats, shape = len(unseen.scores), (-1, len(self.score_names))
        leads = by_class((unseen.scores - unseen.threshold).reshape(shape))
        columns = {
            "actual": self._named(np.tile(unseen.y, repeats)),
            "prediction": self._named(leads.argmax(axis=1)),
            **self.titled("score", unseen.scores.reshape(shape)),
        }
        if repeats == 1:  # only the first repeat has probabilities that were calibrated on the other folds
            columns |= self._probability_columns(unseen.reliability.probabilities)
        return columns

    @property
    def effect_title(self) -> str:
        return "odds ratio"

    def effect(self, change: np.ndarray) -> np.ndarray:
        return np.exp(change.clip(max=700))

    def steps(self) -> list[str]:
        if len(self.classes) == 2:
            positive, cut = quoted(self.classes[1]), scipy.special.expit(self.threshold)
            return [
                f"probability of {positive} = 1 / (1 + exp(-score))",
                f"prediction = {positive} if that is above {cut:.6g}, else {quoted(self.classes[0])}",
            ]
        return [
            "probability of a class = exp(its score) / the sum of exp(score) over the classes",
            f"prediction = the class with the highest probability{self._weighing()}",
        ]

    def _weighing(self) -> str:
        if not np.any(self.threshold):
            return ""
        stakes = zip(self.classes, np.exp(np.max(self.threshold) - np.array(self.threshold)), strict=True)
        return f" times its weight ({', '.join(f'{quoted(name)} {stake:.6g}' for name, stake in stakes)})"

    def about(self, labelled: Any = None) -> str:
        if self.calibration is None:
            return ""
        if len(self.classes) > 2:
            less = " less its threshold" if np.any(self.threshold) else ""
            return f"The prediction is the class with the highest score{less}."
        cut = self.probabilities(np.array([[self.threshold]]))[0, 1]
        return f"A row is predicted {quoted(self.classes[1])} when its probability is above {percent(cut)}."

    @property
    def notes(self) -> list[str]:
        return [NO_PROBABILITIES] if self.calibration is None else []

    def overview(self, scores: np.ndarray) -> str:
        counts = np.bincount(self.decide(scores), minlength=len(self.classes))
        return ", ".join(f"{name} {count:,}" for name, count in zip(self.classes, counts, strict=True))

    def verdict(self, scores: np.ndarray) -> str:
        weights, _, rival = self.contrast(scores[0])
        what = "score" if len(self.classes) == 2 else f"lead over {quoted(rival)}"
        is_moved = len(self.classes) == 2 and self.threshold
        threshold = f" (the threshold is {self.threshold:.3g})" if is_moved else ""
        predicted, total = quoted(self.predict(scores)[0]), scores[0] @ weights
        return f"is predicted {predicted}, with a {what} of {total:.3g}{threshold}."

    def formulas(self, scores: list[str], sheets: Sheets) -> list[Output]:
        """For a rule from `fit`, whose scores need no calibration."""
        log_odds = ["0", *scores] if len(scores) == 1 else scores
        thresholds = by_class(np.zeros(len(scores)) + self.threshold)
        table = sheets.table(["Class", "Threshold of its score"], zip(self.classes, thresholds, strict=True))
        winner = f"IF({scores[0]}>{table.cell(1, 1)},2,1)"
        if len(scores) > 1:
            leads = [f"{score}-{table.cell(k, 1)}" for k, score in enumerate(scores)]
            highest = sheets.working("Highest score less its threshold", f"MAX({','.join(leads)})")
            places = (f"IF({lead}>={highest},{k},{len(leads)})" for k, lead in enumerate(leads, 1))
            winner = f"MIN({','.join(places)})"
        outputs = [Output("prediction", "prediction", f"INDEX({table.column(0)},{winner})")]
        for name, score in zip(self.score_names, scores, strict=True):
            total = "+".join(f"EXP(MIN({other}-{score},700))" for other in log_odds)
            outputs.append(Output(f"probability {name}".strip(), "share", f"1/({total})"))
        named = zip(self.score_names, scores, strict=True)
        return outputs + [Output(f"score {name}".strip(), "score", score) for name, score in named]

    def card_table(self, scores: np.ndarray) -> list[Output]:
        return [
            Output(f"Probability of {self.classes[1]}", "share", self.probabilities(scores)[:, 1]),
            Output("Prediction", "right", self.predict(scores)),
        ]


def _stakes(training: Training, found_nothing: bool) -> np.ndarray:
    """What each class's probability is multiplied by before the highest is taken."""
    task, weights = training.task, training.class_weight
    if task.goal.miss_costs:
        return np.array(task.costs)
    # Balancing would leave a model that found nothing in a tie, which the largest class should win.
    if weights == "balanced" and not found_nothing:
        return 1 / np.bincount(training.y)
    return np.ones(len(task.classes))
