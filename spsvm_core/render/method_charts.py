"""The Method view's charts: what is spent, each weight against the cut-off, and the radius."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.setup import Setup
from spsvm_core.selection.greedy_knapsack import for_price
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Chart, Layer
from spsvm_core.summary.charts.path import cursor_layers, path_axis, path_figure
from spsvm_core.summary.charts.traces import line
from spsvm_core.validation.radii import Radii

LEADING_WEIGHTS = 30
BOUNDS = (
    ("half_diameter", "Half diameter", style.LOWER_BOUND, "dash"),
    ("feature_max", "Widest column", style.LOWER_BOUND, "dot"),
    ("jung", "Jung", style.UPPER_BOUND, "dash"),
    ("feature_sum", "Box", style.UPPER_BOUND, "dot"),
    ("lemma", "Paper's bound", style.CLAIMED_BOUND, "dashdot"),
)


def spent_chart(exploration: Exploration) -> Chart:
    setup, words = exploration.setup, budget_words(exploration.setup)
    spent = [words.spent(point.step) for point in exploration.points]
    traces, most = [line(setup.grid, spent, "Selected", style.SELECTED)], max([*spent, 1])
    if None not in (limits := list(map(setup.axis.limit, setup.grid))):
        traces.append(line(setup.grid, limits, "Budget", style.REFERENCE, "dot", 1.5))
        most = setup.grid.max()
    y_axis: dict[str, Any] = {"range": [-0.03 * most, 1.05 * most]}
    if path_axis(setup)["type"] == "log" and most > 100:
        y_axis = {"type": "log", "range": [-0.15, np.log10(most) + 0.1], "dtick": 1}
    return Chart(
        words.spent_title,
        path_figure(setup, traces, y_axis | {"hoverformat": ",~g"}, ticks=4),
        cursor_layers(setup.grid[: len(spent)], spent, style.SELECTED),
        "What the model takes, beside the most that the budget allows.",
    )


def weights_chart(exploration: Exploration) -> Chart:
    setup, steps = exploration.setup, [point.step for point in exploration.points]
    sizes = np.array([step.sizes.ravel() for step in steps if step.sizes is not None])
    chosen = np.array([step.chosen.ravel() for step in steps if step.chosen is not None])
    tied = np.array([step.tied.ravel() for step in steps if step.tied is not None])
    if prices := setup.axis.prices:  # the cut-off is ε for each average price, so what is free has none
        sizes = for_price(sizes, np.array(prices) / np.mean(prices))
        sizes = sizes.clip(max=sizes[np.isfinite(sizes)].max())
    # In order of entry, so that the selection grows from the top; those never selected go by size.
    final = chosen.copy()
    for row, step in zip(final, steps, strict=True):
        if step.proposed is not None and not setup.by_class:
            row[:] = np.isin(np.arange(len(row)), step.selected)
    entry = np.where((chosen | final).any(axis=0), (chosen | final).argmax(axis=0), len(steps))
    shown = np.lexsort((-sizes.max(axis=0), entry))[:LEADING_WEIGHTS]
    sizes, chosen, tied, final = (part[:, shown] for part in (sizes, chosen, tied, final))
    places = np.arange(len(shown))

    def bars(name: str, mask: np.ndarray, colour: str, size: float = 0.68, hollow: bool = False) -> Layer:
        lengths = [row[kept] for row, kept in zip(sizes, mask, strict=True)]
        return Layer("bars", lengths, [places[kept] for kept in mask], colour, size, hollow=hollow, name=name)

    def marks(name: str, mask: np.ndarray, symbol: Any, hollow: bool) -> Layer:
        ends = [row[kept] for row, kept in zip(sizes, mask, strict=True)]
        rows = [places[kept] for kept in mask]
        return Layer("points", ends, rows, style.RETRAINED, 5, symbol=symbol, hollow=hollow, name=name)

    levels = [step.values.get("epsilon") for step in steps]
    layers = [
        bars("Selected", chosen & ~tied, style.SELECTED),
        bars("Tied, selected", chosen & tied, style.TIED),
        bars("Tied, left out", ~chosen & tied, style.TIED, 0.55, hollow=True),
        bars("Dropped", ~chosen & ~tied, style.DROPPED, 0.25),
        Layer("vline", levels, size=1.5, dash="4 3", text=["cut-off ε"]),
    ]
    if (final != chosen).any():
        layers.append(marks("Swapped in", final & ~chosen, "diamond", False))
        layers.append(marks("Swapped out", chosen & ~final, "square", True))
    names = _unit_names(setup, shown)
    y_axis = {
        "range": [max(len(shown), 8) + 0.7, -0.7],
        "tickvals": places,
        "ticktext": [style.plot_text(name, 26) for name in names],
        "showgrid": False,
        "zeroline": False,
        "ticklabelstandoff": 4,
    }
    # Invisible, and there for the whole name on hover.
    hover = {
        "type": "bar",
        "orientation": "h",
        "x": sizes.max(axis=0),
        "y": places,
        "opacity": 0,
        "hovertext": [style.plot_text(name, 80) for name in names],
        "hoverinfo": "text",
    }
    layout = {"xaxis": {"range": [0, 1.04 * sizes.max() or 1]}, "yaxis": y_axis}
    leading = f": the first {len(shown)} of {setup.n_units:,}" if len(shown) < setup.n_units else ""
    return Chart(
        f"Weight of each {setup.noun}{', for its price' * bool(prices)}{leading}",
        {"data": [hover], "layout": layout},
        layers,
        "The size of each weight before pruning, in order of entry. The model pays for the part of a "
        "weight that exceeds the cut-off ε, so many come to rest exactly on it: they are tied.",
    )


def _unit_names(setup: Setup, units: Sequence[int] | np.ndarray) -> list[str]:
    if not setup.by_class:
        return [setup.group_names[unit] for unit in units]
    pairs = (divmod(unit, len(setup.group_names)) for unit in units)
    return [f"{setup.group_names[group]} · {setup.classes[k]}" for k, group in pairs]


def radius_charts(exploration: Exploration) -> list[Chart]:
    radii = [point.radii for point in exploration.points if point.radii is not None]
    return [
        _bounds_chart(exploration.setup, [r.selected for r in radii], "Selected", "on the selected columns"),
        _bounds_chart(
            exploration.setup,
            [r.weighted for r in radii],
            "Weighted",
            "with each column stretched by its weight",
        ),
        *([_product_chart(exploration.setup, radii)] if exploration.setup.task.has_margin else []),
    ]


def _bounds_chart(setup: Setup, bounds: Sequence[Any], tab: str, space: str) -> Chart:
    exact = [entry.exact for entry in bounds]
    traces = [line(setup.grid, exact, "Exact", style.RADIUS, width=2.5)]
    for field, name, colour, dash in BOUNDS:
        traces.append(line(setup.grid, [getattr(entry, field) for entry in bounds], name, colour, dash, 1.3))
    top = 1.05 * max(max(trace["y"], default=0) for trace in traces) or 1
    return Chart(
        "Radius",
        path_figure(setup, traces, {"range": [0, top]}, ticks=4),
        cursor_layers(setup.grid[: len(exact)], exact, style.RADIUS),
        f"The smallest ball around the training rows, {space}. Half the diameter and half the widest "
        "column are lower bounds. Jung's bound and the box around the rows are upper bounds. The paper's "
        "bound, 1.366 half diameters, is sure only up to 13 columns.",
        tab,
    )


def _product_chart(setup: Setup, radii: Sequence[Radii]) -> Chart:
    selected, weighted = [r.selected_product for r in radii], [r.weighted_product for r in radii]
    traces = [
        line(setup.grid, selected, "Selected columns", style.RADIUS, width=2.5),
        line(setup.grid, weighted, "Weighted", style.RADIUS, "dash", 1.5),
    ]
    return Chart(
        "Radius",
        path_figure(setup, traces, {"range": [0, 1.05 * max([*selected, *weighted, 0]) or 1]}, ticks=4),
        cursor_layers(setup.grid[: len(radii)], selected, style.RADIUS),
        "The radius-margin product: the squared radius over the squared margin. A smaller one means a "
        "simpler model. It is not an error rate.",
        "Product",
    )
