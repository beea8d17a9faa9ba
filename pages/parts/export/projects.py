"""Saving the workspace as a project file, and opening one."""

from dataclasses import replace

import streamlit as st

from pages.parts.data.versions import set_aside_notes
from pages.parts.export.state import ExportState
from pages.parts.widgets.controls import bound_field
from pages.parts.widgets.downloads import download
from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Work, Workspace
from spsvm_core.analysis.result import Result
from spsvm_core.errors import InputError
from spsvm_core.files.files import file_stem
from spsvm_core.files.project import EXTENSION, Project, load_project, project_bytes
from spsvm_core.reading import read_table
from spsvm_core.wording import quoted


def open_project(workspace: Workspace, data: bytes) -> None:
    """Changes nothing unless the whole file is sound and its table is at hand."""
    project = load_project(data)
    if project.table is None and project.matches(workspace.table):
        project = project.with_table(workspace.table)
    if project.table is None:
        ExportState.of(workspace).update(waiting_project=project, tab="Project")
        raise InputError(
            f"This project was saved without its data. Give it {quoted(project.about.name)} on the Project "
            "tab of the Export page."
        )
    _open(workspace, project)


def _open(workspace: Workspace, project: Project) -> None:
    ExportState.of(workspace).waiting_project = None
    workspace.open(Work.of_project(project))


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
        **bound_field("project-data", ExportState.of(workspace), "include_data"),
    )
    table, analysis = workspace.table, workspace.analysis
    pages = workspace.stored_pages()
    name = file_stem(table.name) + EXTENSION
    download(
        "Download the project",
        lambda: project_bytes(table, analysis, data=with_data, pages=pages),
        name,
        help="It also runs on the command line, with `spsvm fit`, and gives the same numbers.",
    )


def _show_opening(workspace: Workspace) -> None:
    state = ExportState.of(workspace)

    def opened() -> None:
        state.project_message = state.waiting_project = None
        if (file := st.session_state["project-file"]) is None:
            return
        try:
            notes = [f"Opened {quoted(file.name)}.", *set_aside_notes(workspace)]
            open_project(workspace, file.getvalue())
            state.project_message = True, " ".join(notes)
        except InputError as error:
            if state.waiting_project is None:
                state.project_message = False, f"{error} Your open work is unchanged."

    st.file_uploader(
        "Project file",
        key="project-file",
        on_change=opened,
        help="It takes the place of the open table and settings. The Data page can bring those back.",
    )
    if (project := state.waiting_project) is not None:
        _ask_for_table(workspace, state, project)
    # It stays as long as the file that it is about, since solving reruns the page.
    if st.session_state["project-file"] is None and project is None:
        state.project_message = None
    if message := state.project_message:
        (st.success if message[0] else st.error)(literal(message[1]))


def _ask_for_table(workspace: Workspace, state: ExportState, project: Project) -> None:
    def given() -> None:
        if (file := st.session_state["project-table"]) is None:
            return
        try:
            _open(workspace, project.with_table(read_table(file, **project.options)))
            state.project_message = True, "That is its table. Every page now shows the project."
        except InputError as error:
            state.project_message = False, str(error)

    def use_open_table() -> None:
        _open(workspace, replace(project, table=workspace.table))
        state.project_message = True, "The project's settings now apply to the open table."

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
