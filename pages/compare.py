"""Compare: ν-SP-SVM against other methods, or two settings against each other, on the same folds."""

import streamlit as st

from pages.parts.compare import methods
from pages.parts.compare.pins import show_pins
from pages.parts.compare.sidebar import show_method_controls, show_test_control
from pages.parts.compare.state import CompareState, follow_link_or_budget
from pages.parts.widgets.controls import bound_field, segments
from pages.parts.widgets.recent import show_table_heading
from pages.parts.workspace.session import current
from spsvm_core.analysis.comparison import common_analysis
from spsvm_core.wording import counted

VIEWS = {
    "Errors": methods.show_errors,
    "Selections": methods.show_selections,
    "Significance": methods.show_significance,
}
PINS = "Two settings"

workspace = current()
follow_link_or_budget(workspace)

setup = workspace.setup(common_analysis(workspace.analysis))
CompareState.of(workspace).update(comparison=CompareState.of(workspace).comparison.suited_to(setup.task))
facts = (
    f"{workspace.title} · {counted(len(setup.train), 'row')} × {counted(setup.n_units, setup.noun)} · "
    f"the same {len(setup.splits)} folds for all"
)
show_table_heading(workspace, "Compare", facts)
view = CompareState.of(workspace).view
segments(
    "View",
    [*VIEWS, PINS],
    label_visibility="collapsed",
    **bound_field("compare-view", CompareState.of(workspace), "view"),
)

with st.sidebar:
    if view != PINS:
        show_method_controls(workspace, setup)
    show_test_control(workspace, setup)
if view == PINS:
    show_pins(workspace)
    st.caption("The page's link does not hold these two settings. A project, saved on Export, does.")
else:
    methods.show_comparison(workspace, VIEWS[view])
