"""Compare: ν-SP-SVM against other methods, or two settings against each other, on the same folds."""

import streamlit as st

from pages.parts.compare import methods
from pages.parts.compare.pins import show_pins
from pages.parts.compare.settings import change, comparison_of, show_method_controls, show_test_control
from pages.parts.widgets.controls import bound
from pages.parts.widgets.text import page_heading
from pages.parts.workspace import links
from pages.parts.workspace.state import current
from spsvm_core.analysis.comparison import common_analysis
from spsvm_core.wording import counted

VIEWS = {
    "Errors": methods.show_errors,
    "Selections": methods.show_selections,
    "Significance": methods.show_significance,
}
PINS = "Two settings"

workspace = current()
if linked := links.read_workspace_link(workspace, {"budget": links.within(int, 1, 1e9)}):
    change(workspace, keep=linked["budget"])
links.write_workspace_link(workspace, {"budget": comparison_of(workspace).keep})

setup = workspace.setup(common_analysis(workspace.analysis))
facts = (
    f"{workspace.title} · {counted(len(setup.train), 'row')} × {counted(setup.n_units, setup.noun)} · "
    f"the same {len(setup.splits)} folds for all"
)
st.html(page_heading("Compare", facts))
st.space("small")
view = workspace.state.get("comparison_view", "Errors")
st.segmented_control(
    "View",
    [*VIEWS, PINS],
    required=True,
    label_visibility="collapsed",
    **bound("compare-view", view, lambda chosen: workspace.state.update(comparison_view=chosen)),
)

with st.sidebar:
    if view != PINS:
        show_method_controls(workspace, setup)
    show_test_control(workspace)
if view == PINS:
    show_pins(workspace)
else:
    methods.show_race(workspace, setup, VIEWS[view])
