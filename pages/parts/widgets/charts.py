"""A Plotly chart that stays still. Those that follow a slider are live views."""

from typing import Any

import streamlit as st

from spsvm_core.plots.style import PLOTLY_CONFIG


def chart(figure: dict[str, Any], name: str, **size: Any) -> None:
    """`name` is unique on the page, and names the SVG that the chart's one button downloads."""
    config = PLOTLY_CONFIG | {
        "displayModeBar": "hover",
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"format": "svg", "filename": name},
    }
    st.plotly_chart(figure, key=f"chart-{name}", config=config, **size)
