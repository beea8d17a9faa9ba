"""A selected feature's card for a numeric label: the label against it, and its effect."""

from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.analysis.features import Feature, Features
from spsvm_core.summary.charts import style
from spsvm_core.summary.features import MOST_POINTS
from spsvm_core.tasks.regression import Regression

MOST_LEVELS = 8
_LINE_POINTS = 120


def line_rows(values: np.ndarray) -> np.ndarray:
    """Enough rows to draw a feature's effect through, in order of its value."""
    known = np.flatnonzero(~np.isnan(values))
    _, firsts = np.unique(values[known], return_index=True)
    spaced = np.unique(np.linspace(0, len(firsts) - 1, min(_LINE_POINTS, len(firsts))).astype(int))
    return known[firsts[spaced]]


def numeric_parts(feature: Feature, features: Features) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    assert features.actual is not None
    rows, effects = Regression().sample(features.actual, MOST_POINTS), feature.effects[:, 0]
    across: dict[str, Any] = {"type": "log" if feature.is_logged else "linear", "hoverformat": ",.5~g"}
    if feature.is_category:
        codes, levels = pd.factorize(feature.values)
        firsts = np.unique(codes, return_index=True)[1][np.argsort(-np.bincount(codes), kind="stable")]
        along = firsts[:MOST_LEVELS][np.argsort(effects[firsts[:MOST_LEVELS]], kind="stable")]
        places = pd.Index(codes[along]).get_indexer(codes)
        rows = rows[places[rows] >= 0]
        dots_at = places[rows] + np.random.default_rng(0).uniform(-0.28, 0.28, len(rows)).round(2)
        ticks = [style.plot_text(level, 12) for level in feature.values[along]]
        across = {"tickvals": list(range(len(along))), "ticktext": ticks, "showgrid": False}
        if rest := len(levels) - len(along):
            across["title"] = {"text": f"{rest:,} rarer not shown", "font": {"size": 11}, "standoff": 4}
    else:
        along, places, dots_at = line_rows(feature.values), feature.values, feature.values[rows]
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": dots_at,
        "y": features.actual[rows],
        "text": [style.plot_text(name, 60) for name in features.ids[rows]],
        "marker": {"color": style.SKY, "size": 3.5 + 2 * (len(rows) < 160), "opacity": 0.6},
        "hovertemplate": "Sample %{text}: %{y:,.5~g}<extra></extra>",
    }
    effect = {
        "type": "scatter",
        "mode": "markers" if feature.is_category else "lines",
        "x": places[along],
        "y": effects[along],
        "yaxis": "y2",
        "line": {"color": style.SELECTED, "width": 2},
        "marker": {"color": style.SELECTED, "size": 7},
        "hovertemplate": "At %{x} it adds %{y:+,.3~g}<extra></extra>",
    }

    def upright(title: str, domain: list[float]) -> dict[str, Any]:
        text = {"text": title, "font": {"size": 11}, "standoff": 4}
        return {"domain": domain, "title": text, "nticks": 4, "fixedrange": True}

    return [dots, effect], {
        "xaxis": across | {"anchor": "y2", "zeroline": False, "fixedrange": True},
        "yaxis": upright(style.plot_text(features.label, 18), [0.45, 1]) | {"zeroline": False},
        "yaxis2": upright("Effect", [0, 0.38]),
    }
