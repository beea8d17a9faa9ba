"""The charts of a comparison: error against size, who selects what, and who beats whom."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from spsvm_core.analysis.comparing import BUDGETS, OURS, TITLES
from spsvm_core.analysis.standings import Row, Standings, chance_text
from spsvm_core.evaluation.comparison import overlap
from spsvm_core.plots import style

MOST_NAMES = 25
_RIVAL_COLOURS = (style.GREY, style.ORANGE, style.GREEN, style.PURPLE, style.VERMILION)
_DASHES = ("solid", "dash", "dot")
_MARGIN = {"l": 10, "r": 10, "t": 10, "b": 10}
Figure = dict[str, Any]


def _look(name: str) -> tuple[str, str, str]:
    """Colour, dash and symbol. A method keeps them whichever others take part; the blues are ν-SP-SVM's."""
    place = list(TITLES).index(name)
    symbol = style.CLASS_SYMBOLS[place % len(style.CLASS_SYMBOLS)]
    if name in OURS:
        return (style.BLUE, style.SKY)[place], "solid", symbol
    lap, colour = divmod(place - len(OURS), len(_RIVAL_COLOURS))
    return _RIVAL_COLOURS[colour], _DASHES[lap % len(_DASHES)], symbol


def _error_trace(row: Row, standings: Standings) -> dict[str, Any]:
    counts, error = row.run.folds.counts, row.run.folds.curve.error(standings.measure)
    # One point for each size: the marked one, or else the best.
    order = np.lexsort((error, np.arange(len(counts)) != row.index, counts))
    steps = order[np.unique(counts[order], return_index=True)[1]]
    steps = steps[counts[steps] > 0]
    colour, dash, symbol = _look(row.name)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": row.title,
        "x": counts[steps].tolist(),
        "y": error[steps].tolist(),
        "line": {"color": colour, "dash": dash, "width": 3.5 if row.name in OURS else 1.5},
        "marker": {
            "symbol": symbol,
            "size": np.where(steps == row.index, 11, 5).tolist(),
            "opacity": 1,
            "line": {"width": 0},
        },
        "hovertemplate": "%{y:.1%} with %{x:,.1~f}<extra>%{fullData.name}</extra>",
    }


def error_figure(standings: Standings) -> Figure:
    setup, keep = standings.race.setup, standings.comparison.keep
    rows = sorted(standings.rows, key=lambda row: list(TITLES).index(row.name))
    traces = [_error_trace(row, standings) for row in rows]
    sizes = [size for trace in traces for size in trace["x"]]
    ticks = [size for size in BUDGETS if size <= max(sizes, default=1)]
    ticks = [size for size in ticks if len(ticks) < 9 or str(size)[0] in ("125" if len(ticks) < 14 else "13")]
    ticks = [size for size in ticks if size != 15 and max(sizes, default=1) < 3000] or [
        1,
        10,
        100,
        1000,
        10_000,
    ]
    dotted = {"type": "line", "line": {"color": style.REFERENCE, "dash": "dot", "width": 1.5}}
    label = {"font": {"size": 11, "color": style.REFERENCE}, "textposition": "end"}
    shapes = []
    if standings.baseline < 1.3 * max((error for trace in traces for error in trace["y"]), default=1):
        level = {"xref": "paper", "x0": 0, "x1": 1, "y0": standings.baseline, "y1": standings.baseline}
        shapes.append({**dotted, **level, "label": {**label, "text": "Always the largest class"}})
    if keep is not None:
        at = min(keep, setup.n_units)
        shapes.append({**dotted, "yref": "paper", "y0": 0, "y1": 1, "x0": at, "x1": at})
    layout = {
        "xaxis": {"type": "log", "title": f"Selected {setup.noun}s", "tickvals": ticks, "tickformat": ","},
        "yaxis": {"title": f"Cross-validated {standings.measure_name}", "tickformat": ".1~%"},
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


def selecting_rows(standings: Standings) -> list[Row]:
    """A method that keeps everything agrees with every other, which tells nothing."""
    return [row for row in standings.rows if 0 < len(row.selected) < standings.race.setup.n_units]


def _grid(across: Sequence[str], down: Sequence[str], colours: Sequence[str], **cells: Any) -> Figure:
    """A table of coloured cells whose `z` runs from 0 to 1."""
    scale = [[i / (len(colours) - 1), colour] for i, colour in enumerate(colours)]
    trace = {"type": "heatmap", "zmin": 0, "zmax": 1, "colorscale": scale, "showscale": False, **cells}

    def axis(names: Sequence[str]) -> dict[str, Any]:
        # By position, since two long names may be shortened to the same text.
        texts = [style.plot_text(name, 26) for name in names]
        plain = {"showgrid": False, "zeroline": False, "fixedrange": True}
        return {"tickvals": list(range(len(names))), "ticktext": texts, **plain}

    layout = {
        "xaxis": {**axis(across), "side": "top", "tickangle": -45},
        "yaxis": {**axis(down), "autorange": "reversed"},
        "margin": _MARGIN,
        "height": 150 + max(20, min(30, 300 // len(down))) * len(down),
    }
    return {"data": [{**trace, "xgap": 2, "ygap": 2, "hoverinfo": "text"}], "layout": layout}


_SHADES = (style.translucent(style.GREY, 0.12), style.translucent(style.SELECTED, 0.8))


def selection_figure(rows: Sequence[Row]) -> Figure:
    """The names that the most methods select."""
    chosen = [set(row.selected) for row in rows]
    votes = Counter(name for row in rows for name in row.selected)
    names = sorted(votes, key=lambda name: (-votes[name], name))[:MOST_NAMES]
    hover = [[f"{style.plot_text(name)}: {votes[name]} of {len(rows)} methods"] * len(rows) for name in names]
    z = [[int(name in selection) for selection in chosen] for name in names]
    return _grid([row.title for row in rows], names, _SHADES, z=z, hovertext=hover)


def overlap_figure(rows: Sequence[Row]) -> Figure:
    titles = [row.title for row in rows]
    z = [[overlap(a.selected, b.selected) for b in rows] for a in rows]
    hover = [
        [f"{a.title} and {b.title} share {len({*a.selected} & {*b.selected}):,}" for b in rows] for a in rows
    ]
    return _grid(
        titles, titles, _SHADES, z=z, hovertext=hover, texttemplate="%{z:.0%}", textfont={"size": 11}
    )


def significance_figure(standings: Standings) -> Figure:
    titles, z, text, hover = [row.title for row in standings.rows], [], [], []
    for i, against in enumerate(standings.differences):
        points = [float(cell.excess < 0) if cell.is_significant else 0.5 for cell in against]
        z.append([None if j == i else point for j, point in enumerate(points)])
        words = [{1.0: "wins", 0.5: "", 0.0: "loses"}[point] for point in points]
        chances = [chance_text(cell.p) for cell in against]
        text.append(
            [
                (word or f"{cell.p:.2f}") * (j != i)
                for j, (word, cell) in enumerate(zip(words, against, strict=True))
            ]
        )
        hover.append([f"{titles[i]} against {other}: {p}" for other, p in zip(titles, chances, strict=True)])
    colours = (style.translucent(style.VERMILION, 0.6), *_SHADES)
    return _grid(
        titles, titles, colours, z=z, text=text, hovertext=hover, texttemplate="%{text}", hoverongaps=False
    )
