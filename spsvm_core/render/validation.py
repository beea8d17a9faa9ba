"""Plotly figures, as plain values, of an assessment and of a permutation test."""

from typing import Any

import numpy as np

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.checks.permutations import PermutationTest
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.render.path_charts import knob_axis
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.traces import Figure, framed, line, marker
from spsvm_core.tasks.classification import ClassEvaluation
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.wording import quoted

MOST_POINTS = 500
MOST_IN_LEGEND = 10
_SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%", "hoverformat": ".1%", "dtick": 0.25, "zeroline": False}


def estimates_figure(assessment: Assessment, exploration: Exploration) -> Figure:
    """The curve, and the nested and held-out figures with their intervals at the chosen point."""
    setup, measure = exploration.setup, assessment.measure
    x, error, here = setup.grid, exploration.curve.error(measure), float(setup.grid[assessment.index])
    guess = setup.baseline(measure)
    traces = [
        line(x, error, "Curve", style.RETRAINED),
        marker(here, error[assessment.index], "Your model", style.RETRAINED) | {"showlegend": False},
    ]
    top = error.max() or 0.01
    for name, predictions, colour, symbol in (
        ("Nested", assessment.nested, style.ORANGE, "diamond"),
        ("Held-out", assessment.held_out, style.GREEN, "square"),
        ("Kept alone", assessment.kept_alone, style.PURPLE, "x"),
    ):
        if predictions is not None:
            value, low, high = predictions.error(measure)
            bar = {"array": [high - value], "arrayminus": [value - low], "symmetric": False, "color": colour}
            traces.append(marker(here, value, name, colour, symbol) | {"error_y": bar})
            top = max(top, high)
    if guess < 1.5 * top:  # a distant baseline would flatten the rest
        traces.append(
            line(
                [x[0], x[-1]],
                [guess] * 2,
                "Guessing" if setup.classes else "The mean",
                style.REFERENCE,
                "dot",
                1.5,
            )
        )
        top = max(top, guess)
    return framed(
        f"{measure.title} against {setup.axis.name}",
        traces,
        xaxis=knob_axis(setup, ticks=5),
        yaxis={"range": [0, 1.08 * top], "tickformat": measure.tick},
    )


def _class_curve(x: np.ndarray, y: np.ndarray, k: int, classes: tuple[str, ...]) -> dict[str, Any]:
    shown = np.unique(np.linspace(0, len(x) - 1, MOST_POINTS).round().astype(int))
    colours = style.CLASS_COLOURS
    colour = style.BLUE if len(classes) == 2 else colours[k % len(colours)]
    dash = ("solid", "dash", "dot")[k // len(colours) % 3]
    trace = line(x[shown], y[shown], style.plot_text(classes[k], 24), colour, dash)
    return trace | {"hovertemplate": "%{y} at %{x}<extra>%{fullData.name}</extra>"}


def _chance(y: list[float]) -> dict[str, Any]:
    return line([0, 1], y, "Chance", style.REFERENCE, "dot", 1.5) | {
        "hoverinfo": "skip",
        "hovertemplate": None,
    }


def _share_axes(x_title: str, y_title: str) -> dict[str, Any]:
    return {
        "xaxis": {**_SHARE, "dtick": 0.5, "title": {"text": x_title, "standoff": 4}},
        "yaxis": {**_SHARE, "title": {"text": y_title, "standoff": 4}},
        "showlegend": False,
    }


def roc_figure(predictions: ClassEvaluation, classes: tuple[str, ...]) -> Figure:
    traces = [_chance([0, 1])]
    traces += [_class_curve(*predictions.roc(k), k, classes) for k in predictions.ranked_classes]
    if len(classes) == 2 and (found := predictions.recall(1)) and (spared := predictions.recall(0)):
        traces.append(marker(1 - spared.value, found.value, "At the threshold", style.ORANGE))
    title = "ROC curve" if len(classes) == 2 else "ROC, each class against the rest"
    whose = f" for {style.plot_text(quoted(classes[1], 20))}" if len(classes) == 2 else ""
    layout = _share_axes("False alarms (1 − specificity)", f"Sensitivity{whose}")
    if 2 < len(classes) <= MOST_IN_LEGEND:
        layout |= {"showlegend": True, "legend": {"x": 1, "xanchor": "right", "y": 0, "yanchor": "bottom"}}
    return framed(title, traces, **layout)


def precision_recall_figure(predictions: ClassEvaluation, classes: tuple[str, ...]) -> Figure:
    traces, title = [], "Precision and recall"
    for k in predictions.ranked_classes:
        precision, recall = predictions.precision_recall(k)
        curve = _class_curve(recall, precision, k, classes)
        traces.append(curve | {"line": curve["line"] | {"shape": "hv"}})
    if len(classes) == 2 and traces:
        traces.insert(0, _chance([float(predictions.y.mean())] * 2))
        title += f" (average {predictions.average_precision(1):.2f})"
        if (found := predictions.recall(1)) and (right := predictions.precision(1)):
            traces.append(marker(found.value, right.value, "At the threshold", style.ORANGE))
    return framed(title, traces, **_share_axes("Recall (sensitivity)", "Precision"))


def permutation_figure(test: PermutationTest, measure: Measure) -> Figure:
    assert test.observed is not None
    top = 1.1 * max(test.observed, *test.shuffled) or 0.01
    counts, edges = np.histogram(test.shuffled, bins=40, range=(0, top))
    bars = {
        "type": "bar",
        "x": (edges[1:] + edges[:-1]) / 2,
        "y": counts,
        "name": "Shuffled labels",
        "marker": {"color": style.GREY},
    }
    real = line([test.observed] * 2, [0, max(counts.max(), 1)], "Real labels", style.ORANGE, width=3)
    return framed(
        f"The lowest cross-validated {measure.name} that the search finds",
        [bars, real | {"hovertemplate": "%{x}<extra>Real labels</extra>"}],
        220,
        xaxis={"range": [-0.02 * top, top], "tickformat": measure.tick},
        yaxis={"title": {"text": "Shuffles"}},
        bargap=0.05,
    )
