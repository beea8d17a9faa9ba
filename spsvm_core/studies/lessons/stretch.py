"""A useless axis leaves the margin alone and inflates the radius, unless the model learns to shrink it."""

from dataclasses import dataclass

import numpy as np

from spsvm_core.analysis.settings import Analysis
from spsvm_core.estimators.radius import RSVCPlusMu
from spsvm_core.estimators.standard import L2SVC
from spsvm_core.geometry import RadiusBounds, radius_bounds
from spsvm_core.studies.lessons import drawing
from spsvm_core.studies.lessons.lesson import (
    SLACK_FORMULA,
    SVM_TERMS,
    Knob,
    Lesson,
    Mode,
    Setting,
    simulated_table,
)
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Readout, View
from spsvm_core.tables import Table

STRETCH = Knob("stretch", (0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4), start=0.5)
ROW_COST, LAMBDA = 100.0, 0.5  # no point is left inside the margin at this cost
_REACH = 4.6


@dataclass(frozen=True, eq=False)
class Space:
    """The points and the rule after each axis is scaled by √μ."""

    mu: np.ndarray
    points: np.ndarray
    w: np.ndarray
    b: float
    ball: RadiusBounds

    @classmethod
    def of(cls, X: np.ndarray, w: np.ndarray, b: float, mu: np.ndarray) -> "Space":
        scale = np.sqrt(mu)
        return cls(
            mu, X * scale, np.divide(w, scale, out=np.zeros(2), where=mu > 1e-6), b, radius_bounds(X, mu)
        )

    @property
    def width(self) -> float:
        return float(2 / np.linalg.norm(self.w))

    @property
    def product(self) -> float:
        return float(self.ball.exact**2 * self.w @ self.w)


def sample(seed: int, stretch: float) -> tuple[np.ndarray, np.ndarray]:
    """Every point has a mirror image in the second axis, which is thus exactly useless."""
    y, across, up = (axis.ravel() for axis in np.meshgrid([0, 1], [0.95, 1.45, 1.95], [0.22, 0.58, 0.92]))
    jitter = np.random.default_rng(seed).uniform(size=(2, len(y)))
    # The corners stay outermost. Otherwise a little μ fits on the useless axis without widening the cloud.
    inwards = 0.35 * jitter[0] * (up < up.max())
    useful, useless = (2 * y - 1) * (across - inwards), stretch * (up + 0.16 * (jitter[1] - 0.5))
    return np.column_stack([np.tile(useful, 2), np.concatenate([useless, -useless])]), np.tile(y, 2)


def solve(seed: int, stretch: float) -> tuple[Space, Space]:
    """The plain SVM's, and R-SVM⁺μ's."""
    X, y = sample(seed, stretch)
    plain, learnt = L2SVC(2 * len(y) * ROW_COST).fit(X, y), RSVCPlusMu(ROW_COST, LAMBDA).fit(X, y)
    return (
        Space.of(X, plain.coef_[0], plain.intercept_[0], np.ones(2)),
        Space.of(X, learnt.coef_[0], learnt.intercept_[0], learnt.mu_),
    )


def _picture(title: str, spaces: list[Space], y: np.ndarray, help: str) -> Cell:
    circles = [drawing.circle(space.ball.center, space.ball.exact) for space in spaces]
    layers = [
        *drawing.margin_layers([(space.w, space.b) for space in spaces]),
        drawing.shapes("line", circles, colour=style.RADIUS, size=2.5, dash="2 4", name="Enclosing circle"),
        *drawing.class_layers([space.points for space in spaces], y, (None, None), 4),
    ]
    figure = drawing.plane(_REACH, _REACH, "Useful axis", "Useless axis")
    return Cell([Chart(title, figure, layers, help)], columns=4, rows=2)


def _takeaway(plain: Space, learnt: Space, first_plain: Space, first_learnt: Space) -> str:
    if plain is first_plain:
        return (
            f"The margin is {plain.width:.2f} wide in a circle of radius {plain.ball.exact:.2f}. R-SVM⁺μ "
            f"shares a scale μ between the axes, and parks {learnt.mu[1]:.0%} of it on the useless one, as "
            "that is short."
        )
    return (
        f"The margin stays {plain.width:.2f} while the radius grows from {first_plain.ball.exact:.2f} to "
        f"{plain.ball.exact:.2f}: the margin alone cannot see a useless axis. R-SVM⁺μ pays for the radius, "
        f"and its μ on that axis goes from {first_learnt.mu[1]:.0%} to {learnt.mu[1]:.0%}."
    )


def view(setting: Setting) -> View:
    plain, learnt = map(list, zip(*(solve(setting.seed, value) for value in STRETCH.values), strict=True))
    y, shares = sample(setting.seed, 1)[1], [space.mu[1] for space in learnt]
    products = [
        drawing.Trail("Plain SVM", [space.product for space in plain], style.REFERENCE, "6 4", "square"),
        drawing.Trail("R-SVM⁺μ", [space.product for space in learnt], style.RADIUS),
    ]
    product_help = "The squared radius over the squared half-width of the margin. Smaller is simpler."
    share_help = "R-SVM⁺μ multiplies each axis by the root of its μ. The two μ add up to 100%."
    share = [drawing.Trail(None, shares, style.RADIUS)]
    charts = (
        drawing.trail_chart("R²/margin²", STRETCH, "", products, product_help),
        drawing.trail_chart(
            "μ on the useless axis", STRETCH, "Stretch", share, share_help, drawing.PERCENT_AXIS
        ),
    )
    return drawing.lesson_view(
        "The stretch of the useless axis",
        [f"Useless axis stretched × {value:g}" for value in STRETCH.values],
        [
            Readout(
                "margin",
                "Margin width",
                [f"{space.width:.2f}" for space in plain],
                ["plain SVM"],
                "The distance between the two dashed lines.",
            ),
            Readout(
                "radius",
                "Radius",
                [f"{space.ball.exact:.2f}" for space in plain],
                ["plain SVM"],
                "Of the smallest circle around all the points.",
            ),
            Readout("mu", "μ on useless axis", [f"{value:.0%}" for value in shares], ["R-SVM⁺μ"], share_help),
        ],
        [
            _picture("What the plain SVM sees", plain, y, "The points as they are."),
            _picture("What R-SVM⁺μ sees", learnt, y, share_help),
            *(Cell([chart], columns=4) for chart in charts),
        ],
        [_takeaway(*spaces, plain[0], learnt[0]) for spaces in zip(plain, learnt, strict=True)],
    )


def carry_over(setting: Setting, stretch: float) -> tuple[Table, Analysis]:
    table = simulated_table("A stretched axis", *sample(setting.seed, stretch), ("useful", "useless"))
    return table, Analysis(label="label", scaling="none", refine=False)


LESSON = Lesson(
    "Radius and margin",
    "Is a wide margin enough?",
    {"": Mode(STRETCH, "Stretch the axis that says nothing. What happens to the margin, and to the circle?")},
    view,
    carry_over,
    [
        r"\min\; \frac{1}{2} \sum_i \frac{w_i^2}{\mu_i} + \lambda\, r + C \sum_l \xi_l",
        r"\frac{1}{2} \sum_i \mu_i\,(x_{li} - x_{mi})^2 \le r \;\text{ for all rows } l, m,"
        r" \qquad \sum_i \mu_i = 1",
        SLACK_FORMULA,
    ],
    {
        r"\mu_i": "The share of the scale that axis i gets. At 0 the axis is gone.",
        "r": "Half the squared diameter of the rescaled points, which stands in for the radius.",
        r"\lambda": "The price of r.",
        **SVM_TERMS,
    },
    "The SVM's error bounds grow with R²/margin², not with the margin alone. Each simulated point has a "
    "mirror image across the useful axis, so that the other axis is useless exactly, and not just on "
    "average.",
)
