"""Would other rows have given the same list?"""

from dataclasses import replace

import streamlit as st

from pages.parts.widgets.controls import bound_setting, number_input
from pages.parts.widgets.sections import show_blocks
from pages.parts.workspace import jobs
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.checks.stability import DEFAULT_RESAMPLES
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.settings import MAX_RESAMPLES
from spsvm_core.analysis.setup import Setup
from spsvm_core.summary.blocks import Text
from spsvm_core.summary.checks import stability_section
from spsvm_core.summary.sections import list_table
from spsvm_core.summary.selection import ABOUT_PLACES
from spsvm_core.validation.stability import Stability


def show(workspace: Workspace, setup: Setup) -> None:
    if (exploration := jobs.wait(jobs.EXPLORATION, workspace.planner().exploration())) is None:
        return
    index, count = exploration.index_of(workspace.analysis.choice), workspace.analysis.checks.resamples

    result = Result(workspace.table, workspace.analysis, workspace.dataset(), exploration)

    def draw(stability: Stability) -> None:
        if stability.resamples:
            show_blocks(stability_section(stability, exploration, index).blocks)

    if stability := jobs.wait("stability", workspace.planner().check("stability"), draw):
        draw(stability)
    if result.selected:
        show_blocks([list_table(replace(result, stability=stability)), Text(ABOUT_PLACES, "caption")])
    if not count:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                f"Resample {DEFAULT_RESAMPLES} times",
                type="primary",
                help="Selects again on random two-thirds of the training rows, with the same settings.",
                on_click=lambda: workspace.update(resamples=DEFAULT_RESAMPLES),
            )
            st.caption(f"Would the method pick these {setup.noun}s from other rows?")
        return
    number_input(
        "Resamples",
        0,
        MAX_RESAMPLES,
        step=20,
        width=180,
        help="Each is a random two-thirds of the training rows, or of the subjects. 0 leaves them out.",
        **bound_setting(workspace, "resamples", count),
    )
