"""A dendrogram beside its ordered heat map, with a slider for the level at which it is cut."""

import numpy as np

from spsvm_core.groups.correlation import CorrelationTree
from spsvm_core.render.groups.effect import outlines
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Slider, View
from spsvm_core.wording import counted

THRESHOLDS = tuple(percent / 100 for percent in range(30, 100))
MOST_LEAVES = 96
MOST_NAMED = 36
TREE_WIDTH = 0.6  # beside a heat map of width 1; the tree is at negative x, with |r| = 1 at x = 0


def threshold_view(tree: CorrelationTree) -> View:
    """The tree needs two columns or more."""
    shown = tree.excerpt(0.7, MOST_LEAVES)
    d = len(shown.names)
    names = [style.plot_text(name, 24) for name in shown.names]
    places = np.arange(d)
    heat = {
        "type": "heatmap",
        "x": (places + 0.5) / d,
        "y": places,
        "z": (shown.profiles @ shown.profiles.T).astype(float).round(2),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, style.VERMILION], [0.5, style.translucent(style.GREY, 0.08)], [1, style.BLUE]],
        "showscale": False,
        "text": [[f"{row}<br>{column}" for column in names] for row in names],
        "hovertemplate": "%{text}<br>r = %{z}<extra></extra>",
    }
    xs, ys = _branches(shown.joins)
    branches = {"type": "scatter", "mode": "lines", "x": xs, "y": ys, "hoverinfo": "skip"}
    ticks = (0, 0.25, 0.5, 0.75, 1)
    layout = {
        "xaxis": {
            "range": [-TREE_WIDTH - 0.02, 1.005],
            "tickvals": [_across(tick) for tick in ticks],
            "ticktext": [f"{tick:g}" for tick in ticks],
        },
        "yaxis": {
            "range": [d - 0.4, -0.6],
            "side": "right",
            "tickvals": places if d <= MOST_NAMED else [],
            "ticktext": names,
            "tickfont": {"size": 10},
            "showgrid": False,
            "zeroline": False,
        },
    }
    boxes = [
        outlines(
            [(run[0] / d, run[0] - 0.5, (run[-1] + 1) / d, run[-1] + 0.5) for run in shown.clusters(level)]
        )
        for level in THRESHOLDS
    ]
    layers = [
        Layer("cursor", [_across(level) for level in THRESHOLDS], colour=style.ORANGE, size=2.5, name="Cut"),
        Layer("line", [xs for xs, _ in boxes], [ys for _, ys in boxes], size=1.5, name="Group"),
        Layer("bars", colour=style.BLUE, name="Rise together"),
        Layer("bars", colour=style.VERMILION, name="Move oppositely"),
    ]
    chart = Chart(
        "Correlation" + (f": {d} columns from the largest groups" if d < len(tree.names) else ""),
        {"data": [heat, {**branches, "line": {"color": style.GREY, "width": 1.2}}], "layout": layout},
        layers,
        "Two branches meet at the mean correlation between their columns, whatever its sign. "
        "What is joined to the right of the cut makes a group.",
    )
    slider = Slider(
        "Least correlation within a group", [_label(tree, level) for level in THRESHOLDS], "threshold-slider"
    )
    return View(slider, [Cell([chart], columns=12)], row_height=390)


def _label(tree: CorrelationTree, threshold: float) -> str:
    joined = np.concatenate([[False], tree.joins >= threshold])
    n_groups = int((joined[1:] & ~joined[:-1]).sum())
    held = counted(n_groups + int(joined.sum()), "column")
    return f"Correlation of {threshold:.2f} or more: {counted(n_groups, 'group')}, {held}"


def _across(level: float) -> float:
    return TREE_WIDTH * (level - 1)


def _branches(joins: np.ndarray) -> tuple[list[float | None], list[float | None]]:
    xs: list[float | None] = []
    ys: list[float | None] = []

    def node(first: int, last: int) -> tuple[float, float]:
        if first == last:
            return 0.0, first
        cut = first + int(np.argmin(joins[first:last]))
        (x1, y1), (x2, y2), x = node(first, cut), node(cut + 1, last), _across(float(joins[cut]))
        xs.extend([x1, x, x, x2, None])
        ys.extend([y1, y1, y2, y2, None])
        return x, (y1 + y2) / 2

    node(0, len(joins))
    return xs, ys
