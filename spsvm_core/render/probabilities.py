"""Plotly figures, as plain values, of how true the probabilities are and what acting on them is worth."""

from collections.abc import Sequence

import numpy as np

from spsvm_core.render.validation import MOST_IN_LEGEND
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.traces import Figure, framed, line
from spsvm_core.tasks.calibration import Reliability
from spsvm_core.tasks.evaluation import wilson

_RISKS = np.arange(1, 96) / 100
_SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%", "hoverformat": ".0%", "dtick": 0.25, "zeroline": False}


def probability_figures(
    reliability: Reliability, classes: Sequence[str], costs: Sequence[float] = ()
) -> list[Figure]:
    """The calibration plot and, of two classes, the decision curve."""
    figures = [_calibration_figure(reliability, classes)]
    return figures if len(classes) > 2 else [*figures, _decision_figure(reliability, costs)]


def _calibration_figure(reliability: Reliability, classes: Sequence[str]) -> Figure:
    traces = [
        line([0, 1], [0, 1], "Perfect", style.REFERENCE, "dot", 1.5)
        | {"showlegend": False, "hoverinfo": "skip", "hovertemplate": None}
    ]
    for k in [1] if len(classes) == 2 else range(len(classes)):
        predicted, observed, counts = reliability.bins(k)
        colour = style.BLUE if len(classes) == 2 else style.CLASS_COLOURS[k % len(style.CLASS_COLOURS)]
        trace = line(predicted, observed, style.plot_text(classes[k], 24), colour, width=1.5) | {
            "mode": "lines+markers",
            "customdata": counts,
            "hovertemplate": "%{y} of the %{customdata:,} given about %{x}<extra>%{fullData.name}</extra>",
        }
        if len(classes) == 2:
            _, low, high = np.array(list(map(wilson, observed, counts))).T
            trace["error_y"] = {
                "array": high - observed,
                "arrayminus": observed - low,
                "symmetric": False,
                "thickness": 1,
                "width": 0,
            }
        traces.append(trace)
    of = f" of {style.plot_text(classes[1], 24)}" if len(classes) == 2 else ""
    return framed(
        "Calibration",
        traces,
        320,
        xaxis={**_SHARE, "title": {"text": f"Predicted probability{of}", "standoff": 4}},
        yaxis={**_SHARE, "title": {"text": "Observed share", "standoff": 4}},
        showlegend=2 < len(classes) <= MOST_IN_LEGEND,
    )


def _decision_figure(reliability: Reliability, costs: Sequence[float]) -> Figure:
    model, everyone = reliability.net_benefit(_RISKS)
    top = 1.1 * max(float(reliability.y.mean()), 0.01)
    traces = [
        line(_RISKS, model, "Act on the model", style.BLUE),
        line(_RISKS, everyone, "On everyone", style.ORANGE, "dash", 1.5),
        line([0, 1], [0, 0], "On no one", style.REFERENCE, "dot", 1.5),
    ]
    if costs:
        traces.append(line([costs[0] / sum(costs)] * 2, [0, top], "Your costs", style.GREEN, "dashdot", 1.5))
    return framed(
        "Decision curve",
        [trace | {"hovertemplate": "%{y} at %{x}<extra>%{fullData.name}</extra>"} for trace in traces],
        320,
        xaxis={
            **_SHARE,
            "range": [0, 1],
            "title": {"text": "Probability from which you would act", "standoff": 4},
        },
        yaxis={
            "range": [-0.15 * top, top],
            "hoverformat": ".3f",
            "title": {"text": "Net benefit", "standoff": 12},
        },
    )
