"""Explore: drag ν, and watch the error, the selected features and the radius move."""

import streamlit as st

from pages.parts.widgets.live import live_view
from pages.parts.widgets.model_controls import show_model_controls
from pages.parts.widgets.recent import show_table_heading
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs, links
from pages.parts.workspace.exploration import SLOT, explore_content
from pages.parts.workspace.session import current
from pages.parts.workspace.state import starting_analysis
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.examples import EXAMPLES
from spsvm_core.methods.model import ModelSettings
from spsvm_core.methods.registry import method_named
from spsvm_core.text.verdict import uncertified_note
from spsvm_core.wording import counted

workspace = current()
links.follow(workspace)
example = None if workspace.example is None else EXAMPLES[workspace.example]


def show(exploration: Exploration, finished: bool) -> None:
    choice = workspace.analysis.choice
    links.write(workspace)
    warning = st.container()
    if note := uncertified_note(exploration.gaps):
        warning.warning(literal(note), icon=":material/warning:")
    if not exploration.points:
        st.caption("The first model is on its way. The charts fill in as the rest arrive.")
        return
    truth = None if example is None else example.true_features
    live_view(
        explore_content(exploration, exploration.setup.measure(choice), truth),
        key="explore-view",
        index=exploration.index_of(choice),
        on_move=lambda index: workspace.update(choice=exploration.choice_at(index, choice)),
    )


heading, notices = st.container(), st.container()
if error := workspace.start_error:
    workspace.start_error = None
    notices.error(literal(f"The file could not be opened, so this is an example. {error}"))
if workspace.analysis.model.method != ModelSettings().method:
    with heading:
        show_table_heading(workspace, "Explore", workspace.title)
    st.info(
        f"The current model is {method_named(workspace.analysis.model.method).title}, which has no ν to drag."
    )
    if st.button("Explore with ν-SP-SVM", type="primary"):
        workspace.remember()
        workspace.update(model=starting_analysis().model, at=None)
        st.rerun()
    st.stop()

setup = None
try:
    setup = workspace.setup(workspace.analysis)
finally:
    with st.sidebar:
        show_model_controls(workspace, setup)

dataset = workspace.dataset()
facts = [f"{counted(len(setup.train), 'row')} × {counted(setup.n_features, 'feature')}"]
if len(setup.held_out):
    facts.append(f"{len(setup.held_out):,} more held out")
if setup.model.class_weight == "balanced":
    facts.append("classes weighted equally")
classes = (
    " or ".join(setup.classes) if len(setup.classes) == 2 else counted(len(setup.classes), "class", "classes")
)
with heading:
    show_table_heading(workspace, workspace.title, " · ".join([*facts, classes]))
jobs.follow(SLOT, workspace.stages().exploration(), show, floating=True)

plain = {point.warning: point.text for point in dataset.design}  # without the command's flags
for note in (*(plain.get(warning, warning) for warning in dataset.warnings), *setup.notes):
    st.caption(literal(note))
if example is not None:
    st.caption(literal(f"{example.shows} {example.credit}"))
with st.container(horizontal=True):
    st.page_link("pages/data.py", label="Use your own table or another example", icon=":material/table:")
    st.page_link("pages/groups.py", label="Say which columns belong together", icon=":material/category:")
