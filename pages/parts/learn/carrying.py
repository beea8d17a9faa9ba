"""Taking a lesson's data to Explore. The user's own work is set aside, never lost."""

from dataclasses import dataclass

import streamlit as st

from pages.parts.learn.seat import Seat
from pages.parts.text import literal
from pages.parts.workspace import Workspace
from spsvm_core.analysis.analysis import Analysis
from spsvm_core.groups import GroupSet
from spsvm_core.tables import Table
from spsvm_core.tables.wording import quoted

_CARRIED, _SET_ASIDE = "learn-carried", "learn-set-aside"


@dataclass(frozen=True, eq=False)
class _Work:
    title: str
    table: Table
    analysis: Analysis
    example: str | None


def _holds_own_work(workspace: Workspace) -> bool:
    """A table or groups that neither an example nor a lesson would bring back."""
    if workspace.example is not None:
        return workspace.analysis.groups != GroupSet()
    return workspace.state.get(_CARRIED) != (workspace.table.fingerprint, workspace.analysis.groups)


def _carry_over(workspace: Workspace, seat: Seat) -> None:
    if _holds_own_work(workspace):
        work = _Work(workspace.title, workspace.table, workspace.analysis, workspace.example)
        workspace.state[_SET_ASIDE] = work
    table, analysis = seat.lesson.carry_over(seat.setting, seat.value)
    workspace.open(table, analysis)
    workspace.state[_CARRIED] = table.fingerprint, analysis.groups
    st.switch_page("pages/explore.py")


@st.dialog("Set your work aside?")
def _confirm(workspace: Workspace, seat: Seat) -> None:
    st.write(
        f"Explore shows one table at a time. {literal(quoted(workspace.title))} will be set aside with its "
        "groups and settings, and **Back to my table** on the Learn page brings it back."
    )
    if earlier := workspace.state.get(_SET_ASIDE):
        st.warning(literal(f"It takes the place of {quoted(earlier.title)}, which you set aside before."))
    with st.container(horizontal=True):
        if st.button("Set it aside", type="primary", help="Open the lesson's data in Explore."):
            _carry_over(workspace, seat)
        if st.button("Cancel", help="Leave everything as it is."):
            st.rerun()


def show_explore_buttons(workspace: Workspace, seat: Seat) -> None:
    if st.button("Open in Explore", width="stretch", help="Take this lesson's data to the Explore page."):
        if _holds_own_work(workspace):
            _confirm(workspace, seat)
        else:
            _carry_over(workspace, seat)
    work = workspace.state.get(_SET_ASIDE)
    if work is None:
        return
    help = f"Bring back {quoted(work.title)}, with its groups and settings."
    if swapping := _holds_own_work(workspace):
        help += f" {quoted(workspace.title)} is set aside in its place."
    if st.button("Back to my table", type="primary", width="stretch", help=literal(help)):
        del workspace.state[_SET_ASIDE]
        if swapping:
            workspace.state[_SET_ASIDE] = _Work(
                workspace.title, workspace.table, workspace.analysis, workspace.example
            )
        workspace.open(work.table, work.analysis, work.example)
        st.switch_page("pages/explore.py")
