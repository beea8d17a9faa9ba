"""The charts and marks that several lessons share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from spsvm_core.studies.lessons.lesson import Knob
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Readout, Slider, View
from spsvm_core.wording import percent

_TURN = np.linspace(0, 2 * np.pi, 91)
_FAR = 100.0  # beyond every chart's edge
PERCENT_AXIS = {"tickformat": ".0%"}


def lesson_view(
    name: str,
    labels: Sequence[str],
    readouts: Sequence[Readout],
    cells: Sequence[Cell],
    takeaways: Sequence[str],
) -> View:
    """Its rows share whatever height the page gives it."""
    return View(
        Slider(name, labels, "lesson-slider"), cells, readouts, takeaways, row_height="minmax(0, 1fr)"
    )


def axes(x: dict[str, Any], y: dict[str, Any], *traces: dict[str, Any]) -> dict[str, Any]:
    # Plotly lays out no axes for a figure without a trace.
    blank = {"type": "scatter", "x": [None], "y": [None], "hoverinfo": "skip"}
    return {"data": [blank, *traces], "layout": {"xaxis": x, "yaxis": y, "hovermode": False}}


def named_ticks(names: Sequence[str], **axis: Any) -> dict[str, Any]:
    """An axis with the names at 0, 1, 2 and so on."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(names), "tickangle": 0}
    return {"range": [-0.6, len(names) - 0.4], "showgrid": False, "zeroline": False, **ticks, **axis}


def plane(half_width: float, half_height: float, x_title: str, y_title: str, **axis: Any) -> dict[str, Any]:
    """Both axes at one scale, so that circles are round. It shows at least the given extent."""
    frame = {"showline": True, "mirror": True, "linecolor": "rgba(128,128,128,0.3)", "showticklabels": False}
    frame |= {"dtick": 1, **axis}
    return axes(
        {"range": [-half_width, half_width], "title": x_title, **frame},
        {"range": [-half_height, half_height], "title": y_title, "scaleanchor": "x", **frame},
    )


def class_layers(
    steps: Sequence[np.ndarray], y: np.ndarray, names: Sequence[str | None], size: float
) -> list[Layer]:
    """`steps` holds the (N, 2) points at each step, or once for all."""
    return [
        Layer(
            "points",
            [X[y == k, 0] for X in steps],
            [X[y == k, 1] for X in steps],
            style.CLASS_COLOURS[k],
            size,
            symbol="diamond" if k else "circle",
            name=name,
        )
        for k, name in enumerate(names)
    ]


def shapes(kind: Any, steps: Sequence[np.ndarray], **look: Any) -> Layer:
    """A layer from the (n, 2) points at each step."""
    return Layer(kind, [points[:, 0] for points in steps], [points[:, 1] for points in steps], **look)


def circle(centre: Any, radius: float) -> np.ndarray:
    return centre + radius * np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def level_line(w: np.ndarray, b: float, level: float) -> np.ndarray:
    """Two far points on w·x + b = level; none if there is no such line."""
    length = np.linalg.norm(w)
    if length < 1 / _FAR:
        return np.empty((0, 2))
    along = _FAR * np.array([-w[1], w[0]]) / length
    return (level - b) * w / length**2 + np.array([-along, along])


def margin_layers(rules: Sequence[tuple[np.ndarray, float]]) -> list[Layer]:
    """The boundary of each step's (w, b), in its shaded margin."""
    bands = [np.vstack([level_line(w, b, -1), level_line(w, b, 1)[::-1]]) for w, b in rules]
    return [
        shapes("line", bands, colour=style.GREY, size=1.5, dash="6 4", fill=0.14, name="Margin"),
        shapes("line", [level_line(w, b, 0) for w, b in rules], size=2.5, name="Boundary"),
    ]


@dataclass(frozen=True)
class Trail:
    """A curve drawn only from the slider's start to where it stands, so as not to give the answer away."""

    name: str | None
    y: Any
    colour: str
    dash: str | None = None
    symbol: Any = "circle"

    def layers(self, x: Any, start: int) -> list[Layer]:
        spans = [slice(min(start, step), max(start, step) + 1) for step in range(len(x))]
        xs, ys = [x[span] for span in spans], [self.y[span] for span in spans]
        return [
            Layer("line", xs, ys, self.colour, 2.5, self.dash),
            Layer("points", xs, ys, self.colour, 3, symbol=self.symbol, name=self.name),
            Layer("points", x, self.y, self.colour, 6, symbol=self.symbol),
        ]


def trail_chart(
    title: str,
    knob: Knob,
    x_title: str,
    trails: Sequence[Trail],
    help: str,
    y_axis: dict[str, Any] | None = None,
    under: Sequence[Layer] = (),
) -> Chart:
    """Curves against the slider's steps, which are evenly spaced."""
    steps = list(range(len(knob.values)))
    stride = -(-len(steps) // 7)
    names = [f"{value:,g}" if step % stride == 0 else "" for step, value in enumerate(knob.values)]
    top = 1.12 * np.nan_to_num([trail.y for trail in trails]).max() or 1
    start = knob.values.index(knob.start)
    return Chart(
        title,
        axes(named_ticks(names, title=x_title), {"range": [-0.04 * top, top], **(y_axis or {})}),
        [
            *under,
            Layer("cursor", steps),
            *(layer for trail in trails for layer in trail.layers(steps, start)),
        ],
        help,
    )


def percents(fractions: Any) -> list[str]:
    return [percent(fraction) for fraction in fractions]
