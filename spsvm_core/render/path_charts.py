"""The charts of a path, against whatever its slider moves."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.settings import Choice
from spsvm_core.analysis.setup import Setup
from spsvm_core.groups.money import amount, tidy
from spsvm_core.selection.axis import Money
from spsvm_core.selection.greedy_knapsack import for_price
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Chart, Layer
from spsvm_core.summary.charts.traces import band, line
from spsvm_core.summary.slider import spent
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.radii import Radii
from spsvm_core.wording import capitalised

LEADING_WEIGHTS = 30
_RETRAINED = "Retrained is a standard support vector model on the selected features"
_REFINED = "Refined is a ridge-penalised regression on the list after swaps, which are a local search"
BOUNDS = (
    ("half_diameter", "Half diameter", style.LOWER_BOUND, "dash"),
    ("feature_max", "Widest column", style.LOWER_BOUND, "dot"),
    ("jung", "Jung", style.UPPER_BOUND, "dash"),
    ("feature_sum", "Box", style.UPPER_BOUND, "dot"),
    ("lemma", "Paper's bound", style.CLAIMED_BOUND, "dashdot"),
)


def knob_axis(setup: Setup, ticks: int = 7, with_share: bool = True) -> dict[str, Any]:
    """A fixed x axis over the whole grid: logarithmic unless the steps are even."""
    grid = np.sort(setup.grid).astype(float)
    low, high = grid[0], grid[-1]
    logarithmic = low > 0 and len(grid) > 2 and np.diff(grid).max() > 1.5 * np.median(np.diff(grid))
    ends = np.log10([low, high]) if logarithmic else np.array([low, high])
    padding = 0.03 * (ends[1] - ends[0]) or 0.5
    axis = {"type": "log" if logarithmic else "linear", "range": [ends[0] - padding, ends[1] + padding]}
    if setup.axis.share(high) is None:
        return {**axis, "title": setup.axis.title, "dtick": 1 if logarithmic else None}
    if isinstance(setup.axis, Money):
        return axis | _money_ticks(setup.axis, low, high, logarithmic, ticks)
    if logarithmic:
        ladders = [
            [m * 10**p for p in range(7) for m in steps if m * 10**p <= high] for steps in ((1, 3), (1,))
        ]
        values = next((ladder for ladder in ladders if len(ladder) <= ticks), ladders[-1][::2])
    else:
        stride = next(s for s in (1, 2, 5, 10, 20, 50, high) if high / s < ticks)
        values = sorted(
            {1, *range(int(stride), int(high) + 1, int(stride))} - ({2} if stride == 2 else set())
        )
    if not with_share:
        title = {"text": f"{setup.axis.unit.capitalize()}s allowed", "font": {"size": 12}}
        return {**axis, "tickvals": values, "tickformat": ",", "tickangle": 0, "title": title}
    texts = [f"{value:,}<br>{'ν = ' if value == 1 else ''}{setup.axis.text(value)}" for value in values]
    return {**axis, "tickvals": values, "ticktext": texts, "tickangle": 0}


def _money_ticks(axis: Money, low: float, high: float, logarithmic: bool, ticks: int) -> dict[str, Any]:
    title = {"text": f"Money allowed, of {amount(axis.everything)}", "font": {"size": 12}}
    if not logarithmic:
        return {"title": title, "nticks": ticks, "tickformat": ",~g", "tickangle": 0}
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ladders = [
        [value for p in powers for m in steps if low <= (value := tidy(m * 10.0**p)) <= high]
        for steps in ((1, 2, 5), (1, 3), (1,))
    ]
    values = next((ladder for ladder in ladders if len(ladder) <= ticks), ladders[-1][::2]) or [low, high]
    return {"title": title, "tickvals": values, "ticktext": list(map(amount, values)), "tickangle": 0}


def path_figure(
    setup: Setup, traces: list[dict[str, Any]], y_axis: dict[str, Any], ticks: int = 7
) -> dict[str, Any]:
    x_axis = {**knob_axis(setup, ticks), "hoverformat": ",.4~g"}
    title = "Money allowed" if isinstance(setup.axis, Money) else f"Most {setup.axis.unit}s allowed, and ν"
    meta = {"x_title": title}  # for the downloaded figure
    layout = {"xaxis": x_axis, "yaxis": {"hoverformat": ".3~g", **y_axis}, "meta": meta}
    return {"data": traces, "layout": layout}


def cursor_layers(setup: Setup, ready: int, values: Any, colour: str) -> list[Layer]:
    """The slider's place on a chart, with a dot on one of its curves."""
    x = setup.grid[:ready]
    dots = [*values, *[None] * (ready - len(values))]
    return [Layer("cursor", x), Layer("points", x, dots, colour)]


def pick_layers(exploration: Exploration, measure: Measure) -> list[Layer]:
    curve, x = exploration.curve, exploration.setup.grid
    if not len(curve):
        return []
    error, simplest, lowest = (
        curve.error(measure),
        exploration.pick("auto", Choice()),
        curve.pick("min", measure),
    )
    return [
        Layer(
            "points", [x[simplest]], [error[simplest]], size=6, hollow=True, symbol="square", name="Simplest"
        ),
        Layer("points", [x[lowest]], [error[lowest]], size=6, hollow=True, symbol="diamond", name="Lowest"),
    ]


def error_chart(exploration: Exploration, measure: Measure) -> Chart:
    setup, curve = exploration.setup, exploration.curve
    x, error, spread = setup.grid, curve.error(measure), curve.standard_error(measure)
    name = "Refined" if setup.model.refine else "Retrained" if setup.model.refit else "Pruned"
    colour = style.PRUNED if name == "Pruned" else style.RETRAINED
    pruned = np.empty(0) if name == "Pruned" else curve.pruned.error(measure)
    baseline = setup.baseline(measure)
    traces = [
        band(x, error - spread, error + spread, colour),
        line(
            [x[0], x[-1]],
            [baseline] * 2,
            style.plot_text(capitalised(setup.task.guess)),
            style.REFERENCE,
            "dot",
            1.5,
        ),
    ]
    if len(pruned):
        traces.insert(1, line(x, pruned, "Pruned", style.PRUNED, "dash"))
    if not setup.method.is_finished:
        name, colour = setup.method.title, style.RETRAINED
    traces.insert(1, line(x, error, f"{name} ± standard error", colour))
    layers = [
        *cursor_layers(setup, len(exploration.points), error, colour),
        *pick_layers(exploration, measure),
    ]
    top = 1.08 * max([baseline, *(error + spread), *pruned])
    y_axis = {"range": [-0.02 * top, top], "tickformat": measure.tick, "hoverformat": measure.tick}
    return Chart(
        f"{measure.title} on unseen rows",
        path_figure(setup, traces, y_axis),
        layers,
        "Cross-validated: each fold is preprocessed, selected and fitted without the rows that score it. "
        f"{_REFINED if setup.model.refine else _RETRAINED}; pruned is the paper's model with the other "
        "weights set to zero. The square marks the simplest model within one standard error of the lowest. "
        "Click to move the slider.",
    )


def count_chart(exploration: Exploration) -> Chart:
    setup = exploration.setup
    if isinstance(setup.axis, Money):
        return _spending_chart(exploration)
    counts = [spent(point.step) for point in exploration.points]
    traces = [line(setup.grid, counts, "Selected", style.SELECTED)]
    most = max([*counts, 1])
    if None not in (limits := list(map(setup.axis.limit, setup.grid))):
        traces.append(line(setup.grid, limits, "Budget", style.REFERENCE, "dot", 1.5))
        most = setup.grid.max()
    y_axis: dict[str, Any] = {"range": [-0.03 * most, 1.05 * most], "dtick": 1 if most < 5 else None}
    if knob_axis(setup)["type"] == "log" and most > 100:
        y_axis = {"type": "log", "range": [-0.15, np.log10(most) + 0.1], "dtick": 1}
    return Chart(
        f"{setup.axis.unit.capitalize()}s selected",
        path_figure(setup, traces, {**y_axis, "hoverformat": ",d"}, ticks=4),
        cursor_layers(setup, len(counts), counts, style.SELECTED),
        "How many the model selects, beside the most that ν allows.",
    )


def _spending_chart(exploration: Exploration) -> Chart:
    setup, x = exploration.setup, exploration.setup.grid
    amounts = [setup.axis.spent(point.step.selected) for point in exploration.points]
    traces = [line(x, amounts, "Spent", style.SELECTED), line(x, x, "Budget", style.REFERENCE, "dot", 1.5)]
    return Chart(
        "Money spent",
        path_figure(setup, traces, {"range": [-0.03 * x[-1], 1.05 * x[-1]], "hoverformat": ",~g"}, ticks=4),
        cursor_layers(setup, len(amounts), amounts, style.SELECTED),
        "What the selection costs, beside the most that the budget allows.",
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
        *([_product_chart(exploration.setup, radii)] if exploration.setup.classes else []),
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
        cursor_layers(setup, len(exact), exact, style.RADIUS),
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
        cursor_layers(setup, len(radii), selected, style.RADIUS),
        "The radius-margin product: the squared radius over the squared margin. A smaller one means a "
        "simpler model. It is not an error rate.",
        "Product",
    )
