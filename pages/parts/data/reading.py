"""Override how the file is read, and add a file of labels or of test rows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.data.opening import upload_box
from pages.parts.data.state import DataState
from pages.parts.widgets.controls import bound, number_input, selectbox, titled
from pages.parts.widgets.text import literal
from pages.parts.workspace.files import Upload
from spsvm_core.reading.reader import sheets_of
from spsvm_core.tables import ReadOptions
from spsvm_core.tables.options import DELIMITERS

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "mac-roman": "Old Macintosh",
}
# Each option's label, choices and help.
CHOICES: dict[str, tuple[str, Mapping[Any, str], str]] = {
    "samples_in": (
        "Samples are in",
        {"rows": "rows", "columns": "columns"},
        "Expression files often have a sample in each column.",
    ),
    "header": ("First row holds", {True: "names", False: "data"}, "Whether the table has a header."),
    "decimal": (
        "Decimal mark",
        {"point": "point", "comma": "comma"},
        "Settles whether 1,234 is about one or over a thousand.",
    ),
    "delimiter": ("Columns are separated by", {name: name for name in DELIMITERS}, "For text files."),
    "encoding": ("Text encoding", ENCODINGS, "Change it if accents or symbols look wrong."),
    "below_limit": (
        "Below a detection limit",
        {"half": "half the limit", "limit": "the limit", "missing": "missing"},
        "What a cell such as `<0.5` counts as. For `<LOD`, the limit is the column's lowest number.",
    ),
}
_GUESS = "(automatic)"


def _settled(state: DataState) -> ReadOptions:
    if state.refused("labels"):
        return replace(state.table.options, labels_sheet=None, join_on=None)
    return ReadOptions() if state.refused("source") else state.table.options


def _choice(state: DataState, option: str, label: str, choices: Mapping[Any, str], help: str) -> None:
    given, found = state.files.options.get(option), getattr(_settled(state), option)
    guess = "Automatic" if given is not None or found is None else f"Automatic: {choices.get(found, found)}"
    texts = {_GUESS: guess, **choices}
    selectbox(
        label,
        **titled(texts),
        help=help,
        **bound(
            f"data-option-{option}-{guess}",
            given if given in texts else _GUESS,
            lambda value: state.change_files(**{option: None if value == _GUESS else value}),
        ),
    )


def show_sheet(state: DataState) -> None:
    if len(state.table.sheets) > 1 and isinstance(state.files.source, Upload):
        sheets = {name: name for name in state.table.sheets}
        _choice(
            state, "sheet", "Sheet", sheets, "The sheet of the workbook, or the file in the zip, to read."
        )


def show_reading(state: DataState) -> None:
    if not isinstance(state.files.source, Upload):
        st.caption("Once you upload a table, you can override here how it is read.")
        return
    if state.refused("source"):
        _typed(state, "sheet", "Sheet", "The sheet of the workbook, or the file in the zip, to read.")
    options = state.files.options
    cells = [cell for _ in range(3) for cell in st.columns(3)]
    for cell, (option, (label, choices, help)) in zip(cells, CHOICES.items(), strict=False):
        with cell:
            _choice(state, option, label, choices, help)
    with cells[6]:
        number_input(
            "Lines to skip",
            0,
            optional=True,
            placeholder="Automatic",
            help="How many lines stand above the table.",
            **bound("data-skip", options.get("skip_rows"), lambda lines: state.change_files(skip_rows=lines)),
        )
    markers = {
        "missing": (
            "Also missing",
            "-1; pain=99",
            "Values to read as missing, separated by semicolons. `pain=99` counts in that column only.",
        ),
        "not_missing": (
            "Not missing",
            "NA; age=999",
            "Values to keep although they look like missing-value markers.",
        ),
    }
    for cell, (option, (label, example, help)) in zip(cells[7:], markers.items(), strict=True):
        store = partial(_set_markers, state, option)
        shown = "; ".join(options.get(option, ()))
        cell.text_input(
            label, placeholder=f"such as {example}", help=help, **bound(f"data-{option}", shown, store)
        )
    _show_long(state)
    st.checkbox(
        "Count rows of totals as samples",
        **bound(
            "data-totals",
            bool(options.get("keep_totals")),
            lambda on: state.change_files(keep_totals=on or None),
        ),
    )


def _show_long(state: DataState) -> None:
    given, found = state.files.options.get("long"), _settled(state).long

    def store(text: str) -> None:
        state.change_files(long=tuple(name.strip() for name in text.split(";") if name.strip()) or None)

    names, switch = st.columns([2.06, 1], vertical_alignment="bottom")
    names.text_input(
        "A long table's columns: sample; feature; value",
        placeholder=f"Automatic: {'; '.join(found) if found else 'not a long table'}",
        disabled=given == (),
        help="A long table has a row for each measurement. Name its three columns, separated by semicolons.",
        **bound("data-long", "; ".join(given or ()), store),
    )
    switch.checkbox(
        "It is not a long table",
        **bound("data-wide", given == (), lambda wide: state.change_files(long=() if wide else None)),
    )


def _set_markers(state: DataState, option: str, text: str) -> None:
    markers = tuple(marker.strip() for marker in text.split(";") if marker.strip())
    state.change_files(**{option: markers or None})


def show_more_files(state: DataState) -> None:
    labels, test = st.columns(2)
    with labels:
        help = (
            "A table with a sample ID, the label and any other facts. It is joined by ID, never by position."
        )
        _extra_file(state, "labels", "Labels in another file", help)
        _show_join(state)
    with test:
        help = "Samples with the same columns. They take no part in selecting, and give an honest error."
        _extra_file(state, "test", "Held-out test file", help)


def _extra_file(state: DataState, role: str, label: str, help: str) -> None:
    upload_box(state, role, label, help, lambda upload: state.change_files(**{role: upload}))
    if (upload := getattr(state.files, role)) is None:
        st.caption(help)
        return
    is_refused = upload is not getattr(state.table_files, role)
    st.button(
        literal(f"Remove {upload.name}"),
        icon=":material/close:",
        key=f"data-remove-{role}",
        help="Go on without this file.",
        on_click=state.cancel if is_refused else partial(state.change_files, **{role: None}),
    )


def _show_join(state: DataState) -> None:
    files, settled = state.files, _settled(state)
    if files.labels is None and isinstance(files.source, Upload) and len(state.table.sheets) > 1:
        sheets = {"": "None", **{name: name for name in state.table.sheets if name != settled.sheet}}
        _choice(
            state, "labels_sheet", "Or in another sheet", sheets, "A sheet of this workbook with the labels."
        )
    elif (labels := files.labels) is not None:
        names = state.workspace.memo("labels sheets", lambda: sheets_of(labels.data), labels)
        if len(names) > 1:
            help = "Automatic takes the sheet whose IDs match the table's."
            _choice(state, "labels_sheet", "Its sheet", {name: name for name in names}, help)
    if files.labels is not None or settled.labels_sheet:
        _typed(state, "join_on", "Join by the column", "The name of the ID column, in either file or both.")


def _typed(state: DataState, option: str, label: str, help: str) -> None:
    found = getattr(_settled(state), option)
    st.text_input(
        label,
        placeholder=f"Automatic: {found}" if found else "Automatic",
        help=help,
        **bound(
            f"data-typed-{option}",
            state.files.options.get(option, ""),
            lambda text: state.change_files(**{option: text.strip() or None}),
        ),
    )
