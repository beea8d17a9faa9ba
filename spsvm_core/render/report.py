"""Sections and live views as one HTML page, with everything that it needs inside it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from spsvm_core.documents import REPORT
from spsvm_core.render.scripts import PLOTLY_JS, live_css, live_js, still_js
from spsvm_core.summary.blocks import Plots, Scatter, Section
from spsvm_core.summary.charts.live import View, plain
from spsvm_core.summary.charts.style import still_config

NOTEBOOK_HEIGHT = 760  # pixels, until the frame has measured itself


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "assets")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment


def report_html(
    title: str, remark: str, sections: Sequence[Section], view: View, index: int, method: View | None = None
) -> str:
    """The first section leads, and the live `view` follows it at step `index`. `method` closes the page.

    Without a `title` the page has no heading or margins, to stand inside another.
    """
    figures: dict[str, Any] = {}
    axes: Any = None
    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Plots):
            figures |= block.figures
        elif isinstance(block, Scatter):
            figures["scatter"], axes = block.figure, block.axes
    marks = {"● Reported": index, **view.slider.marks}
    content = plain({"index": index, "figures": figures, "axes": axes, "config": still_config()})
    content["view"] = replace(view, slider=replace(view.slider, marks=marks)).to_plain()
    if method is not None:
        slider = replace(method.slider, test_id="method-slider")
        content["method"] = replace(method, readouts=(), slider=slider).to_plain()
    return (
        _templates()
        .get_template("report.html")
        .render(
            title=title,
            remark=remark,
            format=REPORT.name,
            sections=sections,
            # The template's `tojson` escapes <, > and &, so no name can end the script that holds it.
            content=content,
            plotly_js=PLOTLY_JS.read_text(encoding="utf-8"),
            live_js=live_js() + still_js(),
            live_css=live_css(),
        )
    )


def notebook_html(answer: Section, view: View, index: int) -> str:
    """In a frame, which keeps its styles and scripts from the notebook's."""
    page = escape(report_html("", "", [answer], view, index))
    look = f"width:100%;height:{NOTEBOOK_HEIGHT}px;border:0"
    return f'<iframe title="The selected features" style="{look}" srcdoc="{page}"></iframe>'
