"""Validate: the error to report, tuning, and how stable the selection is."""

import streamlit as st

from pages.parts.validate import error, sidebar, stability, tune
from pages.parts.validate.frame import show_heading
from pages.parts.widgets.model_controls import LINK_PARSERS, link_values
from pages.parts.workspace import links
from pages.parts.workspace.state import current

workspace = current()
workspace.update(**links.read_workspace_link(workspace, LINK_PARSERS))
show_heading(workspace)
setup = None
try:
    tune.apply_finished_search(workspace)
    setup = workspace.setup(workspace.analysis)
finally:
    with st.sidebar:
        sidebar.show(workspace, setup)
links.write_workspace_link(workspace, link_values(workspace.analysis))

parts = {"Honest error": error.show, "Tune": tune.show, "Stability": stability.show}
for tab, show in zip(
    st.tabs(list(parts), key="validate-tab", on_change="rerun"), parts.values(), strict=True
):
    if tab.open:
        with tab:
            show(workspace, setup)
