"""The test rows stay hidden until they are asked for."""

from dataclasses import replace

import streamlit as st

from pages.parts.workspace.looks import Looks, model_digest
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.summary.held_out import looks_sentence
from spsvm_core.wording import counted


def as_revealed(workspace: Workspace, assessment: Assessment, exploration: Exploration) -> Assessment:
    """Without the test rows' figures, unless the user has asked for those of this very model."""
    if (
        assessment.held_out is None
        or model_digest(workspace.analysis, exploration) in Looks.of(workspace).models
    ):
        return assessment
    return replace(assessment, hides_test_rows=True)


def show_offer(workspace: Workspace, assessment: Assessment, exploration: Exploration) -> None:
    looks, rows = Looks.of(workspace), len(exploration.setup.held_out)
    if assessment.held_out is not None:
        (st.warning if len(looks.models) > 1 else st.caption)(looks_sentence(len(looks.models)))
    elif rows:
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
