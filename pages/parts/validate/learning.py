"""Would more samples help?"""

import streamlit as st

from pages.parts.widgets.sections import show_blocks
from pages.parts.workspace import jobs
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.setup import Setup
from spsvm_core.errors import InputError
from spsvm_core.summary.checks import learning_section


def show(workspace: Workspace, setup: Setup) -> None:
    analysis = workspace.analysis
    is_asked, place = analysis.checks.learning_curve, st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        is_pressed = st.button(
            "Leave the curve out" if is_asked else "Draw the learning curve",
            type="secondary" if is_asked else "primary",
        )
        st.caption(
            "It selects and fits again on fewer and fewer rows. If the error is still falling when all are "
            "used, more would help. The report shows it too."
        )
    with place:
        try:
            if is_pressed:
                workspace.planner(analysis.replace(learning_curve=not is_asked)).check("learning_curve")
                workspace.update(learning_curve=not is_asked)
                st.rerun()
            plan = workspace.planner().check("learning_curve")
        except InputError as error:
            st.info(str(error))
            return
        exploration = jobs.wait(jobs.EXPLORATION, workspace.planner().exploration())
        if exploration and (found := jobs.wait("learning_curve", plan)):
            index, measure = exploration.index_of(analysis.choice), setup.measure(analysis.choice)
            show_blocks(learning_section(found, exploration, index, measure).blocks)
