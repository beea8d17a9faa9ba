"""The test rows stay hidden until they are asked for."""

import streamlit as st

from pages.parts.workspace.looks import Looks, model_digest
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.result import Result
from spsvm_core.wording import counted


def as_revealed(workspace: Workspace, result: Result) -> Result:
    """Without the test rows' figures, unless the user has asked for those of this very model."""
    if model_digest(workspace.analysis, result.exploration) in Looks.of(workspace).models:
        return result
    return result.without_test_rows()


def show_offer(workspace: Workspace, result: Result) -> None:
    exploration = result.exploration
    looks, rows = Looks.of(workspace), len(exploration.setup.held_out)
    if rows and result.assessment.held_out is None:
        so_far = f" You have tried {counted(len(looks.models), 'other model')} on them." * bool(looks.models)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                f"Score the {counted(rows, 'test row')}",
                icon=":material/visibility:",
                on_click=looks.add,
                args=([model_digest(workspace.analysis, exploration)],),
            )
            st.caption(
                "The test rows are hidden, and these figures come from the training rows. Settle on a model "
                f"first: the report says how many you tried on the test rows.{so_far}"
            )
