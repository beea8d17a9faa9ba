"""The sections of a summary, on a page."""

from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from pages.parts.widgets.charts import chart
from pages.parts.widgets.controls import bound, segments, selectbox, titled
from pages.parts.widgets.text import literal
from spsvm_core.render.scripts import blocks_css
from spsvm_core.summary.blocks import (
    Block,
    Code,
    Heading,
    Headline,
    Items,
    Plots,
    Scatter,
    Section,
    Statistics,
    Table,
    Text,
)

PLOTS_A_PAGE = 6
ROWS_IN_VIEW = 12.5  # half a row shows that there are more
ROW_HEIGHT = 30
CODE_HEIGHT = 260


def show_sections(sections: Iterable[Section | None]) -> None:
    """Each under its title."""
    for section in filter(None, sections):
        st.subheader(literal(section.title), anchor=False)
        show_blocks(section.blocks)


def show_blocks(blocks: Iterable[Block]) -> None:
    for block in blocks:
        match block:
            case Headline():
                _show_headline(block)
            case Text(text, "warning"):
                st.warning(literal(text), icon=":material/warning:")
            case Text(text, "caption"):
                st.caption(literal(text))
            case Text(text):
                st.markdown(literal(text))
            case Heading(text):
                st.subheader(literal(text), anchor=False)
            case Items(items):
                st.markdown("\n".join(f"- {literal(item)}" for item in items))
            case Code(text):
                st.code(text, language=None, height=CODE_HEIGHT if text.count("\n") > 10 else "content")
            case Statistics():
                _show_statistics(block)
            case Table():
                _show_table(block)
            case Plots():
                _show_plots(block)
            case Scatter():
                _show_scatter(block)


def _show_headline(headline: Headline) -> None:
    st.html(
        f"<style>{blocks_css()}</style>"
        '<div class="verdict" data-testid="verdict"><div>'
        f'<div class="verdict-number" data-testid="reported-error">{escape(headline.value)}</div>'
        f"<small>95% interval {escape(headline.interval)}</small></div>"
        f'<div class="verdict-words"><b>{escape(headline.title)}</b>'
        f"{escape(headline.explanation)}</div></div>"
    )


def _show_statistics(statistics: Statistics) -> None:
    cards = "".join(
        f'<div title="{escape(item.meaning)} Below it is its 95% interval." data-testid="figure-{item.key}">'
        f"<small>{escape(item.title)}</small><b>{escape(item.value)}</b>"
        f"<small>{escape(item.interval)}</small></div>"
        for item in statistics.items
    )
    st.html(f'<style>{blocks_css()}</style><div class="figures">{cards}</div>')


def _show_table(table: Table) -> None:
    # Columns go by their places, since two may share a title.
    titles = {
        str(place): st.column_config.TextColumn(
            title, alignment="right" if place in table.numeric else "left"
        )
        for place, title in enumerate(table.header)
    }
    st.dataframe(
        pd.DataFrame(table.rows, columns=list(titles)),
        hide_index=True,
        column_config=titles,
        row_height=ROW_HEIGHT,
        height=38 + int(ROW_HEIGHT * min(len(table.rows), ROWS_IN_VIEW)),
    )


def _chosen(key: str, options: list[Any], usual: int) -> dict[str, Any]:
    """The binding of a control whose choice holds for as long as it is among the options."""
    choices = st.session_state.setdefault("section-choices", {})
    value = choices[key] if choices.get(key) in options else options[usual]
    return bound(key, value, lambda chosen: choices.update({key: chosen}))


def _show_plots(plots: Plots) -> None:
    named = list(plots.figures.items())
    if len(named) > PLOTS_A_PAGE:
        starts = list(range(0, len(named), PLOTS_A_PAGE))
        ends = [min(start + PLOTS_A_PAGE, len(named)) for start in starts]
        titles = {a: f"{a + 1}–{b}" if b > a + 1 else str(b) for a, b in zip(starts, ends, strict=True)}
        binding = _chosen(f"page-of-{named[0][0]}", starts, 0)
        first = binding["value"]
        segments("Charts to show", **titled(titles), label_visibility="collapsed", **binding)
        named = named[first : first + PLOTS_A_PAGE]
    for start in range(0, len(named), plots.across):
        row = named[start : start + plots.across]
        for place, (name, figure) in zip(st.columns(plots.across, gap="medium"), row, strict=False):
            with place:
                chart(figure, name)


def _show_scatter(scatter: Scatter) -> None:
    controls, plot = st.columns([1, 3], gap="medium")
    names, figure = list(scatter.names), scatter.figure
    for usual, (axis, label) in enumerate({"x": "Across", "y": "Up"}.items()):
        binding = _chosen(f"scatter-{axis}", names, usual)
        chosen = scatter.axes[names.index(binding["value"])]
        with controls:
            selectbox(label, names, **binding)
        traces = [trace | {axis: own} for trace, own in zip(figure["data"], chosen["places"], strict=True)]
        figure = {"data": traces, "layout": figure["layout"] | {f"{axis}axis": chosen["axis"]}}
    with plot:
        chart(figure, "scatter")
