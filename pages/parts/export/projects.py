"""Saving the workspace as a project file, and opening one."""

import streamlit as st

from pages.parts.data.intake import intake_of
from pages.parts.export.downloads import download
from pages.parts.validate.tune import forget_search
from pages.parts.widgets.controls import bound
from pages.parts.widgets.text import literal
from pages.parts.workspace.state import WAITING_PROJECT, Workspace
from spsvm_core.analysis.result import Result
from spsvm_core.errors import InputError
from spsvm_core.export.files import file_stem
from spsvm_core.export.project import EXTENSION, PAGE_SETTINGS, Project, load_project, project_bytes
from spsvm_core.tables import Table, read_table
from spsvm_core.wording import quoted


def open_project(workspace: Workspace, data: bytes) -> None:
    """Changes nothing unless the whole file is sound and its table is at hand."""
    project = load_project(data)
    if project.table is None and project.matches(workspace.table):
        project = project.with_table(workspace.table)
    if project.table is None:
        workspace.state |= {WAITING_PROJECT: project, "export_tab": "Project"}
        raise InputError(
            f"This project was saved without its data. Give it {quoted(project.about.name)} on the Project "
            "tab of the Export page."
        )
    _open(workspace, project)


def _open(workspace: Workspace, project: Project, table: Table | None = None) -> None:
    intake = intake_of(workspace)
    intake.remember()  # so that the Data page offers the way back
    workspace.open_project(project, table)
    forget_search(workspace)
    intake.catch_up()
    intake.discard()


def show(workspace: Workspace, _: Result | None) -> None:
    saving, opening = st.columns(2, border=True)
    with saving:
        _show_saving(workspace)
    with opening:
        st.subheader("Open a project", anchor=False)
        _show_opening(workspace)


def _show_saving(workspace: Workspace) -> None:
    st.subheader("Save this work", anchor=False)
    st.write("One file with the column roles, groups and settings of every page. Open it to carry on.")
    with_data = st.checkbox(
        "Include the data",
        help="Without them it holds the table's checksum and the names in your settings, but no row.",
        **bound(
            "project-data",
            workspace.state.get("project_data", True),
            lambda chosen: workspace.state.update(project_data=chosen),
        ),
    )
    table, analysis = workspace.table, workspace.analysis
    pages = {name: workspace.state[name] for name in PAGE_SETTINGS if workspace.state.get(name)}
    name = file_stem(table.name) + EXTENSION
    download(
        "Download the project",
        lambda: project_bytes(table, analysis, data=with_data, pages=pages),
        name,
        help="It also runs on the command line, with `spsvm fit`, and gives the same numbers.",
    )


def _show_opening(workspace: Workspace) -> None:
    def opened() -> None:
        st.session_state.pop("project-message", None)
        workspace.state.pop(WAITING_PROJECT, None)
        if (file := st.session_state["project-file"]) is None:
            return
        try:
            open_project(workspace, file.getvalue())
            st.session_state["project-message"] = (
                st.success,
                f"Opened {quoted(file.name)}. Every page now shows it.",
            )
        except InputError as error:
            if WAITING_PROJECT not in workspace.state:
                st.session_state["project-message"] = st.error, f"{error} Your open work is unchanged."

    st.file_uploader(
        "Project file",
        key="project-file",
        on_change=opened,
        help="It takes the place of the open table and settings. The Data page can bring those back.",
    )
    if (project := workspace.state.get(WAITING_PROJECT)) is not None:
        _ask_for_table(workspace, project)
    # It stays as long as the file that it is about, since solving reruns the page.
    if st.session_state["project-file"] is None and project is None:
        st.session_state.pop("project-message", None)
    if message := st.session_state.get("project-message"):
        message[0](literal(message[1]))


def _ask_for_table(workspace: Workspace, project: Project) -> None:
    def given() -> None:
        if (file := st.session_state["project-table"]) is None:
            return
        try:
            _open(workspace, project.with_table(read_table(file, **project.options)))
            st.session_state["project-message"] = (
                st.success,
                "That is its table. Every page now shows the project.",
            )
        except InputError as error:
            st.session_state["project-message"] = st.error, str(error)

    def use_open_table() -> None:
        _open(workspace, project, workspace.table)
        st.session_state["project-message"] = (
            st.success,
            "The project's settings now apply to the open table.",
        )

    about = project.about
    if about.origin.get("labels") or about.origin.get("test"):
        st.info(
            f"This project was saved without its data. Open {literal(quoted(about.name))} on the Data page, "
            "with its file of labels or test rows, and come back here."
        )
    else:
        st.info(f"This project was saved without its data. It needs {literal(quoted(about.name))}.")
        st.file_uploader("Its table", key="project-table", on_change=given, help="The checksum must match.")
    same = project.matches(workspace.table)
    st.button(
        "Use the open table" if same else "Use the open table, although it differs",
        type="primary" if same else "secondary",
        on_click=use_open_table,
        help="Apply the project's roles, groups and settings to the table that is open now.",
    )
