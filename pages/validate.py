"""Validate: the error to report, tuning, and how stable the selection is."""

from pathlib import Path

import streamlit as st

from pages.parts.validate import error, learning, sidebar, stability, tune
from pages.parts.widgets.recent import show_table_heading
from pages.parts.workspace import links
from pages.parts.workspace.session import current

workspace = current()
links.follow(workspace)
st.html(Path(__file__).parent / "parts" / "validate" / "validate.css")
show_table_heading(workspace, "Validate", workspace.title)
setup = None
try:
    tune.apply_finished_search(workspace)
    setup = workspace.setup(workspace.analysis)
finally:
    with st.sidebar:
        sidebar.show(workspace, setup)
links.write(workspace)  # a search may just have ended

parts = {
    "Error": error.show,
    "Tune": tune.show,
    "Stability": stability.show,
    "More samples?": learning.show,
}
for tab, show in zip(
    st.tabs(list(parts), key="validate-tab", on_change="rerun"), parts.values(), strict=True
):
    if tab.open:
        with tab:
            show(workspace, setup)
