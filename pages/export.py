"""Export: take the result away, use it on new rows, or put the work aside for later."""

import streamlit as st

from pages.parts.export import downloads, predicting, projects
from pages.parts.export.results import finished_result
from pages.parts.export.state import ExportState
from pages.parts.shell import explained_errors
from pages.parts.widgets.recent import show_table_heading
from pages.parts.workspace import links
from pages.parts.workspace.session import current

workspace = current()
links.follow(workspace)
state = ExportState.of(workspace)
show_table_heading(workspace, "Export", workspace.title)

# A project can be saved or opened, and a model file used, even while there is no result.
result = None
with st.container(), explained_errors():
    result = finished_result(workspace)

TABS = {
    "Report and model": downloads.show_files,
    "Tables": downloads.show_tables,
    "Figures": downloads.show_figures,
    "Predict": predicting.show,
    "Project": projects.show,
    "Copy as Python": downloads.show_script,
}
tabs = st.tabs(
    list(TABS),
    default=state.tab,
    key="export-tab",
    on_change=lambda: state.update(tab=st.session_state["export-tab"]),
)
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab:
            show(workspace, result)
