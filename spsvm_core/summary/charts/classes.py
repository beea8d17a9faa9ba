"""Charts of a label with classes: the rows' scores in lanes, ROC curves and the probabilities."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Chart, Layer
from spsvm_core.summary.charts.traces import Figure, axis_title, framed, guide, line, marker
from spsvm_core.summary.task import MOST_DOTS, dots_note
from spsvm_core.tasks.calibration import Reliability
from spsvm_core.tasks.classification import ClassEvaluation, predicted_classes
from spsvm_core.tasks.evaluation import wilson
from spsvm_core.wording import quoted

if TYPE_CHECKING:
    from spsvm_core.analysis.exploration import Exploration

MOST_LANES = 12
MOST_IN_LEGEND = 12
_CURVE_POINTS = 500
_REACH = 200  # scores go out as whole numbers up to this, which is as fine as a screen shows them
_COUNTED_LANES = 5  # with more, there is no room to write in one
_RISKS = np.arange(1, 96) / 100
_SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%", "hoverformat": ".1%", "dtick": 0.25, "zeroline": False}
_HOVER = {"hovertemplate": "%{y} at %{x}<extra>%{fullData.name}</extra>"}


def own_leads(y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """How far each row's own class is ahead of the best other one. Negative where the model is wrong."""
    if scores.shape[1] == 1:
        return (2 * y - 1) * scores[:, 0]
    is_own = y[:, None] == np.arange(scores.shape[1])
    return scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)


def _squeezed(scores: np.ndarray) -> np.ndarray:
    """Straight near 0 and logarithmic far out, on one scale for all the steps."""
    typical = np.median(np.abs(scores)) or 1
    squeezed = np.arcsinh(2 * scores / typical)
    share = np.clip(squeezed / (np.quantile(np.abs(squeezed), 0.998) or 1), -1, 1)
    return (np.sign(share) * np.ceil(np.abs(share) * _REACH)).astype(int)


def lanes_chart(exploration: Exploration, ids: np.ndarray) -> Chart:
    """The rows' out-of-fold scores at each step, in a lane for each class."""
    setup, steps = exploration.setup, len(exploration.curve)
    y, is_pair = setup.y[setup.tested], len(setup.classes) == 2
    lanes = np.sort(np.argsort(-np.bincount(y), kind="stable")[:MOST_LANES])
    in_lanes = np.flatnonzero(np.isin(y, lanes))
    shown = in_lanes[setup.task.sample(y[in_lanes], MOST_DOTS)]

    def at(index: int) -> tuple[np.ndarray, np.ndarray]:
        found = exploration.out_of_fold(index)
        wrong = np.bincount(y[predicted_classes(found) != y], minlength=len(setup.classes))
        return found[shown, 0] if is_pair else own_leads(y[shown], found[shown]), wrong

    by_step = [point.once("dots", partial(at, i)) for i, point in enumerate(exploration.points[:steps])]
    places = _squeezed(np.array([scores for scores, _ in by_step])) if steps else np.zeros((0, len(shown)))
    sizes = np.bincount(y)
    # A list of one entry would serve the steps that are not ready too.
    waiting = [None] * (len(exploration.points) - steps)
    heights = np.random.default_rng(0).uniform(-1, 1, len(shown))
    is_counted, edge = len(lanes) <= _COUNTED_LANES, 1.04 * _REACH
    size = 3.6 if len(shown) <= 150 and is_counted else 2.4 if is_counted else 1.9
    layers, shades = [Layer("vline", [0], colour=style.REFERENCE, size=1)], []
    for lane, k in enumerate(lanes):
        own = y[shown] == k
        x, names = [*places[:, own], *waiting], [f"Sample {name}" for name in ids[setup.tested[shown[own]]]]
        spread = (lane + 0.34 * heights[own]).round(2)
        layers.append(Layer("points", x, [spread], style.class_colour(k), size, fill=0.8, hints=names))
        side = edge if is_pair and k == 0 else -edge
        shades.append({"x0": 0, "x1": side, "y0": lane - 0.45, "y1": lane + 0.45})
        if is_counted:
            counts = [f"{wrong[k]:,} of {sizes[k]:,} wrong" for _, wrong in by_step]
            layers.append(Layer("points", [side], [lane + 0.45], size=0, text=[*counts, *waiting]))
    sides = (
        [style.plot_text(name, 24) for name in setup.classes]
        if is_pair
        else ["another class", "its own class"]
    )
    shade = {"type": "rect", "fillcolor": style.translucent(style.GREY, 0.11), "line": {"width": 0}}
    layout = {
        "xaxis": {
            "range": [-edge, edge],
            "tickvals": [-_REACH / 2, _REACH / 2],
            "ticktext": [f"← looks like {sides[0]}", f"looks like {sides[1]} →"],
            "tickangle": 0,
            "showgrid": False,
            "zeroline": False,
        },
        "yaxis": {
            "range": [len(lanes) - 0.5, -0.5],
            "tickvals": np.arange(len(lanes)),
            "ticktext": [style.plot_text(setup.classes[k], 16) for k in lanes],
            "ticklabelstandoff": 4,
            "showgrid": False,
            "zeroline": False,
        },
        "shapes": [shade | box for box in shades],
    }
    note = dots_note(len(shown), len(y))
    if len(lanes) < len(setup.classes):
        note += f", from the {len(lanes)} largest classes"
    return Chart(
        "How far the classes pull apart",
        {"data": [], "layout": layout},
        layers,
        "Each row is scored by the model of the fold that left it out. The further from the middle line, the "
        "surer the model is; the far ends are squeezed. Hover over a dot for its name.",
        note=f"{note}, each scored unseen. Those on grey are wrong.",
    )


def _class_line(x: Any, y: Any, k: int, classes: Sequence[str], width: float = 2) -> dict[str, Any]:
    colour = style.BLUE if len(classes) == 2 else style.class_colour(k)
    dash = ("solid", "dash", "dot")[k // len(style.CLASS_COLOURS) % 3]
    return line(x, y, style.plot_text(classes[k], 24), colour, dash, width) | _HOVER


def _shares(title: str, traces: list[dict[str, Any]], x_title: str, y_title: str, n_classes: int) -> Figure:
    axes = {"xaxis": _SHARE | axis_title(x_title), "yaxis": _SHARE | axis_title(y_title)}
    has_legend = 2 < n_classes <= MOST_IN_LEGEND
    return framed(title, traces, 350 if has_legend else 290, **axes, showlegend=has_legend)


def ranking_figures(evaluation: ClassEvaluation, classes: Sequence[str]) -> dict[str, Figure]:
    """ROC and precision-recall curves: of the positive class of two, or of each against the rest."""

    def thinned(x: np.ndarray, y: np.ndarray, k: int) -> dict[str, Any]:
        shown = np.unique(np.linspace(0, len(x) - 1, _CURVE_POINTS).round().astype(int))
        return _class_line(x[shown], y[shown], k, classes)

    roc, precise = [guide([0, 1], [0, 1])], []
    for k in evaluation.ranked_classes:
        roc.append(thinned(*evaluation.roc(k), k))
        precision, recall = evaluation.precision_recall(k)
        precise.append(thinned(recall, precision, k))
        precise[-1]["line"]["shape"] = "hv"
    roc_title, precise_title, found_title = (
        "ROC, each class against the rest",
        "Precision and recall",
        "Sensitivity",
    )
    if len(classes) == 2:
        roc_title, found_title = "ROC curve", f"Sensitivity for {style.plot_text(quoted(classes[1], 20))}"
        precise_title += f" (average {evaluation.average_precision(1):.2f})"
        precise.insert(0, guide([0, 1], [float(evaluation.y.mean())] * 2))
        found, spared, right = evaluation.recall(1), evaluation.recall(0), evaluation.precision(1)
        if found and spared and right:
            roc.append(marker(1 - spared.value, found.value, "At the threshold", style.ORANGE))
            precise.append(marker(found.value, right.value, "At the threshold", style.ORANGE))
    return {
        "roc": _shares(roc_title, roc, "False alarms (1 − specificity)", found_title, len(classes)),
        "precision-recall": _shares(
            precise_title, precise, "Recall (sensitivity)", "Precision", len(classes)
        ),
    }


def probability_figures(
    reliability: Reliability, classes: Sequence[str], costs: Sequence[float] = ()
) -> dict[str, Figure]:
    """The calibration plot and, of two classes, the decision curve."""
    is_pair, traces = len(classes) == 2, [guide([0, 1], [0, 1])]
    for k in [1] if is_pair else range(len(classes)):
        predicted, observed, counts = reliability.bins(k)
        trace = _class_line(predicted, observed, k, classes, 1.5) | {
            "mode": "lines+markers",
            "customdata": counts,
            "hovertemplate": "%{y} of the %{customdata:,} given about %{x}<extra>%{fullData.name}</extra>",
        }
        if is_pair:
            _, low, high = np.array(list(map(wilson, observed, counts))).T
            bars = {"array": high - observed, "arrayminus": observed - low, "symmetric": False}
            trace["error_y"] = bars | {"thickness": 1, "width": 0}
        traces.append(trace)
    across = "Predicted probability" + (f" of {style.plot_text(classes[1], 24)}" if is_pair else "")
    figures = {"calibration": _shares("Calibration", traces, across, "Observed share", len(classes))}
    return figures | ({"decision-curve": _decision_figure(reliability, costs)} if is_pair else {})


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
        [trace | _HOVER for trace in traces],
        xaxis=_SHARE | {"range": [0, 1]} | axis_title("Probability from which you would act"),
        yaxis={"range": [-0.15 * top, top], "hoverformat": ".3f"} | axis_title("Net benefit"),
    )
