"""The scripts and styles that draw charts in a browser, for a page, the report and a notebook."""

from functools import cache
from pathlib import Path

import plotly

PLOTLY_JS = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
_ASSETS = Path(__file__).parent / "assets"


@cache
def live_js() -> str:
    """Defines the class `LiveView`, for a page or a report to mount."""
    names = ("dom.js", "layers.js", "editor.js", "chart.js", "figure.js", "panel.js", "live.js")
    return "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in names)


@cache
def still_js() -> str:
    """Defines the class `StillChart`, for a figure that follows no slider."""
    return (_ASSETS / "still.js").read_text(encoding="utf-8")


@cache
def live_css() -> str:
    """The styles of a live view."""
    return (_ASSETS / "live.css").read_text(encoding="utf-8")


@cache
def blocks_css() -> str:
    """The styles of a summary's blocks, which the pages and the report share."""
    return (_ASSETS / "blocks.css").read_text(encoding="utf-8")
