"""Selecting before cross-validation finds signal in pure noise. The wrong way exists only here."""

from dataclasses import dataclass

import numpy as np

from spsvm_core.analysis.settings import Analysis
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.retraining import Retrainer
from spsvm_core.studies.lessons import drawing
from spsvm_core.studies.lessons.lesson import (
    Knob,
    Lesson,
    Mode,
    Setting,
    fitter,
    numbered,
    shifted_classes,
    simulated_table,
    standardised,
)
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Readout, View
from spsvm_core.tables import Table
from spsvm_core.wording import percent

N_ROWS, N_FOLDS, BUDGET = 100, 5, 20
WIDTH = Knob("columns", (BUDGET, 50, 100, 200, 500, 1000, 3000), start=BUDGET)
# With no pressure, the budget keeps the largest weights.
MODEL = ModelSettings(norm=2, C=1.0, C_prime=0.0, refine=False)
CHANCE = 0.5


@dataclass(frozen=True, eq=False)
class Scores:
    """Each row's score from the fold that held it out."""

    values: np.ndarray
    wrong: np.ndarray

    @property
    def error(self) -> float:
        return float(self.wrong.mean())


def sample(seed: int, width: float) -> tuple[np.ndarray, np.ndarray]:
    X, y = shifted_classes(np.random.default_rng(seed), N_ROWS, np.zeros(int(WIDTH.values[-1])))
    return X[:, : int(width)], y


def cross_validate(X: np.ndarray, y: np.ndarray) -> tuple[Scores, Scores]:
    """With the selection made before the folds are cut, and inside each. Nothing else differs."""
    peeked = fitter(standardised(X), y, MODEL).at_count(BUDGET).columns
    scores, folds = np.zeros((2, len(y))), np.arange(len(y)) // 2 % N_FOLDS
    for fold in range(N_FOLDS):
        held_out, train = folds == fold, folds != fold
        scaled = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        rows = scaled[train], y[train]
        rules = Retrainer(*rows).fit(peeked)[0], fitter(*rows, MODEL).at_count(BUDGET).predictor
        scores[:, held_out] = [rule.scores(scaled[held_out])[:, 0] for rule in rules]
    before, inside = (Scores(own, (own > 0) != y) for own in scores)
    return before, inside


def _picture(title: str, steps: list[Scores], y: np.ndarray, reach: float, help: str) -> Cell:
    heights = y + 0.8 * (np.arange(len(y)) / len(y) - 0.5)
    points = [np.column_stack([step.values, heights]) for step in steps]
    wrong = [own[step.wrong] for own, step in zip(points, steps, strict=True)]
    x_axis = {"range": [-reach, reach], "title": "← called A     called B →", "tickvals": []}
    layers = [
        Layer("vline", [0], size=2),
        *drawing.class_layers(points, y, ("Class A", "Class B"), 4),
        drawing.shapes("points", wrong, size=7.5, hollow=True, name="Wrong"),
    ]
    figure = drawing.axes(x_axis, drawing.named_ticks(("A", "B"), range=[1.5, -0.5]))
    return Cell(
        [Chart(title, figure, layers, f"Each mark is a held-out row, placed by its score. {help}")], columns=4
    )


def _takeaway(width: float, before: Scores, inside: Scores) -> str:
    claimed, honest = percent(before.error), percent(inside.error)
    if width == BUDGET:
        return (
            f"With {BUDGET} of {BUDGET} columns kept there is nothing to select: the two ways report "
            f"{claimed} and {honest}. The labels have nothing to do with the columns, so the truth is "
            f"{CHANCE:.0%}."
        )
    moral = (
        "Select inside the folds."
        if before.error < inside.error
        else "Luck hides the leak here: add columns."
    )
    return (
        f"Picking {BUDGET} of {width:,} noise columns first reports an error of {claimed}, as the held-out "
        f"rows helped to pick them. Picking inside each fold reports {honest}; the truth is {CHANCE:.0%}. "
        f"{moral}"
    )


def view(setting: Setting) -> View:
    X, y = sample(setting.seed, WIDTH.values[-1])
    before, inside = map(list, zip(*(cross_validate(X[:, : int(w)], y) for w in WIDTH.values), strict=True))
    reach = 1.08 * max(np.abs(step.values).max() for step in before + inside)
    errors = [[step.error for step in steps] for steps in (before, inside)]
    luck = np.sqrt(CHANCE * (1 - CHANCE) / N_ROWS)
    wrong_way = "The features were selected once, on all the rows, and only then cross-validated."
    right_way = (
        "The features were selected afresh in each fold, without the held-out rows, as on every other page."
    )
    curves = drawing.trail_chart(
        "Cross-validated error",
        WIDTH,
        "Noise columns",
        [
            drawing.Trail("Before", errors[0], style.REFERENCE, "6 4", "square"),
            drawing.Trail("Inside", errors[1], style.SELECTED),
        ],
        f"With only {N_ROWS} rows, even the honest figure strays from the truth by chance.",
        {**drawing.PERCENT_AXIS, "range": [-0.03, max(0.75, 1.05 * np.max(errors))]},
        [Layer("hline", y=[CHANCE], size=1.5, dash="2 4", name="Truth")],
    )
    return drawing.lesson_view(
        "The number of noise columns to select from",
        [f"Keep {BUDGET} of {width:,} noise columns" for width in WIDTH.values],
        [
            Readout(
                "before-error", "Selected before", drawing.percents(errors[0]), ["claimed error"], wrong_way
            ),
            Readout(
                "inside-error",
                "Selected inside",
                drawing.percents(errors[1]),
                [f"honest, ± {luck:.0%} by luck"],
                right_way,
            ),
        ],
        [
            _picture("✗ Select, then cross-validate", before, y, reach, wrong_way),
            _picture("✓ Select inside each fold", inside, y, reach, right_way),
            Cell([curves], columns=4),
        ],
        [*map(_takeaway, WIDTH.values, before, inside)],
    )


def carry_over(setting: Setting, width: float) -> tuple[Table, Analysis]:
    table = simulated_table("Pure noise", *sample(setting.seed, width), numbered("noise ", int(width)))
    return table, Analysis(label="label", model=MODEL, keep=BUDGET)


LESSON = Lesson(
    "How to fool yourself",
    "Can cross-validation find signal in pure noise?",
    {
        "": Mode(
            WIDTH, f"Offer more columns of pure noise, and keep the best {BUDGET}. How low can the error go?"
        )
    },
    view,
    carry_over,
    [
        r"\text{before: } \frac{1}{K} \sum_k E_k\big(\text{fit}(D_{-k},\ \text{select}(D))\big)",
        r"\text{inside: } \frac{1}{K} \sum_k E_k\big(\text{fit}(D_{-k},\ \text{select}(D_{-k}))\big)",
    ],
    {
        "D": "All the rows, cut into K folds.",
        "D_{-k}": "All the rows but those of fold k.",
        r"\text{select}": "The features that ν-SP-SVM picks from those rows.",
        r"\text{fit}": "A standard SVM, trained on those rows and features.",
        "E_k": "Its error on fold k, which is fair only if that fold had no say in the model.",
    },
    f"The data are {N_ROWS} simulated rows of standard normal noise, half in each class, in {N_FOLDS} folds.",
)
