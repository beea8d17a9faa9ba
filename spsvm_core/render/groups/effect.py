"""What groups do to a path: the error before and after an edit, a map of the groups, and when each enters."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.setup import Setup
from spsvm_core.render.controls import count_readout, path_slider, price_readout, stated_readout
from spsvm_core.selection.model import Step
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Panel, Row, View
from spsvm_core.summary.charts.path import ErrorLine, error_chart, path_axis
from spsvm_core.summary.selection import columns_in
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.wording import counted

MOST_TILES = 60
MOST_BARS = 14
MOST_LISTED = 500
SENTENCE_LENGTH = 64  # of the names in it, so that it takes two lines
MAP_SIZE = (320, 220)  # about its size in pixels, for judging which names fit
SHADES = (0.08, 0.2, 0.32, 0.44)  # opacity by quarter of the largest weight
SELECTED_SHADE = 0.2  # added, so that a light selected tile is still plainly blue
ROW_HEIGHT = "clamp(2.7em, (100vh - 24.5em) / 9, 5em)"

Box = tuple[float, float, float, float]  # left, top, right, bottom


def effect_view(assessment: Assessment, before: Exploration | None, edit: str) -> View:
    """`assessment` needs at least one point. `before` is the same analysis without `edit`."""
    after, measure = assessment.exploration, assessment.measure
    names = after.setup.group_names
    short = dict(zip(names, _without_shared_start(names), strict=True))
    order, entries = _entries(after)
    chosen = [set(point.step.selected.tolist()) for point in after.points]
    selected = [[names[group] for group in order[:MOST_LISTED] if group in step] for step in chosen]
    # With no groups every tile would be the same size.
    maps = [_map(after, order)] if after.setup.is_grouped else []
    slider = path_slider(after, {}, "Budget ν: the most groups that the model may use")
    return View(
        slider=slider,
        readouts=[price_readout(after) or count_readout(after), stated_readout(assessment)],
        sentences=[
            _naming([short[name] for name in shown], len(step))
            for shown, step in zip(selected, chosen, strict=True)
        ],
        cells=[
            Cell([_error_chart(after, before, edit, measure)], columns=12, rows=4),
            Cell([*maps, _entry_chart(after, order, entries)], columns=12, rows=5),
        ],
        panels=[_entry_panel(after, order, entries)],
        row_height=ROW_HEIGHT,
        announced=selected,
    )


def _naming(names: list[str], count: int) -> str:
    fitting = max(int((np.cumsum([len(name) + 2 for name in names]) <= SENTENCE_LENGTH).sum()), 1)
    more = f" and {count - fitting:,} more" if count > fitting else ""
    return f"Selected: {', '.join(names[:fitting])}{more}." if names else "Nothing is selected here."


def _weights(setup: Setup, step: Step) -> np.ndarray:
    if step.sizes is not None:
        return step.sizes.sum(axis=0)
    by_column = np.zeros(len(setup.column_names))
    if step.predictor.feature_map is None:
        by_column[step.predictor.columns] = np.abs(step.predictor.coef).sum(axis=0)
    return np.array([by_column[members].sum() for members in setup.layout.groups.values()])


def _entries(exploration: Exploration) -> tuple[list[int], np.ndarray]:
    """The groups in order of entry, and each group's first step, or the number of steps if it has none."""
    points = exploration.points
    entries = np.full(len(exploration.setup.group_names), len(points))
    for index in reversed(range(len(points))):
        entries[points[index].step.selected] = index
    return np.lexsort((-_weights(exploration.setup, points[-1].step), entries)).tolist(), entries


def _size(setup: Setup, group: int) -> int:
    return len(set(setup.preprocessor.sources_[setup.layout.groups[setup.group_names[group]]]))


def _error_by_columns(exploration: Exploration, measure: Measure) -> tuple[list[float], np.ndarray]:
    """With prices, by what is spent."""
    setup, steps = exploration.setup, [point.step for point in exploration.points]
    kept = len(set(setup.preprocessor.sources_[setup.layout.always_keep]))
    columns = [
        setup.axis.spent(s.selected) if setup.axis.prices else columns_in(setup, s) + kept for s in steps
    ]
    return columns, exploration.curve.error(measure)[: len(columns)]


def _error_chart(after: Exploration, before: Exploration | None, edit: str, measure: Measure) -> Chart:
    # Against columns, since a budget of three groups and one of three features are not the same size.
    columns, _ = _error_by_columns(after, measure)
    is_priced, beside = bool(after.setup.axis.prices), []
    if before is not None and bool(before.setup.axis.prices) == is_priced:
        beside.append(ErrorLine(f"Before: {edit[:1].lower()}{edit[1:]}", *_error_by_columns(before, measure)))
    counts = [*columns, *(count for own in beside for count in own.x)]
    least, most = min(filter(None, counts), default=1), max(counts) or 1
    x_axis: dict[str, Any] = {"range": [0, 1.04 * most]}
    if most > 60 * least:
        x_axis = {"type": "log", "range": [np.log10(least) - 0.05, np.log10(most) + 0.1], "dtick": 1}
    x_axis["title"] = "Money spent" if is_priced else "Columns in the model"
    about = "Before is without the last edit that changed the model, on the same folds."
    return error_chart(after, measure, beside=beside, name="Now", about=about, x_axis=x_axis, places=columns)


def tiles(areas: Sequence[float], box: Box) -> list[Box]:
    """Divide a box in proportion to ``areas``, in their order, by halving its longer side again and again."""
    if len(areas) == 1:
        return [box]
    shares = np.cumsum(areas)[:-1] / sum(areas)
    cut = int(np.argmin(np.abs(shares - 0.5)))
    left, top, right, bottom = box
    if right - left >= 1.6 * (bottom - top):  # wide tiles hold names better than square ones
        middle = left + shares[cut] * (right - left)
        halves = (left, top, middle, bottom), (middle, top, right, bottom)
    else:
        middle = top + shares[cut] * (bottom - top)
        halves = (left, top, right, middle), (left, middle, right, bottom)
    return tiles(areas[: cut + 1], halves[0]) + tiles(areas[cut + 1 :], halves[1])


def outlines(boxes: Sequence[Box]) -> tuple[list[float | None], list[float | None]]:
    """The x and y of a line that goes round each box."""
    xs = [x for left, _, right, _ in boxes for x in (left, right, right, left, left, None)]
    ys = [y for _, top, _, bottom in boxes for y in (top, top, bottom, bottom, top, None)]
    return xs, ys


def _map(exploration: Exploration, order: list[int]) -> Chart:
    setup, steps, shown = exploration.setup, [p.step for p in exploration.points], order[:MOST_TILES]
    sizes = [_size(setup, group) for group in shown]
    boxes = np.array(tiles(sizes, (0, 0, *MAP_SIZE)), dtype=float).round(1)
    spans = boxes[:, 2:] - boxes[:, :2]
    boxes += np.minimum(spans / 4, 1) @ np.array([[1, 0, -1, 0], [0, 1, 0, -1]])
    weights = np.array([_weights(setup, step)[shown] for step in steps])
    peaks = np.maximum(weights.max(axis=1, keepdims=True), 1e-300)
    shades = np.minimum(len(SHADES) * weights // peaks, len(SHADES) - 1)
    selected = np.array([np.isin(shown, step.selected) for step in steps])

    layers = []
    for colour, state, base in ((style.DROPPED, ~selected, 0), (style.SELECTED, selected, SELECTED_SHADE)):
        for shade, opacity in enumerate(SHADES):
            xs, ys = zip(*(outlines(list(boxes[mask])) for mask in state & (shades == shade)), strict=True)
            layers.append(Layer("line", xs, ys, colour, size=0.5, fill=base + opacity))
    layers += [
        Layer("bars", colour=style.SELECTED, name="Selected"),
        Layer("bars", colour=style.DROPPED, name="Dropped"),
    ]
    names = [setup.group_names[group] for group in shown]
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": boxes[:, [0, 2]].mean(axis=1),
        "y": boxes[:, [1, 3]].mean(axis=1),
        "text": [
            _tile_label(name, width, height)
            for name, (width, height) in zip(_without_shared_start(names), spans, strict=True)
        ],
        "hovertext": [
            f"{style.plot_text(n, 50)}<br>{counted(s, 'column')}" for n, s in zip(names, sizes, strict=True)
        ],
        "hoverinfo": "text",
    }
    layout = {
        "xaxis": {"range": [0, MAP_SIZE[0]], "visible": False},
        "yaxis": {"range": [MAP_SIZE[1], 0], "visible": False},
        "margin": {"l": 0, "r": 0, "t": 4, "b": 0},
    }
    return Chart(
        "Size and weight" + (f": first {len(shown)}" if len(shown) < len(order) else ""),
        {"data": [labels], "layout": layout},
        layers,
        "A tile's area is its number of columns, and the stronger its colour, the more weight it carries "
        "before pruning. The first to enter are at the top left.",
        "Map",
    )


def _tile_label(name: str, width: float, height: float) -> str:
    letters, n_lines = int(width / (7 if name.isupper() else 5.6)), int(height / 14)
    if letters < 5 or not n_lines:
        return " "
    lines = textwrap.wrap(name.replace("_", " "), letters, break_long_words=False) or [""]
    lines = [*lines[: n_lines - 1], " ".join(lines[n_lines - 1 :])]
    cut = (text if len(text) <= letters else f"{text[: letters - 1]}…" for text in lines if text)
    return "<br>".join(map(style.plot_text, cut))


def _without_shared_start(names: list[str]) -> list[str]:
    """HALLMARK_HYPOXIA and its like have little room, and need it for what tells them apart."""
    start = names[0].partition("_")[0] + "_"
    shared = len(names) > 1 and all(name.startswith(start) and len(name) > len(start) + 3 for name in names)
    return [name.removeprefix(start) for name in names] if shared else names


def _entry_chart(exploration: Exploration, order: list[int], entries: np.ndarray) -> Chart:
    setup, ready = exploration.setup, len(exploration.points)
    symbol = setup.axis.symbol
    shown = [group for group in order[:MOST_BARS] if entries[group] < ready]
    names = [setup.group_names[group] for group in shown]
    xs: list[float | None] = []
    ys: list[int | None] = []
    for row, group in enumerate(shown):
        xs += [setup.grid[i] if group in p.step.selected else None for i, p in enumerate(exploration.points)]
        xs, ys = [*xs, None], [*ys, *[row] * ready, None]
    spans = {
        "type": "scatter",
        "mode": "lines",
        "x": xs,
        "y": ys,
        "line": {"color": style.translucent(style.SELECTED, 0.4), "width": 5},
        "hoverinfo": "skip",
    }
    starts = {
        "type": "scatter",
        "mode": "markers",
        "x": setup.grid[entries[shown]],
        "y": list(range(len(shown))),
        "marker": {"color": style.SELECTED, "size": 8},
        "hovertext": [
            f"{style.plot_text(name, 50)}<br>"
            f"enters at {symbol} = {setup.axis.text(setup.grid[entries[group]])}"
            for name, group in zip(names, shown, strict=True)
        ],
        "hoverinfo": "text",
    }
    y_axis = {
        "range": [max(len(shown), 4) - 0.4, -0.6],
        "tickvals": list(range(len(shown))),
        "ticktext": [style.plot_text(name, 20) for name in _without_shared_start(names or [""])],
        "zeroline": False,
    }
    return Chart(
        f"When each enters{f': first {len(shown)}' if (entries < ready).sum() > len(shown) else ''}",
        {"data": [spans, starts], "layout": {"xaxis": path_axis(setup, ticks=4), "yaxis": y_axis}},
        [Layer("cursor", setup.grid[:ready])],
        f"The dot is the first {symbol} at which it is selected, and the bar shows where it stays so. "
        "The table below lists the rest. Click to move the slider.",
        "Entry",
    )


def _entry_panel(exploration: Exploration, order: list[int], entries: np.ndarray) -> Panel:
    setup, ready = exploration.setup, len(exploration.points)
    entered = [group for group in order if entries[group] < ready]
    sizes = {group: [f"{_size(setup, group):,}"] * setup.is_grouped for group in entered[:MOST_LISTED]}
    rows = [
        Row([setup.group_names[group], *size, f"{setup.grid[entries[group]]:,.6g}"])
        for group, size in sizes.items()
    ]
    notes = [f"The first {MOST_LISTED} of {len(entered):,}."] * (len(entered) > MOST_LISTED)
    if (rest := len(order) - len(entered)) and ready == len(setup.grid):
        notes.append(f"{counted(rest, 'other is', 'others are')} never selected.")
    header = [setup.noun.capitalize(), *["Columns"] * setup.is_grouped, f"Enters when {setup.axis.name} is"]
    return Panel("Order of entry", header, [rows], [" ".join(notes)], columns=12, numeric=[1, 2])
