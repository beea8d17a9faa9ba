"""Taking a lesson's data to Explore. The user's own work is set aside, never lost."""

import streamlit as st

from pages.parts.learn.state import LearnState
from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Work, Workspace
from spsvm_core.wording import quoted


def _is_users(work: Work) -> bool:
    return not work.from_lesson and (work.example is None or work.has_own_settings())


def show_explore_buttons(workspace: Workspace, state: LearnState) -> None:
    if st.button("Open in Explore", width="stretch", help="Take this lesson's data to the Explore page."):
        workspace.open(Work(*state.lesson.carry_over(state.setting, state.value), from_lesson=True))
        st.switch_page("pages/explore.py")
    own = next((work for work in workspace.recent if _is_users(work)), None)
    if own is not None and not _is_users(workspace):
        help = literal(f"Bring back {quoted(own.title)}, with its groups and settings.")
        if st.button("Back to my table", type="primary", width="stretch", help=help):
            workspace.open(own)
            st.switch_page("pages/explore.py")
