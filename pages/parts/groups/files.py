"""The dialogs that read and write groups files."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from pages.parts.groups.state import GroupsState
from pages.parts.widgets.text import literal
from spsvm_core.errors import InputError
from spsvm_core.groups import GroupSet, import_groups
from spsvm_core.groups.editing import combine
from spsvm_core.groups.reading import Import
from spsvm_core.groups.writing import FILE_FORMATS
from spsvm_core.wording import counted, quoted

UNGROUPED = {"alone": "Stand alone", "together": "Form one group", "drop": "Are left out"}
# So many loose columns would crowd the imported groups out of the budget.
CROWD = 500


def import_dialog(state: GroupsState) -> None:
    upload = st.file_uploader(
        "A groups file",
        key="groups-upload",
        help="Columns are matched by name, never by position. Any of the forms below will do.",
    )
    if upload is None:
        st.markdown(
            "| Form | What it looks like |\n|---|---|\n"
            "| GMT gene sets | One set a line: its name, a description and its members, with tabs between |\n"
            "| Two-column table | CSV or TSV, best with the headings `column` and `group` |\n"
            "| A set in each column | GMX, CSV or a workbook, with the sets' names in the first row |\n"
            "| Plain list | One column name a line. They become one group. |\n"
            "| JSON | What Export writes, with notes, marks, prices and options |"
        )
        return
    columns, table_columns = state.workspace.dataset().columns, state.workspace.table.columns
    try:
        result = state.workspace.memo(
            "import", lambda: import_groups(upload, columns, table_columns), upload.file_id
        )
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
        return
    st.markdown(f"**{literal(result.notes[0])}**")
    _show_report(result)
    _offer_import(state, result, upload.name)


def _show_report(result: Import) -> None:
    matches, written = result.matches, result.as_written.groups
    tables = {
        "Matches in each group": {
            "Group": [group.name for group in written],
            "Matched": [len(matches.of(group.members)) for group in written],
            "In the file": [len(group.members) for group in written],
            "Not found": [", ".join(n for n in group.members if n in matches.unknown) for group in written],
        },
        f"Unknown names ({len(matches.unknown):,})": {
            "In the file": list(matches.unknown),
            "Near matches in the table": [", ".join(near) for near in matches.unknown.values()],
        },
        f"Changes of case ({len(matches.recased):,})": {
            "In the file": list(matches.recased),
            "In the table": list(matches.recased.values()),
        },
    }
    frames = {title: frame for title, table in tables.items() if len(frame := pd.DataFrame(table))}
    summary, *tabs = st.tabs(["Summary", *frames])
    remarks = result.notes[1:] or ("Every name matched exactly.",)
    summary.container(height=180, border=False).markdown("\n".join(f"- {literal(note)}" for note in remarks))
    for tab, frame in zip(tabs, frames.values(), strict=True):
        tab.dataframe(frame, hide_index=True, height=180, row_height=28)


def _offer_import(state: GroupsState, result: Import, file_name: str) -> None:
    present, imported = state.groups, result.group_set
    loose = len(set(state.workspace.dataset().columns).difference(imported.mentioned()))
    if not result.has_options:
        crowded = loose > CROWD and len(imported.groups) > 1 and not present.groups
        imported = replace(
            present, groups=imported.groups, enabled=True, ungrouped="drop" if crowded else present.ungrouped
        )
    row = st.container(horizontal=True, vertical_alignment="bottom")
    if loose:
        rule = row.radio(
            f"The {counted(loose, 'column')} in none of these groups",
            list(UNGROUPED),
            index=list(UNGROUPED).index(imported.ungrouped),
            format_func=UNGROUPED.__getitem__,
            horizontal=True,
            help="Standing alone, each competes with the groups for the budget. You can change this later.",
        )
        imported = replace(imported, ungrouped=rule)  # type: ignore[arg-type]
    row.space("stretch")

    description = f"Imported {counted(len(imported.groups), 'group')} from {quoted(file_name)}"
    label = f"Replace my {counted(len(present.groups), 'group')}" if present.groups else "Use these groups"
    if row.button(label, type="primary", help="You can undo it."):
        state.finish_dialog(description, imported)
    if present.mentioned() and row.button("Add to mine", help="A name that is taken gets a number."):
        state.finish_dialog(
            description, replace(combine(present, imported), enabled=True, ungrouped=imported.ungrouped)
        )


def export_dialog(state: GroupsState) -> None:
    if state.groups == GroupSet():
        st.info("There is nothing to export yet. Close this and make a group first.")
        return
    for form in FILE_FORMATS:
        try:
            content, remark = form.write(state.groups), form.holds
        except InputError as error:
            content, remark = "", str(error)
        button, caption = st.columns([1, 1.3], vertical_alignment="center")
        button.download_button(
            form.title,
            content,
            f"groups.{form.extension}",
            icon=":material/download:",
            on_click="ignore",
            disabled=not content,
            width="stretch",
        )
        caption.caption(literal(remark))
    st.caption("Import and `spsvm fit --groups` read all four.")
