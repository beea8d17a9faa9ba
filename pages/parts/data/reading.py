"""Override how the file is read, and add a file of labels or of test rows."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.data.intake import Intake, Upload
from pages.parts.data.opening import upload_box
from pages.parts.widgets.controls import bound
from pages.parts.widgets.text import literal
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


def _settled(intake: Intake) -> ReadOptions:
    return ReadOptions() if intake.draft and not intake.waiting else intake.table.options


def _choice(intake: Intake, option: str, label: str, choices: Mapping[Any, str], help: str) -> None:
    given, found = intake.files.options.get(option), getattr(_settled(intake), option)
    guess = "Automatic" if given is not None or found is None else f"Automatic: {choices.get(found, found)}"
    texts = {_GUESS: guess, **choices}
    st.selectbox(
        label,
        list(texts),
        format_func=texts.__getitem__,
        help=help,
        **bound(
            f"data-option-{option}-{guess}",
            given if given in texts else _GUESS,
            lambda value: intake.change_options(**{option: None if value == _GUESS else value}),
        ),
    )


def show_sheet(intake: Intake) -> None:
    if len(intake.table.sheets) > 1 and isinstance(intake.files.source, Upload):
        sheets = {name: name for name in intake.table.sheets}
        _choice(
            intake, "sheet", "Sheet", sheets, "The sheet of the workbook, or the file in the zip, to read."
        )


def show_reading(intake: Intake) -> None:
    if not isinstance(intake.files.source, Upload):
        st.caption("Once you upload a table, you can override here how it is read.")
        return
    if intake.draft and not intake.waiting:
        _typed(intake, "sheet", "Sheet", "The sheet of the workbook, or the file in the zip, to read.")
    options = intake.files.options
    cells = [cell for _ in range(3) for cell in st.columns(3)]
    for cell, (option, (label, choices, help)) in zip(cells, CHOICES.items(), strict=False):
        with cell:
            _choice(intake, option, label, choices, help)
    cells[6].number_input(
        "Lines to skip",
        min_value=0,
        step=1,
        placeholder="Automatic",
        help="How many lines stand above the table.",
        **bound("data-skip", options.get("skip_rows"), lambda lines: intake.change_options(skip_rows=lines)),
    )
    markers = {
        "missing": ("Also missing", "-1; refused", "Values to read as missing, separated by semicolons."),
        "not_missing": (
            "Not missing",
            "NA; -999",
            "Values to keep although they look like missing-value markers.",
        ),
    }
    for cell, (option, (label, example, help)) in zip(cells[7:], markers.items(), strict=True):
        store = partial(_set_markers, intake, option)
        shown = "; ".join(options.get(option, ()))
        cell.text_input(
            label, placeholder=f"such as {example}", help=help, **bound(f"data-{option}", shown, store)
        )


def _set_markers(intake: Intake, option: str, text: str) -> None:
    markers = tuple(marker.strip() for marker in text.split(";") if marker.strip())
    intake.change_options(**{option: markers or None})


def show_more_files(intake: Intake) -> None:
    labels, test = st.columns(2)
    with labels:
        help = (
            "A table with a sample ID, the label and any other facts. It is joined by ID, never by position."
        )
        _extra_file(intake, "labels", "Labels in another file", help)
        _show_join(intake)
    with test:
        help = "Samples with the same columns. They take no part in selecting, and give an honest error."
        _extra_file(intake, "test", "Held-out test file", help)


def _extra_file(intake: Intake, role: str, label: str, help: str) -> None:
    upload_box(intake, role, label, help, lambda upload: intake.change_files(**{role: upload}))
    if (upload := getattr(intake.files, role)) is None:
        st.caption(help)
        return
    st.button(
        literal(f"Remove {upload.name}"),
        icon=":material/close:",
        key=f"data-remove-{role}",
        help="Go on without this file.",
        on_click=partial(intake.change_files, **{role: None}),
    )


def _show_join(intake: Intake) -> None:
    files, settled = intake.files, _settled(intake)
    if files.labels is None and isinstance(files.source, Upload) and len(intake.table.sheets) > 1:
        sheets = {"": "None", **{name: name for name in intake.table.sheets if name != settled.sheet}}
        _choice(
            intake, "labels_sheet", "Or in another sheet", sheets, "A sheet of this workbook with the labels."
        )
    elif files.labels is not None:
        _typed(intake, "labels_sheet", "Its sheet", "The sheet of labels, if the file is a workbook.")
    if files.labels is not None or settled.labels_sheet:
        _typed(intake, "join_on", "Join by the column", "The name of the ID column, in either file or both.")


def _typed(intake: Intake, option: str, label: str, help: str) -> None:
    found = getattr(_settled(intake), option)
    st.text_input(
        label,
        placeholder=f"Automatic: {found}" if found else "Automatic",
        help=help,
        **bound(
            f"data-typed-{option}",
            intake.files.options.get(option, ""),
            lambda text: intake.change_options(**{option: text.strip() or None}),
        ),
    )
