"""Data: bring a table, see how it was read, and say what its columns are for."""

from pathlib import Path

import streamlit as st

from pages.parts.data import summary
from pages.parts.data.classes import show_classes
from pages.parts.data.columns import show_columns, show_preview
from pages.parts.data.opening import FIRST_TAB, MORE_FILES_TAB, TABS_KEY, WIDTHS, show_opening, show_problems
from pages.parts.data.preprocessing import show_preprocessing
from pages.parts.data.reading import show_more_files, show_reading, show_sheet
from pages.parts.data.state import DataState
from pages.parts.widgets.recent import show_offer
from pages.parts.widgets.text import literal, page_heading
from pages.parts.workspace import links
from pages.parts.workspace.session import current
from spsvm_core.errors import InputError

workspace = current()
links.follow(workspace)
state = DataState.of(workspace)

st.html(Path(__file__).parent / "parts" / "data" / "data.css")
st.html(page_heading("Data", roomy=True))
show_opening(state)
notices = st.container()
if state.draft or state.refusal:
    with notices:
        show_problems(state)
        if state.refused("source"):
            with st.expander("Say how to read it"):
                show_reading(state)

outcome = state.dataset()
dataset = None if isinstance(outcome, InputError) else outcome
summary.show_heading(state, dataset)
main, side = st.columns(WIDTHS)
with side.container(key="data-side"):
    if not state.refused("source"):
        show_sheet(state)
    summary.show_side(state, dataset)
with main:
    with st.container():
        summary.show_changes(state)
        if not state.draft:
            show_offer(workspace)
        if dataset is not None:
            summary.show_warnings(state, dataset)
        elif not state.draft:
            st.error(literal(outcome), icon=":material/error:")
    tabs = {
        FIRST_TAB: lambda: show_preview(state),
        "Columns": lambda: show_columns(state),
        "Classes": lambda: show_classes(state),
        MORE_FILES_TAB: lambda: show_more_files(state),
        "Reading": lambda: show_reading(state),
        "Preprocessing": lambda: show_preprocessing(workspace),
    }
    if not state.has_classes:
        del tabs["Classes"]
    if state.draft:
        del tabs["Preprocessing"]
    elif state.refused("source"):
        # These belong to the file that could not be read, and not to the table below it.
        del tabs[MORE_FILES_TAB], tabs["Reading"]
    for tab, show in zip(st.tabs(list(tabs), key=TABS_KEY, on_change="rerun"), tabs.values(), strict=True):
        if tab.open:
            with tab:
                show()
    summary.show_footnote(state)
