"""The exact radius beside its bounds: along a model's path, and as the dimensions grow."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.geometry import LEMMA_FACTOR, RadiusBounds
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Readout, Slider, View
from spsvm_core.summary.charts.traces import line
from spsvm_core.wording import counted, figure_of

ROW_HEIGHT = "clamp(15em, (100vh - 18.5em) / 2, 26em)"


class Quantity(NamedTuple):
    field: str
    name: str
    kind: str
    colour: str
    dash: str


QUANTITIES = (
    Quantity("feature_max", "Widest column", "lower bound", style.LOWER_BOUND, "dot"),
    Quantity("half_diameter", "Half diameter", "lower bound", style.LOWER_BOUND, "dash"),
    Quantity("exact", "Exact", "radius", style.RADIUS, "solid"),
    Quantity("lemma", "Paper's bound", "upper, to 13 dim.", style.CLAIMED_BOUND, "dashdot"),
    Quantity("jung", "Jung", "upper bound", style.UPPER_BOUND, "dash"),
    Quantity("feature_sum", "Box", "upper bound", style.UPPER_BOUND, "dot"),
)
BOUNDS_HELP = (
    "Widest column: half the largest range of a column. Half diameter: half the distance between the "
    "farthest two rows, which R-SVM⁺ uses. Box: half the diagonal of the box around the rows, which R-SVM "
    "uses. Jung: at most √2 half diameters, in any dimension. The paper claims 1.366 half diameters, "
    "which is sure only up to 13 dimensions."
)


def values_of(bounds: Sequence[RadiusBounds], field: str) -> np.ndarray:
    return np.array([getattr(entry, field) for entry in bounds])


def bounds_bars(title: str, bounds: Sequence[RadiusBounds], help: str = BOUNDS_HELP) -> Chart:
    """One entry of ``bounds`` for each step."""
    layers = [Layer("vline", values_of(bounds, "exact"), colour=style.RADIUS, size=1, dash="3 3")]
    for place, quantity in enumerate(QUANTITIES):
        values = values_of(bounds, quantity.field)
        layers.append(Layer("bars", values, [place], quantity.colour, 0.6))
        layers.append(Layer("points", values, [place + 0.25], size=0, text=[*map(figure_of, values)]))
    longest = max(max(entry.feature_sum, entry.lemma, entry.jung) for entry in bounds) or 1
    y_axis = {
        "range": [len(QUANTITIES) - 0.5, -0.5],
        "tickvals": list(range(len(QUANTITIES))),
        "ticktext": [f"<b>{quantity.name}</b><br>{quantity.kind}" for quantity in QUANTITIES],
        "showgrid": False,
        "zeroline": False,
        "ticklabelstandoff": 4,
    }
    # Labels turn back over their bars beyond 65% of the width.
    layout = {"xaxis": {"range": [0, longest / 0.64]}, "yaxis": y_axis}
    return Chart(title, {"data": [], "layout": layout}, layers, help)


def bounds_lines(x: Any, bounds: Sequence[RadiusBounds], scale: Any = None) -> list[dict[str, Any]]:
    """``scale`` turns the radii into what is drawn."""
    return [
        line(
            x,
            (scale or np.asarray)(values_of(bounds, q.field)),
            q.name,
            q.colour,
            q.dash,
            1.5 + (q.field == "exact"),
        )
        for q in QUANTITIES
    ]


def radius_readouts(bounds: Sequence[RadiusBounds]) -> list[Readout]:
    def against_exact(field: str, label: str, help: str) -> Readout:
        shares = [getattr(entry, field) / entry.exact if entry.exact else 1 for entry in bounds]
        details = [f"{share:.0%} of the radius" for share in shares]
        return Readout(field, label, [*map(figure_of, values_of(bounds, field))], details, help)

    exact = [figure_of(entry.exact) for entry in bounds]
    held = [f"held by {counted(len(entry.support), 'row')}" for entry in bounds]
    return [
        Readout("radius", "Radius", exact, held, "Of the smallest ball that holds every row."),
        against_exact("half_diameter", "Half diameter", "Half the distance between the farthest two rows."),
        against_exact("feature_sum", "Box", "Half the diagonal of the box around the rows."),
    ]


def claim_sentence(bounds: RadiusBounds) -> str:
    if not bounds.exact:
        return "All the rows coincide, so there is no ball."
    ratio = f"The radius is {bounds.exact / bounds.half_diameter:.4f} half diameters"
    if bounds.exact > bounds.lemma:
        return (
            f"{ratio}, so the paper's claim of at most {LEMMA_FACTOR:.4f} fails. "
            f"Jung's bound, {bounds.jung / bounds.half_diameter:.4f}, holds."
        )
    return f"{ratio}, within the paper's claim of at most {LEMMA_FACTOR:.4f}."


def table_bounds_view(exploration: Exploration, whole: RadiusBounds) -> View:
    """Needs at least one point. ``whole`` is of all the columns."""
    setup = exploration.setup
    radii = [point.radii for point in exploration.points if point.radii is not None]
    selected, weighted = [entry.selected for entry in radii], [entry.weighted for entry in radii]
    labels = [budget_words(setup).label(setup.grid[index]) for index in range(len(setup.grid))]
    stretched = "Each column is stretched by the size of its weight, or by √μ where the model learns μ."
    of_kernel = " (kernel values)" if setup.model.kernel else ""
    charts = [
        bounds_bars(f"All {counted(len(setup.column_names), 'column')}", [whole]),
        bounds_bars(f"The selected columns{of_kernel}", selected),
        bounds_bars("As the model weights them", weighted, f"{stretched} {BOUNDS_HELP}"),
    ]
    return View(
        Slider(f"The path of {setup.method.title}", labels, "bounds-slider", len(radii)),
        [Cell([chart], columns=4, rows=2) for chart in charts],
        radius_readouts(selected),
        [f"The figures above are for the selected columns. {claim_sentence(entry)}" for entry in selected],
        row_height=ROW_HEIGHT,
    )


def dimensions_view(steps: np.ndarray, bounds: Sequence[RadiusBounds], ratio_first: bool) -> View:
    """``bounds`` holds the steps that are ready: at least one."""
    x, exact, half = steps[: len(bounds)], values_of(bounds, "exact"), values_of(bounds, "half_diameter")
    padding = 0.02 * np.ptp(steps) or 0.5
    x_axis = {"title": "Dimensions", "range": [steps[0] - padding, steps[-1] + padding]}

    def chart(title: str, tab: str, traces: list[Any], dots: Any, y_axis: dict[str, Any], help: str) -> Chart:
        figure = {"data": traces, "layout": {"xaxis": x_axis, "yaxis": {"hoverformat": ".4~g", **y_axis}}}
        return Chart(title, figure, [Layer("cursor", x), Layer("points", x, dots, style.RADIUS)], help, tab)

    squares = bounds_lines(x, bounds, np.square)
    top = max(trace["y"].max() for trace in squares)
    about = f"As in Figure 2 of Do and Kalousis. {BOUNDS_HELP}"
    ratios = bounds_lines(x, bounds, lambda values: values / half)[1:5]
    charts = [
        chart("Squared radius", "Squared", squares, exact**2, {"range": [0, 1.04 * top]}, about),
        chart(
            "Radius in half diameters", "Ratio", ratios, exact / half, {"range": [0.98, 1.44]}, BOUNDS_HELP
        ),
    ]
    broken = np.flatnonzero(exact > LEMMA_FACTOR * half)
    marks = {"The claim first fails": int(broken[0])} if len(broken) else {}
    labels = [counted(int(step), "dimension") for step in steps]
    return View(
        Slider("Dimensions", labels, "dimension-slider", len(bounds), marks),
        [
            Cell(charts[::-1] if ratio_first else charts, columns=8, rows=2),
            Cell([bounds_bars("The radius and its bounds", bounds)], columns=4, rows=2),
        ],
        radius_readouts(bounds),
        [f"Simulated rows. {claim_sentence(entry)}" for entry in bounds],
        row_height=ROW_HEIGHT,
    )
