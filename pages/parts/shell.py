"""What every page has around it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from pages.parts.widgets.recent import remind_of_saved_work
from pages.parts.widgets.text import literal
from pages.parts.workspace import links
from pages.parts.workspace.session import current
from spsvm_core.errors import InputError

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><path fill="#1F83C4" d="M2 4h28v6H2z"/>'
    '<path fill="#E69F00" d="M2 13h17v6H2z"/><path fill="#8A9099" d="M2 23h8v4H2z"/></svg>'
)
_LOGO = _ICON.replace("0 0 32 32", "0 0 215 32").replace(
    "</svg>",
    '<text x="39" y="23" font-family="sans-serif" font-size="18" font-weight="bold" fill="#1F83C4" '
    'textLength="170" lengthAdjust="spacingAndGlyphs">SP-SVM Explorer</text></svg>',
)


@contextmanager
def explained_errors() -> Iterator[None]:
    """Ends the block with a message on bad input. Pages have it already; fragments need their own."""
    try:
        yield
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
        with st.container(horizontal=True):
            st.page_link("pages/data.py", label="Check the data", icon=":material/table:")
            st.page_link("pages/groups.py", label="Check the groups", icon=":material/category:")


def show(pages: Mapping[str, Sequence[Any]]) -> None:
    st.set_page_config(page_icon=_ICON, layout="wide", initial_sidebar_state=230)
    page = st.navigation(pages, expanded=True)
    st.set_page_config(f"{page.title} · SP-SVM Explorer")
    st.logo(_LOGO, icon_image=_ICON)
    st.html(Path(__file__).parent / "shell.css")
    st.html(Path(__file__).parent / "widgets" / "recent.css")
    is_first_run = "page" not in st.session_state
    st.session_state["arrived"] = st.session_state.get("page") != page.title
    st.session_state["page"] = page.title
    links.note_address()
    workspace = current()
    if is_first_run:
        remind_of_saved_work(workspace)
    try:
        with explained_errors():
            page.run()
    finally:
        workspace.save()
