"""The figures of a reproduction."""

from typing import Any

import numpy as np

from spsvm_core.render.radius.bounds import QUANTITIES
from spsvm_core.studies.reproduction.agreement import Agreement
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.traces import line

Figure = dict[str, Any]
_PERCENT = {"ticksuffix": "%"}


def _figure(traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any]) -> Figure:
    legend = {"orientation": "h", "y": 1, "yanchor": "bottom", "font": {"size": 11}}
    margin = {"l": 10, "r": 10, "t": 10, "b": 10}
    layout = {"xaxis": x, "yaxis": y, "showlegend": True, "legend": legend, "margin": margin}
    return {"data": traces, "layout": layout}


def agreement_figure(found: Agreement) -> Figure:
    """Each of our errors against the published one."""
    traces, errors = [], []
    for place, (method, title) in enumerate(found.methods.items()):
        points = [
            (entry.published.error, entry.error, case.title)
            for case in found.cases
            if (entry := found.entries.get((case.key, method))) and entry.published
        ]
        if points:
            x, y, text = zip(*points, strict=True)
            errors += [*x, *y]
            marker = {"color": style.CLASS_COLOURS[place], "symbol": style.CLASS_SYMBOLS[place], "size": 9}
            hover = "%{text}: %{y:.1f}% here, %{x:.1f}% in the paper<extra>%{fullData.name}</extra>"
            trace = {"type": "scatter", "mode": "markers", "name": title, "marker": marker}
            traces.append({**trace, "x": x, "y": y, "text": text, "hovertemplate": hover})
    ends = [min(errors) - 1, max(errors) + 1]
    equal = line(ends, ends, "Equal", style.REFERENCE, "dot") | {"hoverinfo": "skip"}
    return _figure(
        [equal, *traces], {"title": "Published error", **_PERCENT}, {"title": "Our error", **_PERCENT}
    )


def path_figures(found: Agreement, case: str, method: str) -> tuple[Figure, Figure]:
    """The test error and the number selected against the budget, with C and C′ tuned for each."""
    entry, budgets = found.entries[case, method], found.budgets(case, method)
    across: dict[str, Any] = {"title": "Budget (ν × features)"}
    if budgets[-1] > 40 * budgets[0]:
        across |= {"type": "log", "tickvals": budgets}
    errors = [
        line(budgets, entry.path(), "Pruned, as in the paper", style.PRUNED, "dash"),
        line(budgets, entry.path("path_wrong_retrained"), "Retrained", style.RETRAINED),
    ]
    if entry.published:
        level = [entry.published.error] * len(budgets)
        errors.append(line(budgets, level, "Published, at its tuned ν", style.REFERENCE, "dot"))
    counts = [line(budgets, entry.path("path_features"), "Selected", style.SELECTED)]
    return (
        _figure(errors, across, {"title": "Test error", **_PERCENT}),
        _figure(counts, across, {"title": "Number selected", "rangemode": "tozero"}),
    )


def radius_figure(found: Agreement) -> Figure:
    """The squared radius and its bounds against the dimension, averaged over the runs."""
    runs = found.results.radii
    traces = [
        line(
            runs[0].dimensions,
            np.mean([run.squared[q.field] for run in runs], axis=0),
            q.name,
            q.colour,
            q.dash,
        )
        for q in QUANTITIES
    ]
    return _figure(traces, {"title": "Dimensions"}, {"title": "Squared radius", "type": "log"})
