"""Explore: how few features are enough, and which. Drag ν, and everything moves."""

from pathlib import Path

import streamlit as st

from pages.parts.explore import panel
from pages.parts.explore.sidebar import show_settings
from pages.parts.explore.state import ExploreState
from pages.parts.explore.views import show_features, show_view
from pages.parts.export.state import ExportState
from pages.parts.widgets.recent import show_table_heading
from pages.parts.widgets.spending import offered_higher_budget
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs, links
from pages.parts.workspace.session import current
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.examples import EXAMPLES
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.registry import method_named
from spsvm_core.summary.answer import table_facts
from spsvm_core.summary.selection import far_cell_note
from spsvm_core.summary.verdict import uncertified_note

workspace = current()
links.follow(workspace, ExploreState)
example = None if workspace.example is None else EXAMPLES[workspace.example]


def show(exploration: Exploration, finished: bool) -> None:
    links.write(workspace, ExploreState)
    warning = st.container()
    if note := uncertified_note(exploration.gaps):
        warning.warning(literal(note), icon=":material/warning:")
    if not exploration.points:
        st.caption("The first model is on its way. The charts fill in as the rest arrive.")
        return
    show_view(workspace, exploration, search)
    with st.container(key=panel.KEY):
        if finished:
            panel.show_controls(workspace, exploration)
    with st.container(gap="xsmall"):
        for note in exploration.setup.notes:
            st.caption(literal(note))
        if finished:
            step = exploration.points[exploration.index_of(workspace.analysis.choice)].step
            if note := far_cell_note(exploration.setup, step):
                st.caption(literal(note))
    if finished and (ExploreState.of(workspace).view == "answer" or exploration.setup.model.panel):
        show_features(workspace, exploration, search)


st.html(Path(__file__).parent / "parts" / "explore" / "explore.css")
heading, notices = st.container(), st.container()
if error := workspace.start_error:
    workspace.start_error = None
    notices.error(literal(f"The file could not be opened, so this is an example. {error}"))
if workspace.analysis.model.method != ModelSettings().method:
    st.sidebar.caption(f"The current model is {method_named(workspace.analysis.model.method).title}.")
    if st.sidebar.button("Explore with ν-SP-SVM"):
        workspace.remember()
        workspace.update(model=ModelSettings(), at=None)
        st.rerun()

with notices:
    panel.show_banner(workspace)
setup = None
try:
    setup = workspace.setup(workspace.analysis)
finally:
    with st.sidebar:
        show_settings(workspace, setup)

with heading:
    show_table_heading(workspace, workspace.title, " · ".join(table_facts(setup, workspace.analysis.roles)))
dataset = workspace.dataset()
if dataset.warnings:
    first, more = dataset.plain_warnings[0], len(dataset.warnings) - 1
    with notices.container(key="explore-warning", horizontal=True, vertical_alignment="center"):
        st.html("<style>.live-view { --live-taken: 3em; }</style>")
        st.warning(literal(first), icon=":material/warning:")
        st.page_link("pages/data.py", label=f"See this and {more} more" if more else "Mend it on Data")
if offered_higher_budget(workspace):
    st.stop()
view_place = st.container()
search = jobs.wait("search", workspace.planner().search())  # for the figure of a tuned model or a panel
with view_place:
    jobs.follow(jobs.EXPLORATION, workspace.planner().exploration_to_watch(), show, floating=True)

st.divider()
if example is not None:
    st.caption(literal(f"{example.shows} {example.credit}"))
with st.container(horizontal=True, vertical_alignment="center"):
    st.page_link("pages/validate.py", label="Check it further", icon=":material/verified:")
    if st.button("Predict new rows", type="tertiary", icon=":material/person_search:"):
        ExportState.of(workspace).update(tab="Predict", predict_with="current")
        st.switch_page("pages/export.py")
    st.page_link("pages/data.py", label="Open another table or example", icon=":material/table:")
    st.page_link("pages/groups.py", label="Say which columns belong together", icon=":material/category:")
