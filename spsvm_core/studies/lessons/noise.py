"""The orange data: noise columns spoil a plain SVM, and not one that selects."""

import re
from dataclasses import dataclass

import numpy as np

from spsvm_core.analysis.settings import Analysis
from spsvm_core.examples.generators import orange
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.retraining import Retrainer
from spsvm_core.studies.lessons import drawing
from spsvm_core.studies.lessons.lesson import (
    BUDGET_TERMS,
    SLACK_FORMULA,
    SVM_TERMS,
    Knob,
    Lesson,
    Mode,
    Setting,
    budget_formula,
    fitter,
    mistakes,
    simulated_table,
    standardised,
)
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Readout, View
from spsvm_core.tables import Table
from spsvm_core.wording import percent

NOISE = Knob("q", tuple(range(0, 21, 2)), start=0)
MODEL = ModelSettings(norm=2, C=10.0, C_prime=10.0, refine=False)
N_TRAIN, N_UNSEEN, BUDGET = 120, 400, 2
SKIN_BEGINS = np.sqrt(4.5)
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, eq=False)
class NoiseFit:
    features: list[str]
    wrong: np.ndarray  # of the unseen rows
    boundary: np.ndarray  # points in the plane of x1 and x2

    @property
    def error(self) -> float:
        return float(self.wrong.mean())


class Orange:
    """One draw at the most noise, so that the points stay where they are as columns are added."""

    def __init__(self, seed: int) -> None:
        data = orange(N_TRAIN + N_UNSEEN, int(NOISE.values[-1]), seed)
        self.names, self.raw, self.y = data.X.columns.to_numpy(), data.X.to_numpy(), (data.y == "skin") * 1
        self.plane = data.X[["x1", "x2"]].to_numpy() / np.sqrt(2)
        self._last_input = np.array([max(map(int, re.findall("[0-9]+", name))) for name in self.names])

    def columns(self, q: float) -> np.ndarray:
        return np.flatnonzero(self._last_input <= 2 + q)

    def fits(self, q: float) -> tuple[NoiseFit, NoiseFit]:
        """The plain SVM and ν-SP-SVM."""
        columns = self.columns(q)
        X = standardised(self.raw[:, columns], N_TRAIN)
        train = X[:N_TRAIN], self.y[:N_TRAIN]
        rules = (
            Retrainer(*train).fit(np.arange(len(columns)))[0],
            fitter(*train, MODEL).at_count(BUDGET).predictor,
        )
        plain, selecting = (
            NoiseFit(
                self.names[columns[rule.columns]].tolist(),
                mistakes(rule, X[N_TRAIN:], self.y[N_TRAIN:]),
                self._boundary(rule, columns[rule.columns]),
            )
            for rule in rules
        )
        return plain, selecting

    def _boundary(self, rule: FittedModel, used: np.ndarray) -> np.ndarray:
        """Where the score is 0 with the noise terms at their means. Along each ray that is a quadratic."""
        train, in_plane = self.raw[:N_TRAIN, used], self._last_input[used] <= 2
        weights = in_plane * rule.coef[0] / train.std(axis=0)
        constant = rule.intercept[0] - weights @ train.mean(axis=0)
        by_name = dict(zip(self.names[used], weights, strict=True))
        w1, w2, w12, w11, w22 = (by_name.get(name, 0.0) for name in ("x1", "x2", "x1 × x2", "x1²", "x2²"))
        rays = drawing.circle(0, 1)
        u, v = rays.T
        square, linear = w11 * u**2 + w22 * v**2 + np.sqrt(2) * w12 * u * v, np.sqrt(2) * (w1 * u + w2 * v)
        with np.errstate(invalid="ignore", divide="ignore"):
            root = np.sqrt(linear**2 - 4 * square * constant)
            reaches = [(sign * root - linear) / (2 * square) for sign in (1, -1)]
        branches = [np.where((reach > 0) & (reach < 20), reach, np.nan)[:, None] * rays for reach in reaches]
        return np.vstack([branches[0], [np.nan, np.nan], branches[1]])


def _kept(fit: NoiseFit) -> str:
    return " and ".join(fit.features).translate(_SUBSCRIPTS).replace(" × ", "")


def _takeaway(plain: NoiseFit, selecting: NoiseFit, clean: NoiseFit) -> str:
    error, other = percent(plain.error), percent(selecting.error)
    if plain is clean:
        return (
            f"With no noise, the plain SVM weighs {len(plain.features)} features and gets {error} of the "
            f"unseen points wrong. ν-SP-SVM keeps {_kept(selecting)}, and gets {other} wrong."
        )
    moral = "Noise hurts a model that must weigh it." if plain.error > clean.error else "No harm yet."
    return (
        f"{moral} With {len(plain.features)} features, the plain SVM's error goes from "
        f"{percent(clean.error)} to {error}. ν-SP-SVM keeps just {_kept(selecting)}, and errs on "
        f"{other}."
    )


def _picture(title: str, data: Orange, fits: list[NoiseFit], colour: str) -> Chart:
    unseen = data.plane[N_TRAIN:]
    return Chart(
        title,
        drawing.plane(3.1, 3.1, "x₁", "x₂"),
        [
            *drawing.class_layers([unseen], data.y[N_TRAIN:], ("Flesh", "Skin"), 2.6),
            drawing.shapes(
                "points", [unseen[fit.wrong] for fit in fits], size=5.5, hollow=True, name="Wrong"
            ),
            drawing.shapes("line", [drawing.circle(0, SKIN_BEGINS)], size=1.5, dash="4 4", name="Ideal"),
            drawing.shapes("line", [fit.boundary for fit in fits], colour=colour, size=4, name="Learnt"),
        ],
        "The points are unseen rows. The learnt boundary is drawn with the noise terms at their means. A "
        "point's own noise shifts its score, so it can be wrong on either side of that line.",
    )


def view(setting: Setting) -> View:
    data = Orange(setting.seed)
    plain, selecting = map(list, zip(*map(data.fits, NOISE.values), strict=True))
    errors = [[fit.error for fit in fits] for fits in (plain, selecting)]
    measured = f"The share of the {N_UNSEEN} unseen points that the model gets wrong."
    trails = [
        drawing.Trail("Plain SVM", errors[0], style.REFERENCE, "6 4", "square"),
        drawing.Trail("ν-SP-SVM", errors[1], style.SELECTED),
    ]
    curves = drawing.trail_chart(
        "Error on unseen rows", NOISE, "Noise columns q", trails, measured, drawing.PERCENT_AXIS
    )
    return drawing.lesson_view(
        "q: the number of noise columns",
        [f"Noise columns: q = {q}" for q in NOISE.values],
        [
            Readout(
                "plain-error",
                "Plain SVM's error",
                drawing.percents(errors[0]),
                [f"all {len(fit.features)} features" for fit in plain],
                measured,
            ),
            Readout(
                "selecting-error",
                "ν-SP-SVM's error",
                drawing.percents(errors[1]),
                [_kept(fit) for fit in selecting],
                measured,
            ),
        ],
        [
            Cell([_picture("Plain SVM", data, plain, style.REFERENCE)], columns=4),
            Cell(
                [_picture(f"ν-SP-SVM with a budget of {BUDGET}", data, selecting, style.SELECTED)], columns=4
            ),
            Cell([curves], columns=4),
        ],
        [_takeaway(*fits, plain[0]) for fits in zip(plain, selecting, strict=True)],
    )


def carry_over(setting: Setting, q: float) -> tuple[Table, Analysis]:
    data = Orange(setting.seed)
    columns = data.columns(q)
    rows = data.raw[:N_TRAIN, columns], data.y[:N_TRAIN]
    table = simulated_table("Skin of the orange", *rows, data.names[columns].tolist(), ("flesh", "skin"))
    return table, Analysis(label="label", model=MODEL, keep=BUDGET)


LESSON = Lesson(
    "Noise hurts",
    "Can a useless column do harm?",
    {"": Mode(NOISE, "Add columns of pure noise. Will the plain SVM learn to ignore them?")},
    view,
    carry_over,
    [
        r"\text{skin: } 4.5 \le x_1^2 + x_2^2 \le 8",
        budget_formula() + r",\quad |w_i| \le \varepsilon + \gamma_i",
        SLACK_FORMULA,
    ],
    {"x_1, x_2": "The two columns that matter. The other q are noise.", **SVM_TERMS, **BUDGET_TERMS},
    "The features are the columns, their squares and their products, so that a linear model can draw a "
    f"circle. Both models learn from {N_TRAIN} simulated rows and are scored on {N_UNSEEN} others. The "
    "plain SVM has no C′ term; ν-SP-SVM is that same SVM, retrained on the features that it selects. The "
    "flesh reaches into the skin, so even the ideal circle makes mistakes.",
)
