"""The charts of a comparison: error against size, who selects what, and who beats whom."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from spsvm_core.analysis.comparison import OURS, titles
from spsvm_core.analysis.leaderboard import Leaderboard, LeaderboardRow
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.traces import Figure
from spsvm_core.summary.comparison import chance_text

MOST_NAMES = 20
_RIVAL_COLOURS = (style.GREY, style.ORANGE, style.GREEN, style.PURPLE, style.VERMILION)
_DASHES = ("solid", "dash", "dot")
_MARGIN = {"l": 10, "r": 10, "t": 10, "b": 10}
_SHADES = (style.translucent(style.GREY, 0.12), style.translucent(style.SELECTED, 0.6))
Cells = Sequence[Sequence[Any]]


def _look(name: str) -> tuple[str, str, str]:
    """Colour, dash and symbol. A method keeps them whichever others take part; the blues are ν-SP-SVM's."""
    place = list(titles()).index(name)
    symbol = style.CLASS_SYMBOLS[place % len(style.CLASS_SYMBOLS)]
    if name in OURS:
        return *((style.BLUE, "solid"), (style.SKY, "solid"), (style.SKY, "dash"))[place], symbol
    lap, colour = divmod(place - len(OURS), len(_RIVAL_COLOURS))
    return _RIVAL_COLOURS[colour], _DASHES[lap % len(_DASHES)], symbol


def _error_trace(row: LeaderboardRow, leaderboard: Leaderboard) -> dict[str, Any]:
    counts, error = leaderboard.spent(row.run.folds), row.run.folds.error(leaderboard.measure)
    # One point for each size: the marked one, or else the best.
    order = np.lexsort((error, np.arange(len(counts)) != row.index, counts))
    steps = order[np.unique(counts[order], return_index=True)[1]]
    steps = steps[counts[steps] > 0]
    colour, dash, symbol = _look(row.name)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": leaderboard.marked_title(row),
        "x": counts[steps].tolist(),
        "y": leaderboard.measure.shown(error[steps]).tolist(),
        "line": {"color": colour, "dash": dash, "width": 3.5 if row.name in OURS else 1.5},
        "marker": {
            "symbol": symbol,
            "size": np.where(steps == row.index, 12, 6).tolist(),
            "opacity": 1,
            "line": {"width": 0},
        },
        "hovertemplate": "%{y} with %{x:,.1~f}<extra>%{fullData.name}</extra>",
    }


def error_figure(leaderboard: Leaderboard) -> Figure:
    """Each method's error against the number of features that it selects."""
    setup, keep = leaderboard.fits.setup, leaderboard.comparison.keep
    rows = sorted(leaderboard.rows, key=lambda row: list(titles()).index(row.name))
    traces = [_error_trace(row, leaderboard) for row in rows]
    sizes = [size for trace in traces for size in trace["x"]]
    largest = max(sizes, default=1)
    multiples = (1, 2, 3, 5) if largest <= 30 else (1, 3) if largest < 3000 else (1,)
    ticks = [multiple * 10**power for power in range(7) for multiple in multiples]
    dotted = {"type": "line", "line": {"color": style.REFERENCE, "dash": "dot", "width": 1.5}}
    label = {"font": {"size": 11, "color": style.REFERENCE}, "textposition": "end"}
    shapes = []
    # Showing twice gives the errors back.
    errors = leaderboard.measure.shown([value for trace in traces for value in trace["y"]])
    if leaderboard.baseline < 1.3 * max(errors, default=1):
        height = float(leaderboard.measure.shown(leaderboard.baseline))
        level = {"xref": "paper", "x0": 0, "x1": 1, "y0": height, "y1": height}
        shapes.append({**dotted, **level, "label": {**label, "text": setup.task.constant}})
    if keep is not None:
        at = min(keep, setup.axis.spent(range(setup.n_units)))
        shapes.append({**dotted, "yref": "paper", "y0": 0, "y1": 1, "x0": at, "x1": at})
    across = budget_words(setup).spent_title
    layout = {
        "xaxis": {"type": "log", "title": across, "tickvals": ticks, "tickformat": ","},
        "yaxis": {
            "title": f"Cross-validated {leaderboard.measure.name}",
            "tickformat": leaderboard.measure.tick,
        },
        "shapes": shapes,
        "showlegend": True,
        "legend": {
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "font": {"size": 11},
        },
        "margin": _MARGIN,
        "uirevision": "comparison",  # lines that were switched off stay off as results arrive
    }
    return {"data": traces, "layout": layout}


def selecting_rows(leaderboard: Leaderboard) -> list[LeaderboardRow]:
    """A method that keeps everything agrees with every other, which tells nothing."""
    total = leaderboard.fits.setup.n_units
    return [row for row in leaderboard.rows if 0 < len(row.selected) < total and not row.over_budget]


def _grid(
    across: Sequence[str],
    down: Sequence[str],
    z: Cells,
    hover: Cells,
    texts: Cells = (),
    colours: Sequence[str] = _SHADES,
) -> Figure:
    """A table of coloured cells whose `z` runs from 0 to 1."""
    cells = {
        "type": "heatmap",
        "z": z,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[i / (len(colours) - 1), colour] for i, colour in enumerate(colours)],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertext": hover,
        "hoverinfo": "text",
        "hoverongaps": False,
    }
    # A heat map's own text misjudges translucent cells on a dark page; this takes the page's colour.
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": [j for line in texts for j in range(len(line))],
        "y": [i for i, line in enumerate(texts) for _ in line],
        "text": [text for line in texts for text in line],
        "textfont": {"size": 11},
        "hoverinfo": "skip",
    }

    def axis(names: Sequence[str]) -> dict[str, Any]:
        # By position, since two long names may be shortened to the same text.
        ticks = {
            "tickvals": list(range(len(names))),
            "ticktext": [style.plot_text(name, 26) for name in names],
        }
        return {
            **ticks,
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
            "ticklabeloverflow": "allow",
        }

    layout = {
        "xaxis": {**axis(across), "range": [-0.5, len(across) - 0.5], "side": "top", "tickangle": -45},
        "yaxis": {**axis(down), "range": [len(down) - 0.5, -0.5]},
        "margin": {**_MARGIN, "r": 60},
        "height": 130 + max(20, min(30, 290 // len(down))) * len(down),
        "showlegend": False,
    }
    return {"data": [cells, labels], "layout": layout}


def selection_figure(rows: Sequence[LeaderboardRow]) -> Figure:
    """The names that the most methods select."""
    chosen = [set(row.selected) for row in rows]
    votes = Counter(name for row in rows for name in row.selected)
    names = sorted(votes, key=lambda name: (-votes[name], name))[:MOST_NAMES]
    hover = [[f"{style.plot_text(name)}: {votes[name]} of {len(rows)} methods"] * len(rows) for name in names]
    z = [[int(name in selection) for selection in chosen] for name in names]
    return _grid([row.title for row in rows], names, z, hover)


def overlap(first: Sequence[object], second: Sequence[object]) -> float:
    """The Jaccard index: what both select, as a share of what either does."""
    either = len({*first, *second})
    return len({*first} & {*second}) / either if either else 1.0


def overlap_figure(rows: Sequence[LeaderboardRow]) -> Figure:
    """A heat map of how much each two methods' lists share."""
    names = [row.title for row in rows]
    z = [[overlap(a.selected, b.selected) for b in rows] for a in rows]
    hover = [
        [f"{a.title} and {b.title} share {len({*a.selected} & {*b.selected}):,}" for b in rows] for a in rows
    ]
    return _grid(names, names, z, hover, [[f"{100 * share:.0f}" for share in line] for line in z])


def significance_figure(leaderboard: Leaderboard) -> Figure:
    """A heat map of each method against each other: a win, a loss, or the p-value."""
    names, table = [row.title for row in leaderboard.rows], leaderboard.differences
    z: list[list[float | None]] = [[cell.points for cell in line] for line in table]
    texts = [
        [{1.0: "wins", 0.0: "loses"}.get(cell.points, f"{cell.p:.2f}") for cell in line] for line in table
    ]
    for i in range(len(names)):
        z[i][i], texts[i][i] = None, ""
    hover = [
        [f"{title} against {other}: {chance_text(cell.p)}" for other, cell in zip(names, line, strict=True)]
        for title, line in zip(names, table, strict=True)
    ]
    return _grid(names, names, z, hover, texts, (style.translucent(style.VERMILION, 0.45), *_SHADES))
