"""The workspace's result, once all that it needs has been solved."""

import streamlit as st

from pages.parts.validate.held_out import as_revealed, show_offer
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.result import Result
from spsvm_core.summary.sections import summary_line


def finished_result(workspace: Workspace) -> Result | None:
    """Shows the progress until then, and afterwards one line on the model."""
    if (results := workspace.planner().results(jobs.wait)) is None:
        return None
    result = Result(workspace.table, **results)
    workspace.analysis = result.analysis
    result = as_revealed(workspace, result)
    st.markdown(literal(summary_line(result)))
    show_offer(workspace, result)
    return result
