"""The ball around the rows of two columns, with its approximations, as μ reshapes it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from spsvm_core.geometry import RadiusBounds
from spsvm_core.render.radius.bounds import BOUNDS_HELP, ROW_HEIGHT, bounds_lines, radius_readouts, values_of
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Slider, View
from spsvm_core.wording import figure_of

if TYPE_CHECKING:
    from spsvm_core.studies.radius import Plane

MOST_POINTS = 800
_SYMBOLS: tuple[Any, ...] = ("circle", "diamond", "square")
_MOST_NAMED_CLASSES = 3


def drawn_rows(plane: "Plane", needed: Sequence[int] = ()) -> np.ndarray:
    """All the rows or, of many, a sample with the ``needed`` ones."""
    return np.union1d(np.random.default_rng(0).permutation(len(plane.y))[:MOST_POINTS], needed).astype(int)


def class_layers(plane: "Plane", rows: np.ndarray, scales: np.ndarray) -> list[Layer]:
    """The points of each class, under each step's pair of ``scales``."""
    layers = []
    for k, name in enumerate(plane.classes):
        points = plane.points[rows[plane.y[rows] == k]]
        x, y = (np.outer(scales[:, axis], points[:, axis]) for axis in (0, 1))
        colour, symbol = style.CLASS_COLOURS[k % len(style.CLASS_COLOURS)], _SYMBOLS[k % len(_SYMBOLS)]
        named = name[:20] if len(plane.classes) <= _MOST_NAMED_CLASSES else None
        layers.append(Layer("points", x, y, colour, 2, symbol=symbol, fill=0.7, name=named))
    return layers


def _arc(center: np.ndarray, radius: float, start: float = 0, turn: float = 2 * np.pi) -> np.ndarray:
    angles = start + np.linspace(0, turn, 73)
    return center + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _lens(ends: np.ndarray) -> np.ndarray:
    """All that lies no farther from either end than they are from each other."""
    across = ends[1] - ends[0]
    start, length = np.arctan2(across[1], across[0]) - np.pi / 3, float(np.hypot(*across))
    return np.vstack([_arc(ends[i], length, start + i * np.pi, 2 * np.pi / 3) for i in (0, 1)])


def _ball_chart(plane: "Plane", shares: np.ndarray, balls: Sequence[RadiusBounds]) -> Chart:
    scales = np.sqrt(np.column_stack([shares, 1 - shares]))
    (left, bottom), (right, top) = plane.points.min(axis=0), plane.points.max(axis=0)
    box = np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])
    steps = list(zip(scales, balls, strict=True))
    pairs = [scale * plane.points[list(ball.farthest_pair)] for scale, ball in steps]
    circles, lenses = [_arc(ball.center, ball.exact) for ball in balls], [_lens(ends) for ends in pairs]

    def layer(kind: Any, shapes: Sequence[np.ndarray], colour: str, **look: Any) -> Layer:
        return Layer(
            kind, [shape[:, 0] for shape in shapes], [shape[:, 1] for shape in shapes], colour, **look
        )

    halves = [_arc(ends.mean(axis=0), ball.half_diameter) for ends, ball in zip(pairs, balls, strict=True)]
    holders = [scale * plane.points[ball.support] for scale, ball in steps]
    needed = [*plane.points.argmin(axis=0), *plane.points.argmax(axis=0)]
    needed += [row for ball in balls for row in (*ball.support, *ball.farthest_pair)]
    layers = [
        *class_layers(plane, drawn_rows(plane, needed), scales),
        layer("line", circles, style.RADIUS, size=3, name="Exact ball"),
        layer("points", holders, style.RADIUS, size=6.5, hollow=True, name="Rows that hold it"),
        layer("line", pairs, "currentColor", size=1, name="Farthest pair"),
        layer("line", halves, "currentColor", size=1.3, dash="6 5", name="Its circle"),
        layer("line", lenses, style.CLAIMED_BOUND, size=1.2, fill=0.06, name="Its lens"),
        layer("line", [scale * box for scale in scales], style.UPPER_BOUND, size=1.3, dash="2 3", name="Box"),
    ]
    everything = np.vstack([*circles, *lenses])
    axes = [
        {
            "title": f"√μ{mark} × {style.plot_text(name, 40)}",
            "range": [values.min() - 0.05, values.max() + 0.05],
        }
        for mark, name, values in zip("₁₂", plane.names, everything.T, strict=True)
    ]
    layout = {"xaxis": axes[0], "yaxis": {**axes[1], "scaleanchor": "x"}}
    sampled = (
        f": {MOST_POINTS} of {len(plane.y):,} rows drawn, all measured" if len(plane.y) > MOST_POINTS else ""
    )
    return Chart(
        f"The ball of these two columns{sampled}",
        {"data": [], "layout": layout},
        layers,
        "The smallest circle around the rows, at equal scale. The circle on the farthest pair can leave rows "
        "out, but none lies outside the lens, where the two circles about the pair's ends overlap: Figure 1 "
        "of Do and Kalousis. The box spans each column's range.",
    )


def ball_view(
    plane: "Plane", shares: np.ndarray, balls: Sequence[RadiusBounds], whole: RadiusBounds, n_columns: int
) -> View:
    """``whole`` is of all the table's ``n_columns`` encoded columns, unweighted."""
    exact = values_of(balls, "exact")
    traces = bounds_lines(shares, balls)
    top = 1.05 * max(trace["y"].max() for trace in traces) or 1
    layout = {
        "xaxis": {"title": "μ₁", "range": [-0.03, 1.03]},
        "yaxis": {"range": [0, top], "hoverformat": ".3~g"},
    }
    cursor = [Layer("cursor", shares), Layer("points", shares, exact, style.RADIUS)]
    sentence = "Drag μ to move weight from one column to the other: each is stretched by √μ."
    if n_columns > 2:
        sentence += (
            f" This is the ball of these two columns alone, not a view of the ball around all {n_columns:,}: "
            f"with μ shared equally, that one has radius {figure_of(whole.exact / n_columns**0.5)}."
        )
    labels = [f"μ₁ = {share:.2f}, μ₂ = {1 - share:.2f}" for share in shares]
    marks = {"Equal": len(shares) // 2, "Smallest ball": int(exact.argmin())}
    radii = Chart("The radius and its bounds", {"data": traces, "layout": layout}, cursor, BOUNDS_HELP)
    return View(
        Slider("The first column's share μ₁", labels, "mu-slider", marks=marks),
        [Cell([_ball_chart(plane, shares, balls)], columns=8, rows=2), Cell([radii], columns=4, rows=2)],
        radius_readouts(balls),
        [sentence],
        row_height=ROW_HEIGHT,
    )
