"""Groups: say which columns belong together, and see at once what that does."""

import streamlit as st

from pages.parts.groups.editor import show_editor
from pages.parts.groups.effect import show_effect
from pages.parts.groups.files import export_dialog, import_dialog
from pages.parts.groups.prices import prices_dialog
from pages.parts.groups.state import GroupsState
from pages.parts.groups.suggest import suggest_dialog
from pages.parts.shell import explained_errors
from pages.parts.widgets.recent import show_recent_button
from pages.parts.workspace import links
from pages.parts.workspace.session import current

DIALOGS = {
    "Suggest": (suggest_dialog, "lightbulb", "Find groups from the columns' names, types or correlations."),
    "Import": (
        import_dialog,
        "upload",
        "Read groups from JSON, a two-column table, GMT gene sets or a list.",
    ),
    "Prices": (prices_dialog, "sell", "Paste or upload what each group or column costs."),
    "Export": (export_dialog, "download", "Save the groups, for another table or for `spsvm fit --groups`."),
}

workspace = current()
links.follow(workspace)
state = GroupsState.of(workspace)
state.catch_up()
if st.session_state.get("arrived"):
    state.close_dialog()

with st.container(horizontal=True, vertical_alignment="center", key="groups-heading"):
    st.title("Groups", anchor=False, width="content")
    for name, (_, icon, purpose) in DIALOGS.items():
        st.button(name, icon=f":material/{icon}:", help=purpose, on_click=state.open_dialog, args=(name,))
    show_recent_button(workspace)

editing, effect = st.columns([2, 1.08])
with editing:
    show_editor(state)
if state.dialog is not None:
    st.dialog(
        "Prices" if state.dialog == "Prices" else f"{state.dialog} groups",
        width="small" if state.dialog == "Export" else "large",
        on_dismiss=state.close_dialog,
    )(DIALOGS[state.dialog][0])(state)
with effect.container(key="groups-effect"), explained_errors():
    show_effect(state)
