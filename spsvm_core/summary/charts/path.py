"""Charts along a path: its x axis, the slider's cursor, and the one chart of the error."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.setup import Setup
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Chart, Layer
from spsvm_core.summary.charts.traces import Figure, band, framed, line, marker
from spsvm_core.tasks.evaluation import Estimate, Measure

MARK_SYMBOLS: dict[str, Any] = {"Simplest": "square", "Lowest": "diamond", "Best": "diamond"}
_CUT_FROM = 0.6  # the gap up to the baseline, over the curve's own span, at which the axis is cut


def path_axis(setup: Setup, ticks: int = 7, with_share: bool = True) -> dict[str, Any]:
    """A fixed x axis over the whole grid, with about so many ticks. `with_share` writes ν under each."""
    grid = np.sort(setup.grid).astype(float)
    low, high = grid[0], grid[-1]
    is_log = low > 0 and len(grid) > 2 and np.diff(grid).max() > 1.5 * np.median(np.diff(grid))
    ends = np.log10([low, high]) if is_log else np.array([low, high])
    padding = 0.03 * (ends[1] - ends[0]) or 0.5
    axis = {"type": "log" if is_log else "linear", "range": [ends[0] - padding, ends[1] + padding]}
    return axis | {"hoverformat": ",.4~g"} | budget_words(setup).ticks(low, high, is_log, ticks, with_share)


def _path_figure(
    setup: Setup,
    traces: list[dict[str, Any]],
    y_axis: dict[str, Any],
    ticks: int = 7,
    with_share: bool = True,
) -> Figure:
    """A live chart's figure, with `path_axis` across."""
    layout = {
        "xaxis": path_axis(setup, ticks, with_share) | {"showgrid": False, "ticks": "outside", "ticklen": 3},
        "yaxis": {"hoverformat": ".3~g", "zeroline": False, "ticklabelstandoff": 4, **y_axis},
        "meta": {"x_title": setup.axis.title},  # for the downloaded figure
    }
    return {"data": traces, "layout": layout}


def _cursor_layers(places: Any, values: Any, colour: str) -> list[Layer]:
    """The slider's place at each step that is ready, with a dot on a curve as far as that has got."""
    dots = [*values, *[None] * (len(places) - len(values))]
    return [Layer("cursor", places), Layer("points", places, dots, colour)]


def path_chart(
    setup: Setup,
    title: str,
    traces: list[dict[str, Any]],
    dots: Any,
    colour: str,
    about: str,
    tab: str = "",
    with_share: bool = True,
) -> Chart:
    """Lines from 0 up, along the path. `dots` has one for each step that is ready."""
    values = np.concatenate([trace["y"] for trace in traces])
    y_axis = {"range": [0, 1.06 * values[np.isfinite(values)].max(initial=0) or 1]}
    figure = _path_figure(setup, traces, y_axis, 4 if with_share else 7, with_share)
    return Chart(title, figure, _cursor_layers(setup.grid[: len(dots)], dots, colour), about, tab)


class ErrorLine(NamedTuple):
    """Another curve to show beside a path's own."""

    name: str
    x: Any
    error: Any
    colour: str = style.REFERENCE


def error_chart(
    exploration: Exploration,
    measure: Measure,
    *,
    marks: Mapping[str, int] | None = None,
    stated: Sequence[Estimate] = (),
    beside: Sequence[ErrorLine] = (),
    name: str = "Cross-validated",
    about: str = "",
    x_axis: dict[str, Any] | None = None,
    places: Sequence[float] | None = None,
) -> Chart:
    """The cross-validated measure along a path, as far as it has got.

    `marks` names some steps, and `stated` has each step's figure to report. `about` adds to the help.
    With `x_axis`, `places` may put the steps elsewhere than at the slider's values.
    """
    setup, curve, ready = exploration.setup, exploration.curve, len(exploration.points)
    x = setup.grid if places is None else np.array(places)
    error, spread = curve.error(measure)[: len(x)], curve.standard_error(measure)[: len(x)]
    baseline = setup.baseline(measure)
    reach = np.concatenate([error - spread, error + spread, np.ravel(stated), *(own.error for own in beside)])
    y_axis, level = _error_axis(reach, baseline, measure)
    shown = measure.shown

    def trace(own: ErrorLine, **look: Any) -> dict[str, Any]:
        across = np.asarray(own.x)[: len(own.error)]
        # A larger budget can select fewer columns. The line passes over such steps, so as not to double back.
        drawn = slice(None) if places is None else across >= np.maximum.accumulate(across)
        errors = np.asarray(own.error)[drawn]
        hover = {"hovertext": list(map(measure.text, errors)), "hovertemplate": "%{hovertext} at %{x}"}
        return line(across[drawn], shown(errors), style.plot_text(own.name, 46), own.colour, **look) | hover

    traces = (
        [band(x, shown(error - spread), shown(error + spread), style.RETRAINED)] if places is None else []
    )
    traces.append(trace(ErrorLine(name, x, error, style.RETRAINED), width=2.5))
    traces += [trace(own, dash="dash", width=1.5) for own in beside]
    guess = f"{setup.task.constant}: {measure.text(baseline)}"
    layers = [
        Layer("hline", y=[shown(level)], colour=style.REFERENCE, size=1.5, dash="2 3", text=[guess]),
        *_cursor_layers(x[:ready], shown(error[:ready]), style.RETRAINED),
    ]
    for title, step in (marks or {}).items():
        look = {"size": 6, "hollow": True, "symbol": MARK_SYMBOLS[title], "name": title}
        layers.append(Layer("points", [x[step]], [shown(error[step])], **look))
    if len(stated):
        # A list of one entry would serve the steps that are not ready too.
        values, *ends = shown([*stated, *[[np.nan] * 3] * (ready - len(stated))]).T
        layers.append(Layer("line", np.outer(x[:ready], [1, 1]), np.transpose(ends), style.STATED, 2.5))
        layers.append(Layer("points", x[:ready], values, style.STATED, 4, name="To report"))
        about += " To report: the figure at the slider, allowing for its choice, with its 95% interval."
    y_axis |= {"range": np.sort(shown(y_axis["range"])), "tickvals": shown(y_axis["tickvals"])}
    figure = _path_figure(setup, traces, y_axis, with_share=False)
    figure["layout"] |= {"hovermode": "x"} | ({"xaxis": x_axis} if x_axis else {})
    if level != baseline:
        cut = {"xref": "paper", "x": 0, "xanchor": "right", "xshift": -10, "showarrow": False, "text": "≈"}
        figure["layout"]["annotations"] = [cut | {"y": y_axis["tickvals"][-2:].mean()}]
    return Chart(
        f"{measure.title} on unseen rows",
        figure,
        layers,
        "The rows are cut into folds. Each fold is scored by a model that was selected and fitted without "
        f"it, and a band is ± one standard error. {about.strip()} Click to move the slider.",
    )


def _error_axis(reach: np.ndarray, baseline: float, measure: Measure) -> tuple[dict[str, Any], float]:
    """An axis that the curve fills, and where on it the baseline goes: above a cut, if it is far off."""
    low, high = (max(reach.min(), 0), reach.max()) if len(reach) else (0, baseline)
    low = min(low, baseline)
    span = max(high - low, 0.05 * baseline) or 1
    low, high = low - 0.08 * span, low + 1.04 * span
    is_cut = baseline > high + _CUT_FROM * span
    level = high + 0.24 * span if is_cut else baseline
    values = style.round_values(max(low, 0), high if is_cut else max(high, baseline))
    texts = list(map(measure.text, values))
    if is_cut:
        values, texts = [*values, level], [*texts, measure.text(baseline)]
    top = max(high, level + 0.13 * (level - low))
    return {"range": [low, top], "tickvals": values, "ticktext": texts}, level


def at_step(chart: Chart, index: int, height: int = 290) -> Figure:
    """A live chart of lines and points as a figure that stands alone, with its slider at one step."""

    def now(per_step: Any) -> Any:
        return per_step[0 if len(per_step) == 1 else index]

    traces, shapes = [own | {"showlegend": "name" in own} for own in chart.figure["data"]], []
    for layer in chart.layers:
        colour = style.GREY if layer.colour == "currentColor" else layer.colour
        if layer.kind == "hline":
            label = {"text": style.plot_text(now(layer.text)), "textposition": "end", "font": {"size": 11}}
            level = {"xref": "paper", "x0": 0, "x1": 1, "y0": now(layer.y), "y1": now(layer.y)}
            shapes.append({"type": "line", "line": {"color": colour, "dash": "dot"}, "label": label, **level})
        elif layer.kind == "line":
            traces.append(line(now(layer.x), now(layer.y), "", colour) | {"showlegend": False})
        elif layer.kind == "points":
            symbol = layer.symbol + ("-open" if layer.hollow else "")
            dot = marker(now(layer.x), now(layer.y), layer.name or "This model", colour, symbol)
            traces.append(dot | {"showlegend": bool(layer.name)})
    return framed(chart.title, traces, height, **chart.figure["layout"], shapes=shapes)
