"""The Method view's charts: what is spent, each weight against the cut-off, and the radius."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.setup import Setup
from spsvm_core.render.radius.bounds import BOUNDS_HELP, bounds_lines, values_of
from spsvm_core.selection.greedy_knapsack import for_price
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Chart, Layer
from spsvm_core.summary.charts.path import path_chart
from spsvm_core.summary.charts.traces import line

LEADING_WEIGHTS = 30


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


def spent_chart(exploration: Exploration) -> Chart:
    setup, words = exploration.setup, budget_words(exploration.setup)
    spent = [words.spent(point.step) for point in exploration.points]
    traces = [line(setup.grid, spent, "Selected", style.SELECTED)]
    if None not in (limits := list(map(setup.axis.limit, setup.grid))):
        traces.append(line(setup.grid, limits, "Budget", style.REFERENCE, "dot", 1.5))
    about = "What the model takes, beside the most that the budget allows."
    chart = path_chart(setup, words.spent_title, traces, spent, style.SELECTED, about)
    layout = chart.figure["layout"]
    if layout["xaxis"]["type"] == "log" and (most := layout["yaxis"]["range"][1]) > 100:
        layout["yaxis"] |= {"type": "log", "range": [-0.15, np.log10(most) + 0.1], "dtick": 1}
    return chart


def radius_charts(exploration: Exploration) -> list[Chart]:
    setup, radii = exploration.setup, [point.radii for point in exploration.points if point.radii is not None]
    charts = []
    for tab, bounds, space in (
        ("Selected", [own.selected for own in radii], "on the selected columns"),
        ("Weighted", [own.weighted for own in radii], "with each column stretched by its weight"),
    ):
        about = f"The smallest ball around the training rows, {space}. {BOUNDS_HELP}"
        traces, exact = bounds_lines(setup.grid, bounds), values_of(bounds, "exact")
        charts.append(path_chart(setup, "Radius", traces, exact, style.RADIUS, about, tab))
    if setup.task.has_margin:
        products = [own.selected_product for own in radii]
        traces = [
            line(setup.grid, products, "Selected columns", style.RADIUS, width=2.5),
            line(setup.grid, [own.weighted_product for own in radii], "Weighted", style.RADIUS, "dash", 1.5),
        ]
        about = "The squared radius over the squared margin. Smaller means simpler. It is not an error rate."
        charts.append(path_chart(setup, "Radius", traces, products, style.RADIUS, about, "Product"))
    return charts
