"""The top of the Data page: upload a file or pick an example, and hear why a file cannot be used yet."""

from collections.abc import Callable
from functools import partial
from secrets import token_hex

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.parts.data.state import DataState, Draft
from pages.parts.export.projects import open_project
from pages.parts.widgets.text import literal
from pages.parts.workspace.files import Files, Upload
from pages.parts.workspace.state import Work
from spsvm_core.errors import InputError
from spsvm_core.examples import EXAMPLES
from spsvm_core.export.project import is_project
from spsvm_core.wording import quoted

WIDTHS = (2.15, 1)  # of the page's two sides
TABS_KEY, FIRST_TAB, MORE_FILES_TAB = "data-tabs", "Preview", "Labels and test files"
FORMATS = (
    "CSV or other delimited text, Excel, ODS, Parquet, ARFF or svmlight, plain or zipped. Samples may be in "
    "rows or in columns. A saved project opens here too. "
    "The file stays on the computer that runs this dashboard."
)


def upload_box(state: DataState, name: str, label: str, help: str, take: Callable[[Upload], None]) -> None:
    """Hands a file to `take`, and is empty again."""
    file = st.file_uploader(label, key=f"data-upload-{name}-{state.upload_key}", help=help)
    if file is None:
        return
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
    needs_labels = state.waiting and state.roles.label is None
    st.session_state[TABS_KEY] = MORE_FILES_TAB if needs_labels else FIRST_TAB


def _open_project(state: DataState, upload: Upload) -> None:
    try:
        open_project(state.workspace, upload.data)
    except InputError as error:
        state.draft = Draft(Files(upload), str(error))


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
                state.workspace.open(Work.of_example(example.key))
                st.rerun()


def show_draft(state: DataState, draft: Draft) -> None:
    name = quoted(draft.files.source.name)
    with st.container(key="data-draft", gap="xsmall"):
        if draft.question is not None:
            st.info(
                f"**One question about {literal(name)}.** {literal(draft.problem)}", icon=":material/help:"
            )
        elif draft.table is not None:
            st.warning(
                f"**{literal(name)} is not in use yet.** {literal(draft.problem)}", icon=":material/warning:"
            )
        else:
            heading = f"{name} could not be read." if draft.is_new else "That change could not be made."
            st.error(f"**{literal(heading)}** {literal(draft.problem)}", icon=":material/error:")
        with st.container(horizontal=True, vertical_alignment="center"):
            if draft.question is not None:
                option, choices = draft.question
                for value, meaning in choices.items():
                    answer = partial(state.change_options, **{option: value})
                    st.button(
                        literal(meaning[0].upper() + meaning[1:]), key=f"data-answer-{value}", on_click=answer
                    )
            st.button("Cancel", on_click=state.discard, help="Forget this, and go on as before.")
            st.caption(
                literal(f"Your work on {quoted(state.workspace.title)} is as it was."), width="content"
            )
