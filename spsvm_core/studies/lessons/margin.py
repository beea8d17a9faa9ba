"""The margin, its support vectors and the enclosing circle, on points that the user places."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spsvm_core.analysis.settings import Analysis
from spsvm_core.estimators.standard import L2SVC
from spsvm_core.geometry import radius_bounds
from spsvm_core.studies.lessons import drawing
from spsvm_core.studies.lessons.lesson import (
    SLACK_FORMULA,
    SVM_TERMS,
    Knob,
    Lesson,
    Mode,
    Points,
    Setting,
    simulated_table,
)
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Editing, Readout, View
from spsvm_core.tables import Table
from spsvm_core.wording import counted, figure_of

COST = Knob("C", (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000), start=1)
HALF_WIDTH, HALF_HEIGHT = 6.0, 3.6
N_IN_CLASS, MOST_IN_CLASS = 12, 40
_ON_MARGIN = 1e-3
_NO_WEIGHT = 1e-2


@dataclass(frozen=True, eq=False)
class MarginFit:
    w: np.ndarray
    b: float
    heights: np.ndarray  # y (w·x + b) of each point

    @property
    def width(self) -> float:
        length = float(np.linalg.norm(self.w))
        return 2 / length if length > _NO_WEIGHT else np.nan

    @property
    def support(self) -> np.ndarray:
        return self.heights < 1 + _ON_MARGIN


def seeded_points(seed: int) -> Points:
    rng = np.random.default_rng(seed)
    # A loose sunflower pattern, so that no point hides another from the pointer.
    order = np.arange(N_IN_CLASS)
    turns = order * np.pi * (3 - np.sqrt(5)) + rng.uniform(0, 2 * np.pi, (2, 1))
    discs = (
        1.6 * np.sqrt((order[:, None] + 0.5) / N_IN_CLASS) * np.stack([np.cos(turns), np.sin(turns)], axis=-1)
    )
    centres = np.outer([-1, 1], [1.75, rng.uniform(-0.7, 0.7)])[:, None]
    return checked_points((centres + discs + rng.uniform(-0.17, 0.17, discs.shape)).tolist())


def checked_points(classes: Any) -> Points:
    """Two lists of (x, y) pairs from outside. Raises ValueError unless they are fit to be drawn."""
    try:
        first, second = (tuple((round(float(x), 2), round(float(y), 2)) for x, y in own) for own in classes)
    except TypeError as error:
        raise ValueError("Points are pairs of numbers.") from error
    if not all(0 < len(own) <= MOST_IN_CLASS for own in (first, second)):
        raise ValueError(f"Each class needs from 1 to {MOST_IN_CLASS} points.")
    if not all(abs(x) <= HALF_WIDTH and abs(y) <= HALF_HEIGHT for x, y in first + second):
        raise ValueError("A point is off the plane.")
    return first, second


def sample(setting: Setting) -> tuple[np.ndarray, np.ndarray]:
    classes = setting.points or seeded_points(setting.seed)
    return np.vstack(classes), np.repeat([0, 1], [len(points) for points in classes])


def solve(X: np.ndarray, y: np.ndarray) -> list[MarginFit]:
    models = [L2SVC(cost).fit(X, y) for cost in COST.values]
    return [MarginFit(m.coef_[0], m.intercept_[0], (2 * y - 1) * m.decision_function(X)) for m in models]


def _takeaway(fit: MarginFit, start: MarginFit, radius: float) -> str:
    held, total = int(fit.support.sum()), len(fit.support)
    if np.isnan(fit.width):
        return (
            "No line is worth its weights here, so every point gets the same class. Raise C, or part the "
            "classes."
        )
    holding = f"{held} of the {total} points {'hold' if held > 1 else 'holds'} the boundary"
    rest = f"; the other {total - held} clear the margin and have no say" if held < total else ""
    if fit is start:
        return (
            f"The margin is {fit.width:.2f} wide, and {held} of the {total} points do not clear it: the "
            "support vectors."
        )
    if np.isnan(start.width) or f"{fit.width:.2f}" == f"{start.width:.2f}":
        return f"The margin is {fit.width:.2f} wide. The ringed {holding}{rest}."
    change = "A larger C narrows" if fit.width < start.width else "A smaller C widens"
    return (
        f"{change} the margin, from {start.width:.2f} at C = {COST.start:g} to {fit.width:.2f}. Now {holding}"
        f"{rest}. The circle depends on the points alone: its radius stays {radius:.2f}."
    )


def view(setting: Setting) -> View:
    X, y = sample(setting)
    fits, ball = solve(X, y), radius_bounds(X)
    widths, counts = np.array([fit.width for fit in fits]), [int(fit.support.sum()) for fit in fits]
    circle = drawing.circle(ball.center, ball.exact)
    rings = [X[fit.support] for fit in fits]
    picture = Chart(
        "Drag a point, click to add one, or drag it off the plane to remove it",
        drawing.plane(HALF_WIDTH, HALF_HEIGHT, "", "", constrain="domain", showticklabels=True),
        [
            *drawing.class_layers([X], y, ("Class A", "Class B"), 6),
            drawing.shapes("points", rings, size=11, hollow=True, name="Support vector"),
            *drawing.margin_layers([(fit.w, fit.b) for fit in fits]),
            drawing.shapes("line", [circle], colour=style.RADIUS, dash="2 4", name="Enclosing circle"),
        ],
        f"Each class holds from 1 to {MOST_IN_CLASS} points. By keyboard: Tab to a point, and press an "
        "arrow key to move it, Insert to copy it or Delete to remove it.",
        editing=Editing((0, 1), list(LESSON.modes).index(setting.mode), MOST_IN_CLASS),
    )
    width_help = "The distance between the two dashed lines."
    support_help = "The points on or inside the margin, or beyond it on the wrong side."
    trails = (
        ("Margin width", drawing.Trail(None, widths, style.GREY), width_help),
        ("Support vectors", drawing.Trail(None, counts, "currentColor"), support_help),
    )
    return drawing.lesson_view(
        "C: the price of a point inside the margin",
        [f"C = {cost:,g}" for cost in COST.values],
        [
            Readout(
                "margin",
                "Margin width",
                ["none" if np.isnan(width) else f"{width:.2f}" for width in widths],
                [counted(int((fit.heights <= 0).sum()), "mistake") for fit in fits],
                width_help,
            ),
            Readout("support", "Support vectors", [*map(str, counts)], [f"of {len(y)} points"], support_help),
            Readout(
                "radius",
                "Radius",
                [f"{ball.exact:.2f}"],
                [f"R²/margin² = {figure_of(ball.exact**2 * (fit.w @ fit.w).round(6))}" for fit in fits],
                "Of the smallest circle around all the points. In the ratio, the margin is half the width.",
            ),
        ],
        [
            Cell([picture], columns=8, rows=2),
            *(
                Cell([drawing.trail_chart(name, COST, "C", [own], help)], columns=4)
                for name, own, help in trails
            ),
        ],
        [_takeaway(fit, fits[COST.values.index(COST.start)], ball.exact) for fit in fits],
    )


def carry_over(setting: Setting, cost: float) -> tuple[Table, Analysis]:
    table = simulated_table("Points in the plane", *sample(setting), ("x1", "x2"))
    return table, Analysis(label="label", scaling="none", C=cost, keep=2, refine=False)


_PREDICT = "Raise C: will the margin widen? Then move a point that has no ring."
LESSON = Lesson(
    "Margin",
    "Which points decide the boundary?",
    {"A": Mode(COST, _PREDICT, "Add ● A"), "B": Mode(COST, _PREDICT, "Add ◆ B")},
    view,
    carry_over,
    [r"\min\; \lVert w \rVert_2^2 + \frac{C}{N} \sum_l \xi_l", SLACK_FORMULA],
    SVM_TERMS | {r"2 / \lVert w \rVert": "The width of the margin: small weights make it wide."},
    "The seed scatters the points over two discs. The standard SVM is solved afresh for every C whenever you "
    "let go of a point.",
    "The class that a click adds",
    "A click on the plane adds a point of this class.",
)
