"""The workspace's result, once all that it needs has been solved."""

import streamlit as st

from pages.parts.validate import requests
from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.tuning import awaits_search
from spsvm_core.export.report import summary_line


def finished_result(workspace: Workspace) -> Result | None:
    """Shows the progress until then, and afterwards one line on the model."""
    if awaits_search(workspace.analysis):
        if (tuning := requests.tuning(workspace, workspace.analysis).wait()) is None:
            return None
        workspace.analysis = tuning.applied_to(workspace.analysis)
    if (exploration := requests.exploration(workspace).wait()) is None:
        return None
    if (checks := requests.finished_checks(workspace)) is None:
        return None
    result = Result(workspace.table, workspace.analysis, workspace.dataset(), exploration, **checks)
    st.markdown(literal(summary_line(result)))
    return result
