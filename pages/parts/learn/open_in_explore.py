"""Taking a lesson's data to Explore. The user's own work is set aside, never lost."""

import streamlit as st

from pages.parts.data.intake import Work, intake_of
from pages.parts.learn.state import LearnState
from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Workspace
from spsvm_core.groups import GroupSet
from spsvm_core.wording import quoted

_CARRIED, _SET_ASIDE = "learn-carried", "learn-set-aside"


def _holds_own_work(workspace: Workspace) -> bool:
    """A table or groups that neither an example nor a lesson would bring back."""
    if workspace.example is not None:
        return workspace.analysis.groups != GroupSet()
    return workspace.state.get(_CARRIED) != (workspace.table.fingerprint, workspace.analysis.groups)


def _set_aside(workspace: Workspace) -> None:
    """Not as the Data page's previous table, which the next example opened there would displace."""
    if _holds_own_work(workspace):
        files = intake_of(workspace).open_files
        workspace.state[_SET_ASIDE] = Work(workspace.table, workspace.analysis, workspace.example, files)


def _bring_back(workspace: Workspace) -> None:
    work, intake = workspace.state.pop(_SET_ASIDE), intake_of(workspace)
    _set_aside(workspace)
    workspace.open(work.table, work.analysis, work.example)
    intake.catch_up()
    intake.open_files = work.files
    st.switch_page("pages/explore.py")


def _carry_over(workspace: Workspace, state: LearnState) -> None:
    _set_aside(workspace)
    table, analysis = state.lesson.carry_over(state.setting, state.value)
    workspace.open(table, analysis)
    workspace.state[_CARRIED] = table.fingerprint, analysis.groups
    st.switch_page("pages/explore.py")


@st.dialog("Set your work aside?")
def _confirm(workspace: Workspace, state: LearnState) -> None:
    st.write(
        f"Explore shows one table at a time. {literal(quoted(workspace.title))} will be set aside with its "
        "groups and settings, and **Back to my table** on the Learn page brings it back."
    )
    if earlier := workspace.state.get(_SET_ASIDE):
        st.warning(
            literal(f"It takes the place of {quoted(earlier.table.name)}, which you set aside before.")
        )
    with st.container(horizontal=True):
        if st.button("Set it aside", type="primary", help="Open the lesson's data in Explore."):
            _carry_over(workspace, state)
        if st.button("Cancel", help="Leave everything as it is."):
            st.rerun()


def show_explore_buttons(workspace: Workspace, state: LearnState) -> None:
    if st.button("Open in Explore", width="stretch", help="Take this lesson's data to the Explore page."):
        if _holds_own_work(workspace):
            _confirm(workspace, state)
        else:
            _carry_over(workspace, state)
    work = workspace.state.get(_SET_ASIDE)
    if work is None:
        return
    help = f"Bring back {quoted(work.table.name)}, with its groups and settings."
    if _holds_own_work(workspace):
        help += f" {quoted(workspace.title)} is set aside in its place."
    if st.button("Back to my table", type="primary", width="stretch", help=literal(help)):
        _bring_back(workspace)
