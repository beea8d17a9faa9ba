"""The top of the Data page: upload a file or pick an example, and hear why a file cannot be used yet."""

from collections.abc import Callable
from functools import partial
from secrets import token_hex

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.parts.data.state import DataState, Refusal
from pages.parts.data.versions import set_aside_notes
from pages.parts.export.projects import open_project
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs
from pages.parts.workspace.files import Files, Upload
from pages.parts.workspace.state import Work
from spsvm_core.errors import InputError
from spsvm_core.examples import EXAMPLES
from spsvm_core.files.project import is_project
from spsvm_core.reading.combine import AbsentFromTest
from spsvm_core.tables import AmbiguousInput
from spsvm_core.wording import quoted

WIDTHS = (2.15, 1)  # of the page's two sides
TABS_KEY, FIRST_TAB, MORE_FILES_TAB = "data-tabs", "Preview", "Labels and test files"
FORMATS = (
    "CSV or other delimited text, Excel, ODS, Parquet, SPSS, Stata, SAS, R, AnnData, "
    "ARFF or svmlight, plain or zipped. Samples may be in "
    "rows or in columns. A saved project opens here too. "
    "The file stays on the computer that runs this dashboard."
)


def upload_box(state: DataState, name: str, label: str, help: str, take: Callable[[Upload], None]) -> None:
    """Hands a file to `take`, and is empty again."""
    file = st.file_uploader(label, key=f"data-upload-{name}-{state.upload_key}", help=help)
    if file is None:
        return
    jobs.expect_file(file.size)
    with st.spinner(literal(f"Reading {file.name}")):
        take(Upload(file.name, file.getvalue()))
        state.upload_key = DataState.of(state.workspace).upload_key = token_hex()
    # Streamlit would keep every file of a box that has gone, until the tab closes.
    if (context := get_script_run_ctx()) and (
        remove := getattr(context.uploaded_file_mgr, "remove_file", None)
    ):
        remove(context.session_id, file.file_id)
    st.rerun()


def show_opening(state: DataState) -> None:
    upload, examples = st.columns(WIDTHS, vertical_alignment="bottom")
    with upload.container(key="data-upload"):
        upload_box(
            state,
            "table",
            "Drop your table here: CSV, Excel, Parquet and more",
            FORMATS,
            partial(_open, state),
        )
    with examples.container(key="data-examples"):
        if st.button(
            "Or open an example", icon=":material/science:", width="stretch", help="Real and simulated data."
        ):
            _examples(state)


def _open(state: DataState, upload: Upload) -> None:
    if is_project(upload.data):
        _open_project(state, upload)
        return
    state.upload(upload)
    needs_labels = state.draft and state.roles.label is None
    st.session_state[TABS_KEY] = MORE_FILES_TAB if needs_labels else FIRST_TAB


def _open_project(state: DataState, upload: Upload) -> None:
    state.discard()
    notes = set_aside_notes(state.workspace)
    try:
        open_project(state.workspace, upload.data)
        DataState.of(state.workspace).notes = notes
    except InputError as error:
        state.refusal = Refusal(Files(upload), error, "source")


@st.dialog("Open an example", width="large")
def _examples(state: DataState) -> None:
    examples = list(EXAMPLES.values())
    for start in range(0, len(examples), 3):
        for column, example in zip(
            st.columns(3, gap="small", border=True), examples[start : start + 3], strict=False
        ):
            with column.container(gap="xsmall"):
                chosen = st.button(literal(example.title), key=f"data-example-{example.key}", width="stretch")
                st.markdown(literal(example.shows))
                st.caption(literal(example.credit))
            if chosen:
                state.discard()
                notes = set_aside_notes(state.workspace)
                state.workspace.open(Work.of_example(example.key))
                DataState.of(state.workspace).notes = notes
                st.rerun()


def show_problems(state: DataState) -> None:
    """Why the last files cannot be used yet, with the ways on."""
    refusal, draft = state.refusal, state.draft
    with st.container(key="data-draft", gap="xsmall"):
        if refusal is not None:
            _show_refusal(refusal)
        elif draft is not None:
            heading = literal(f"{quoted(draft.files.source.name)} is not in use yet.")
            st.warning(f"**{heading}** {literal(draft.problem)}", icon=":material/warning:")
        with st.container(horizontal=True, vertical_alignment="center"):
            if refusal is not None:
                _show_remedies(state, refusal.error)
            is_extra = state.refused("labels") or state.refused("test")
            label = "Go on without it" if is_extra else "Cancel"
            st.button(label, on_click=state.cancel, help="Forget this, and go on as before.")
            if draft is not None or not (is_extra and state.notes):
                st.caption(
                    literal(f"Your work on {quoted(state.workspace.title)} is as it was."), width="content"
                )


def _show_refusal(refusal: Refusal) -> None:
    part, error = refusal.part, refusal.error
    file = getattr(refusal.files, part) if part in ("labels", "test") else None
    name = quoted((file or refusal.files.source).name)
    if isinstance(error, AmbiguousInput):
        st.info(f"**One question about {literal(name)}.** {literal(error.question)}", icon=":material/help:")
        return
    heading = f"{name} could not be read." if part == "source" else "That change could not be made."
    if file is not None:
        heading = f"{name} could not be used as the {part} file."
    st.error(f"**{literal(heading)}** {literal(error)}", icon=":material/error:")


def _show_remedies(state: DataState, error: InputError) -> None:
    if isinstance(error, AmbiguousInput):
        for value, meaning in error.choices.items():
            answer = partial(state.change_files, **{error.option: value})
            st.button(literal(meaning[0].upper() + meaning[1:]), key=f"data-answer-{value}", on_click=answer)
    elif (
        isinstance(error, AbsentFromTest) and state.refused("test") and state.roles.label not in error.columns
    ):
        st.button(
            f"Ignore {'those columns' if error.columns[1:] else 'that column'} and use the file",
            help="A column that the test rows lack cannot be a feature.",
            on_click=state.ignore_and_retry,
            args=(error.columns,),
        )
