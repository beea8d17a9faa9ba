"""Waveform: a budget for each class against one budget for all."""

from dataclasses import dataclass, replace

import numpy as np

from spsvm_core.analysis.settings import Analysis
from spsvm_core.examples.generators import waveform
from spsvm_core.selection.model import ModelSettings
from spsvm_core.studies.lessons import drawing
from spsvm_core.studies.lessons.lesson import (
    BUDGET_TERMS,
    SVM_TERMS,
    Knob,
    Lesson,
    Mode,
    Setting,
    budget_formula,
    fitter,
    mistakes,
    numbered,
    simulated_table,
    standardised,
)
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Readout, View
from spsvm_core.tables import Table
from spsvm_core.wording import counted, percent

N_TRAIN, N_UNSEEN, N_COLUMNS = 200, 2000, 40
CLASSES = ("wave A", "wave B", "wave C")
BUDGET = Knob("keep", tuple(range(1, 13)), start=1)
MODEL = ModelSettings(norm=2, C=10.0, C_prime=10.0, refine=False)
_WAVE_HEIGHT = 0.75  # of a lane


@dataclass(frozen=True, eq=False)
class ClassesFit:
    chosen: np.ndarray  # by class and column
    error: float

    @property
    def columns(self) -> np.ndarray:
        return np.flatnonzero(self.chosen.any(axis=0))


def sample(seed: int) -> tuple[np.ndarray, np.ndarray]:
    data = waveform(N_TRAIN + N_UNSEEN, seed)
    return data.X.to_numpy(), np.searchsorted(CLASSES, data.y)


def solve(seed: int) -> tuple[list[ClassesFit], list[ClassesFit]]:
    """By class and all at once, at the same values of ν."""
    raw, y = sample(seed)
    X = standardised(raw, N_TRAIN)

    def path(model: ModelSettings) -> list[ClassesFit]:
        own = fitter(X[:N_TRAIN], y[:N_TRAIN], model)
        return [
            ClassesFit(
                np.broadcast_to(fit.selection.chosen.reshape(-1, N_COLUMNS), (len(CLASSES), N_COLUMNS)),
                float(mistakes(fit.predictor, X[N_TRAIN:], y[N_TRAIN:]).mean()),
            )
            for fit in (own.at_count(budget * own.n_layers) for budget in BUDGET.values)
        ]

    return path(replace(MODEL, multiclass="per_class")), path(MODEL)


def _picture(title: str, fits: list[ClassesFit], waves: np.ndarray) -> Cell:
    """One lane for each class, with its mean wave and a mark on each column that it selects."""
    places, lanes = np.arange(1, N_COLUMNS + 1), np.arange(len(CLASSES))
    heights = lanes[::-1, None] + 0.15 + _WAVE_HEIGHT * waves / waves.max()
    measured = [places[fit.columns] for fit in fits]
    tops = [np.full(len(own), len(lanes) + 0.1) for own in measured]
    marks = [np.broadcast_to(places, heights.shape)[fit.chosen] for fit in fits]
    layers = [
        Layer(
            "bars",
            measured,
            tops,
            style.translucent(style.SELECTED, 0.22),
            0.86,
            upright=True,
            name="Column to measure",
        ),
        *(Layer("line", [places], [wave], style.GREY, 1.5) for wave in heights),
        Layer(
            "points",
            marks,
            [heights[fit.chosen] for fit in fits],
            style.SELECTED,
            5,
            name="Selected for this class",
        ),
    ]
    y_axis = drawing.named_ticks(CLASSES[::-1], range=[0, len(lanes) + 0.1], tickvals=lanes + 0.3)
    figure = drawing.axes({"range": [0.3, N_COLUMNS + 0.7], "showgrid": False}, y_axis)
    help = (
        f"Each line is a class's mean over the {N_COLUMNS} columns. Where all three are flat there is only "
        "noise."
    )
    return Cell([Chart(title, figure, layers, help)], columns=8)


def _takeaway(by_class: ClassesFit, joint: ClassesFit, joint_path: list[ClassesFit]) -> str:
    many, few = len(by_class.columns), len(joint.columns)
    first, second, third = by_class.chosen.sum(axis=1)
    text = (
        f"By class, the waves take {first}, {second} and {third} weights: {counted(many, 'column')} to "
        f"measure, for an error of {percent(by_class.error)}. All at once, the same ν needs {few}, for "
        f"{percent(joint.error)}."
    )
    equal = next((fit for fit in joint_path if len(fit.columns) == many > few), None)
    if equal is None:
        return f"{text} Only then is the budget a number of columns."
    return f"{text} Given {many} columns too, it errs on {percent(equal.error)}."


def view(setting: Setting) -> View:
    by_class, joint = solve(setting.seed)
    X, y = (part[:N_TRAIN] for part in sample(setting.seed))
    waves = np.array([X[y == k].mean(axis=0) for k in range(len(CLASSES))])
    ways = (
        ("By class", by_class, style.REFERENCE, "6 4", "square"),
        ("All at once", joint, style.SELECTED, None, "circle"),
    )
    needed = "The columns that at least one class selects: those you would have to measure."
    measured = f"The share of {N_UNSEEN:,} unseen rows that a model retrained on those columns gets wrong."
    counts = [drawing.Trail(name, [len(fit.columns) for fit in fits], *look) for name, fits, *look in ways]
    errors = [drawing.Trail(name, [fit.error for fit in fits], *look) for name, fits, *look in ways]
    charts = (
        drawing.trail_chart("Columns to measure", BUDGET, "", counts, needed),
        drawing.trail_chart("Error on unseen rows", BUDGET, "", errors, measured, drawing.PERCENT_AXIS),
    )
    return drawing.lesson_view(
        "Budget ν: the weights that the classes share",
        [f"ν = {k / N_COLUMNS:.3f}: {len(CLASSES) * k} weights among the classes" for k in BUDGET.values],
        [
            Readout(
                name.lower().replace(" ", "-"),
                name,
                [counted(len(fit.columns), "column") for fit in fits],
                [f"error {percent(fit.error)}" for fit in fits],
                f"{needed} {measured}",
            )
            for name, fits, *_ in ways
        ],
        [
            cell
            for (name, fits, *_), chart in zip(ways, charts, strict=True)
            for cell in (_picture(name, fits, waves), Cell([chart], columns=4))
        ],
        [_takeaway(*fits, joint) for fits in zip(by_class, joint, strict=True)],
    )


def carry_over(setting: Setting, budget: float) -> tuple[Table, Analysis]:
    X, y = sample(setting.seed)
    table = simulated_table("Waveform", X[:N_TRAIN], y[:N_TRAIN], numbered("x", N_COLUMNS), CLASSES)
    return table, Analysis(label="label", model=MODEL, keep=int(budget))


LESSON = Lesson(
    "Many classes",
    "Should each class choose its own columns?",
    {"": Mode(BUDGET, "Let three classes share 15 weights. How many columns will you have to measure?")},
    view,
    carry_over,
    [
        budget_formula(r"\sum_k \lVert w_k \rVert_2^2"),
        r"\text{by class: } |w_{ki}| \le \varepsilon + \gamma_{ki} \qquad "
        r"\text{all at once: } \sum_k |w_{ki}| \le \varepsilon + \gamma_i",
    ],
    {
        "w_{ki}": "The weight of column i in the score of class k. The highest score wins.",
        r"\xi_l": "The slack: how far the true class of row l, one of N, falls short of a clear win.",
        "C": SVM_TERMS["C"],
        **BUDGET_TERMS,
    },
    "By class, the candidates are class–column pairs, and the classes may share the budget unevenly. All "
    f"at once, they are columns. The data are {N_TRAIN} simulated rows of Breiman's waveform problem.",
)
