"""The pieces of a Plotly figure, as plain values, which are far quicker to build than Plotly's objects."""

from typing import Any

import numpy as np

from spsvm_core.summary.charts import style

Figure = dict[str, Any]


def framed(title: str, traces: list[dict[str, Any]], height: int = 290, **layout: Any) -> Figure:
    return {
        "data": traces,
        "layout": {
            "title": {"text": title, "font": {"size": 14}, "x": 0, "y": 1, "yanchor": "top", "pad": {"t": 6}},
            "height": height,
            "margin": {"l": 0, "r": 18, "t": 30, "b": 0},
            "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
            "dragmode": False,
            **layout,
        },
    }


def marker(x: float, y: Any, name: str, colour: str, symbol: str = "circle") -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [x],
        "y": [y],
        "name": name,
        "marker": {"color": colour, "size": 10, "symbol": symbol},
        "hovertemplate": "%{y}<extra>%{fullData.name}</extra>",
    }


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid", width: float = 2) -> dict[str, Any]:
    """A trace through `y`, which may end before `x` does."""
    return {
        "type": "scatter",
        "mode": "lines" if len(y) > 1 else "lines+markers",
        "x": x[: len(y)],
        "y": y,
        "name": name,
        "line": {"color": colour, "dash": dash, "width": width},
        "hovertemplate": "%{y} at %{x:,}<extra>%{fullData.name}</extra>",
    }


def band(x: Any, low: np.ndarray, high: np.ndarray, colour: str) -> dict[str, Any]:
    """A shaded trace from `low` to `high`, which may end before `x` does."""
    reached = x[: len(low)]
    return {
        "type": "scatter",
        "mode": "none",
        "x": [*reached, *reached[::-1]],
        "y": [*high, *low[::-1]],
        "fill": "toself",
        "fillcolor": style.translucent(colour, 0.2),
        "hoverinfo": "skip",
    }


def guide(x: Any, y: Any) -> dict[str, Any]:
    """A dotted line to judge the others by."""
    silent = {"showlegend": False, "hoverinfo": "skip", "hovertemplate": None}
    return line(x, y, "", style.REFERENCE, "dot", 1.5) | silent


def axis_title(text: str, size: int = 12) -> dict[str, Any]:
    return {"title": {"text": text, "font": {"size": size}, "standoff": 8}}
