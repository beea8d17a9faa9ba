"""The Answer view's charts: the error, the ranked selection and the radius."""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.setup import Setup
from spsvm_core.groups.money import amount
from spsvm_core.render.path_charts import BOUNDS, cursor_layers, knob_axis, pick_layers
from spsvm_core.summary.answer import directions
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Chart, Layer, Panel, Row
from spsvm_core.summary.charts.traces import band, line
from spsvm_core.summary.refinement import copy_notes
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.wording import capitalised

_BREAK_FROM = 0.6  # the gap up to the baseline, over the curve's own span, at which the axis is cut


def _figure(setup: Setup, traces: list[dict[str, Any]], y_axis: dict[str, Any]) -> dict[str, Any]:
    x_axis = knob_axis(setup, with_share=False) | {"showgrid": False, "ticks": "outside", "ticklen": 3}
    layout = {"xaxis": x_axis, "yaxis": {"zeroline": False, "ticklabelstandoff": 4, **y_axis}}
    return {"data": traces, "layout": layout | {"hovermode": "x"}}


def _error_axis(reach: np.ndarray, baseline: float, measure: Measure) -> tuple[dict[str, Any], float]:
    """An axis that the curve fills, and where on it the baseline goes: above a cut, if it is far off."""
    low, high = (max(reach.min(), 0), reach.max()) if len(reach) else (0, baseline)
    low = min(low, baseline)
    span = max(high - low, 0.05 * baseline) or 1
    low, high = low - 0.08 * span, low + 1.04 * span
    is_cut = baseline > high + _BREAK_FROM * span
    level = high + 0.24 * span if is_cut else baseline
    values = style.round_values(max(low, 0), high if is_cut else max(high, baseline))
    texts = list(map(measure.text, values))
    if is_cut:
        values, texts = [*values, level], [*texts, measure.text(baseline)]
    top = max(high, level + 0.13 * (level - low))
    return {"range": [low, top], "tickvals": values, "ticktext": texts}, level


def answer_error_chart(exploration: Exploration, measure: Measure) -> Chart:
    setup, curve = exploration.setup, exploration.curve
    x, error, spread = setup.grid, curve.error(measure), curve.standard_error(measure)
    baseline = setup.baseline(measure)
    y_axis, level = _error_axis(np.append(error - spread, error + spread), baseline, measure)
    hover = [f"{measure.text(value)}, {setup.axis.place(at)}" for value, at in zip(error, x, strict=False)]
    traces = [
        band(x, error - spread, error + spread, style.RETRAINED),
        line(x, error, "Cross-validated, ± standard error", style.RETRAINED, width=2.5)
        | {"hovertext": hover, "hovertemplate": "%{hovertext}<extra></extra>"},
    ]
    guess = f"{capitalised(setup.task.guess)}: {measure.text(baseline)}"
    layers = [
        Layer("hline", y=[level], colour=style.REFERENCE, size=1.5, dash="2 3", text=[guess]),
        *cursor_layers(setup, len(exploration.points), error, style.RETRAINED),
        *pick_layers(exploration, measure),
    ]
    figure = _figure(setup, traces, y_axis)
    if level != baseline:
        cut = {"xref": "paper", "x": 0, "xanchor": "right", "xshift": -10, "showarrow": False, "text": "≈"}
        figure["layout"]["annotations"] = [cut | {"y": (level + y_axis["tickvals"][-2]) / 2}]
    return Chart(
        f"{measure.title} on unseen rows",
        figure,
        layers,
        "The rows are cut into folds. Each fold is scored by a model that was selected and fitted without "
        "it. Simplest is the smallest model within one standard error of the lowest. "
        "Click to move the slider.",
    )


def curve_figure(exploration: Exploration, measure: Measure, index: int) -> go.Figure:
    """The same chart as a figure that stands alone, with one step marked."""
    chart, at = answer_error_chart(exploration, measure), exploration.setup.grid[index]
    figure, baseline = go.Figure(chart.figure), chart.layers[0]
    figure.add_hline(
        baseline.y[0],
        line={"color": baseline.colour, "dash": "dot"},
        annotation_text=style.plot_text(baseline.text[0]),
    )
    mark = {"color": style.VERMILION, "size": 11}
    error = exploration.curve.error(measure)[index]
    figure.add_scatter(x=[at], y=[error], mode="markers", marker=mark, name="This model", hoverinfo="skip")
    figure.data[0].showlegend = False
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    return figure.update_layout(template="plotly_white", title=chart.title, legend=legend, height=420)


def _share(share: float) -> str:
    return "<0.1%" if share < 0.0005 else f"{share:.1%}" if share < 0.0995 else f"{share:.0%}"


def ranking_panel(exploration: Exploration, true_features: Collection[str] | None, columns: int) -> Panel:
    setup, folds = exploration.setup, len(exploration.folds)
    prices, has_folds = setup.layout.prices, not setup.model.panel  # every fold has the whole panel
    more = ["Folds"] * has_folds + ["Price"] * (prices is not None) + ["Real"] * (true_features is not None)
    rows, footers = [], []
    for index, point in enumerate(exploration.points):
        assert point.importance is not None
        groups, lost = point.importance
        frequencies = exploration.fold_frequencies(index) if index < len(exploration.curve) else None
        step_rows = []
        ways = point.once("directions", partial(directions, setup, point.step.predictor, groups))
        for group, share, (text, towards) in zip(groups, lost, ways, strict=True):
            name = setup.group_names[group]
            chosen = "…" if frequencies is None else f"{round(frequencies[group] * folds)} of {folds}"
            cells = [name, _share(share) if setup.classes else f"{share:.3f}", text, *[chosen] * has_folds]
            if prices is not None:
                cells.append(amount(prices[name]) if name in prices else "?")
            if true_features is not None:
                sources = setup.preprocessor.sources_[setup.layout.groups[name]]
                cells.append("yes" if any(source in true_features for source in sources) else "no")
            dot = None if towards is None else style.class_colour(towards)
            step_rows.append(Row(cells, bar=round(share / (lost[0] or 1), 2), dot=dot))
        rows.append(step_rows)
        notes = copy_notes(setup, point.step)[:1]
        if (count := len(point.step.selected)) > len(groups):
            notes.insert(0, f"The {len(groups)} with the largest weights, of {count:,}. Export has them all.")
        footers.append(" ".join(notes))
    title, what = ("Fit lost", "its fit to") if setup.classes else ("R² lost", "its R² on")
    pointing = "point to which class" if setup.classes else "raise or lower the prediction"
    return Panel(
        f"Selected {setup.noun}s, the most needed first",
        [setup.noun.capitalize(), title, "Direction", *more],
        rows,
        footers,
        columns,
        numeric=(1, 3, 4, 5),
        dotted=2,
        help=f"{title}: about how much of {what} the training rows the model loses without this "
        f"{setup.noun}, once the others have made up for it. Direction: which values {pointing}, "
        "with the others held fixed. Folds: how many also selected it from their own rows. One that few "
        "chose may not come back in another study."
        + " Real: whether the simulation gave it any signal."
        * (true_features is not None),
    )


def radius_band_chart(exploration: Exploration) -> Chart:
    setup = exploration.setup
    radii = [point.radii.selected for point in exploration.points if point.radii is not None]
    exact = [entry.exact for entry in radii]
    lower = np.array([max(entry.half_diameter, entry.feature_max) for entry in radii])
    upper = np.array([min(entry.jung, entry.feature_sum) for entry in radii])
    hover = [
        "<br>".join(
            [f"<b>Exact radius: {entry.exact:.3g}</b>, {setup.axis.place(at)}"]
            + [f"{name}: {getattr(entry, field):.3g}" for field, name, *_ in BOUNDS]
        )
        for entry, at in zip(radii, setup.grid, strict=False)
    ]
    traces = [
        band(setup.grid, lower, upper, style.RADIUS),
        line(setup.grid, exact, "Exact, between the best lower and upper bounds", style.RADIUS, width=2.5)
        | {"hovertext": hover, "hovertemplate": "%{hovertext}<extra></extra>"},
    ]
    return Chart(
        "Radius of the data",
        _figure(setup, traces, {"range": [0, 1.05 * upper.max(initial=0) or 1]}),
        cursor_layers(setup, len(exact), exact, style.RADIUS),
        "The radius of the smallest ball around the training rows, on the selected columns after scaling. "
        "The band runs between quick approximations that are sure to lie below and above it. Hover for each.",
        note="The wider the rows spread, the more of them a model needs to learn reliably.",
    )
