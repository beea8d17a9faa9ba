"""The tabs that give the current result as files."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.parts.compare.state import SLOT as COMPARISON_SLOT
from pages.parts.compare.state import change, comparison_of, comparison_plan, leaderboard_of
from pages.parts.export.state import ExportState
from pages.parts.widgets.controls import bound, bound_field, one_of
from pages.parts.widgets.downloads import download
from pages.parts.widgets.live import live_view
from pages.parts.widgets.sections import show_blocks
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs
from pages.parts.workspace.looks import Looks, step_digests
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.result import Result
from spsvm_core.files.files import file_stem
from spsvm_core.files.model import model_bytes, needed_columns
from spsvm_core.files.report import report_bytes, result_views
from spsvm_core.files.script import script_bytes
from spsvm_core.files.spreadsheets import csv_bytes
from spsvm_core.files.tables import TABLES
from spsvm_core.files.workbook import unwritable_reason, workbook_bytes
from spsvm_core.summary.equation import equation_section
from spsvm_core.summary.methods_paragraph import methods_text
from spsvm_core.wording import counted, listed

PREVIEW_ROWS = 200
PREVIEW_COLUMNS = 40
_AS_PROSE = "<style>.st-key-methods-paragraph :is(pre, code) { font: inherit !important; }</style>"


def preview(frame: Any, **more: Any) -> None:
    st.dataframe(frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS], hide_index=True, placeholder="", **more)
    if len(frame) > PREVIEW_ROWS or frame.shape[1] > PREVIEW_COLUMNS:
        st.caption(
            f"This is the start. The file has {counted(len(frame), 'row')} × {frame.shape[1]:,} columns."
        )


def _once_solved(show: Callable[[Workspace, Result], None]) -> Callable[[Workspace, Result | None], None]:
    def tab(workspace: Workspace, result: Result | None) -> None:
        if result is None:
            st.caption("This appears once the model is fitted. Meanwhile you can save or open a project.")
        else:
            show(workspace, result)

    return tab


def _offer_report(workspace: Workspace, result: Result, name: str) -> None:
    comparison, board = comparison_of(workspace).suited_to(result.dataset.task), None
    if comparison.methods:
        binding = bound("export-comparison", comparison.in_report, lambda on: change(workspace, in_report=on))
        st.checkbox("With the comparison", help="The methods that are ticked on Compare.", **binding)
    if not comparison.in_report:
        jobs.abandon(COMPARISON_SLOT)
    elif (fits := jobs.wait(COMPARISON_SLOT, comparison_plan(workspace))) is not None:
        board = leaderboard_of(workspace, fits)
    looks = len(Looks.of(workspace).models)
    download(
        "Download the report",
        lambda: report_bytes(result, comparison=board, looks=looks),
        name,
        help="It opens in any browser, with no network and nothing installed.",
        disabled=comparison.in_report and board is None,
    )


@_once_solved
def show_files(workspace: Workspace, result: Result) -> None:
    stem, needed = file_stem(workspace.table.name), needed_columns(result)
    report, workbook, model = st.columns(3, border=True)
    with report:
        st.subheader("Report", anchor=False)
        st.write(
            "One HTML file to send, print or keep: the answer with its slider, the error, the features, the "
            "samples and the methods."
        )
        _offer_report(workspace, result, f"{stem}-report.html")
        st.caption("It shows rows' IDs and their selected values. Share it only as you would share those.")
        if result.learning_curve is None:
            st.caption("To add a learning curve, draw it on Validate under “More samples?”.")
    with workbook:
        st.subheader("Workbook", anchor=False)
        st.write(
            "The model in Excel formulas: type or paste values, and read the prediction. With a points card."
        )
        if reason := unwritable_reason(result):
            st.caption(literal(reason))
        else:
            download(
                "Download the workbook",
                lambda: workbook_bytes(result),
                f"{stem}-model.xlsx",
                help="It has no macros and none of your rows, and opens in Excel or LibreOffice.",
            )
    with model:
        st.subheader("Model", anchor=False)
        names = f": {literal(listed(needed, 3))}" if needed else ""
        st.write(
            f"A readable JSON file that predicts new rows. It needs {counted(len(needed), 'column')}{names}."
        )
        download(
            "Download the model",
            lambda: model_bytes(result),
            f"{stem}-model.json",
            help="For the Predict tab, `spsvm predict` or `load_model` in Python.",
        )
        if result.predictor.feature_map is not None:
            st.caption("A kernel model contains training rows. Share it only as you would share the data.")
    if section := equation_section(result):
        with st.expander(f"{section.title}, and the equation"):
            show_blocks(section.blocks)
    paragraph, references = methods_text(result)
    st.subheader("Methods paragraph", anchor=False, help="Written from what was run. The report has it too.")
    numbered = (f"[{number}] {reference}" for number, reference in enumerate(references, 1))
    with st.container(key="methods-paragraph"):  # as code, for the copy button
        st.code("\n\n".join([paragraph, *numbered]), language=None, wrap_lines=True)
    st.html(_AS_PROSE)


def _with_test_rows_if_asked(workspace: Workspace, result: Result) -> Result:
    """For the table of every budget, which would try each one's model on them."""
    looks, models = Looks.of(workspace), step_digests(result)
    if set(models) <= set(looks.models):
        return result
    st.button(
        "Score every budget on the test rows",
        icon=":material/visibility:",
        help=f"The report will say that you tried {counted(len(models), 'model')} on them.",
        on_click=looks.add,
        args=(models,),
    )
    return result.without_test_rows()


@_once_solved
def show_tables(workspace: Workspace, result: Result) -> None:
    name = ExportState.of(workspace).table
    one_of(
        "Table",
        {key: table.title for key, table in TABLES.items()},
        help="Each is a CSV file that a spreadsheet opens safely.",
        **bound_field("export-table", ExportState.of(workspace), "table"),
    )
    if name == "path" and len(result.exploration.setup.held_out):
        result = _with_test_rows_if_asked(workspace, result)
    frame = TABLES[name].make(result)
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Download the table",
            lambda: csv_bytes(frame),
            f"{file_stem(workspace.table.name)}-{name}.csv",
            help="Text that a spreadsheet would run as a formula gets an apostrophe before it.",
        )
        st.caption(TABLES[name].holds)
    preview(frame.astype({"fold": str}) if name == "out-of-fold" else frame)


@_once_solved
def show_figures(workspace: Workspace, result: Result) -> None:
    exploration, choice = result.exploration, workspace.analysis.choice
    st.caption("Under each chart are its SVG and PNG. Moving the slider changes the model that is exported.")
    state = ExportState.of(workspace)
    binding = bound_field("export-figures", state, "figures")
    one_of("Charts of", {0: "The answer", 1: "The method"}, help="The two views of Explore.", **binding)
    with st.container(key="live-saving"):
        live_view(
            replace(result_views(result)[state.figures], panels=(), headlines=(), sentences=()),
            key="export-view",
            index=result.index,
            on_move=lambda index: workspace.update(choice=exploration.choice_at(index, choice)),
        )


@_once_solved
def show_script(workspace: Workspace, result: Result) -> None:
    script = script_bytes(result)
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Download the script",
            lambda: script,
            f"{file_stem(workspace.table.name)}-analysis.py",
            help="Run it with the Python that SP-SVM Explorer is installed in.",
        )
        st.caption(
            "It gives the same selection and error as this page. To copy it, use the button at its top right."
        )
    st.code(script.decode(), language="python", height=420 if script.count(b"\n") > 22 else "content")
