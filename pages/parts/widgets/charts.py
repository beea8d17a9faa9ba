"""A Plotly chart that stays still. Those that follow a slider are live views."""

from functools import cache
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from pages.parts.server.routes import PLOTLY_PATH
from spsvm_core.render.scripts import still_js
from spsvm_core.summary.charts.style import still_config

_USUAL_HEIGHT = 450
_NO_PLOTLY = "This chart needs Plotly's script, which did not load. Refresh the page."


def with_plotly(script: str) -> str:
    """A script of this folder, with the function that loads Plotly."""
    return "\n".join((Path(__file__).parent / name).read_text("utf-8") for name in ("plotly.js", script))


@cache
def _component() -> Any:
    """Not `st.plotly_chart`, which is torn down with each new figure, and so blinks as results arrive."""
    css = ".still-chart { color: var(--st-text-color); font-family: var(--st-font); transition: color 1ms; }"
    return st.components.v2.component(
        "spsvm_chart", js=still_js() + with_plotly("chart.js"), css=css, isolate_styles=False
    )


def chart(figure: dict[str, Any], name: str, height: int | None = None) -> None:
    """`name` is unique on the page, and names the SVG that the chart's one button downloads."""
    checked = go.Figure({**figure, "layout": {**figure["layout"], "template": {}}})
    height = height or checked.layout.height or _USUAL_HEIGHT
    data = {"figure": checked.to_json(), "config": still_config(name), "height": height}
    _component()(
        key=f"chart-{name}", data=data | {"plotly": PLOTLY_PATH, "failure": _NO_PLOTLY}, height=height
    )
