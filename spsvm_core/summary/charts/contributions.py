"""What each feature contributed to one row's score."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from spsvm_core.summary.charts import style

MOST_BARS = 12


def contributions_figure(parts: pd.Series, first: str, second: str) -> dict[str, Any]:
    """`parts` come largest first and end with the baseline. Positive ones count towards `first`."""
    bars = list(parts.items())
    if len(bars) > MOST_BARS:
        rest = parts.iloc[MOST_BARS - 2 : -1]
        bars[MOST_BARS - 2 : -1] = [(f"{len(rest):,} more features", rest.sum())]
    values, reach = [value for _, value in bars], 1.35 * max(abs(value) for _, value in bars) or 1
    against, towards = style.CLASS_COLOURS[:2]
    figure = go.Figure(
        go.Bar(
            x=values,
            y=list(range(len(bars))),
            orientation="h",
            marker_color=[towards if value > 0 else against for value in values],
            texttemplate="%{x:+,.3~r}",
            textposition="outside",
            hovertext=[style.plot_text(name, 80) for name, _ in bars],
            hoverinfo="text",
        )
    )
    return figure.update_layout(
        height=80 + 24 * len(bars),
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        xaxis={
            "range": [-reach, reach],
            "title": f"← {style.plot_text(second, 24)}   ·   {style.plot_text(first, 24)} →",
            "zeroline": True,
            "fixedrange": True,
        },
        yaxis={
            "autorange": "reversed",
            "tickvals": list(range(len(bars))),
            "ticktext": [style.plot_text(name, 26) for name, _ in bars],
            "fixedrange": True,
        },
    ).to_dict()
