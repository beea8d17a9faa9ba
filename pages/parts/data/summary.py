"""What the table amounts to: its size, its classes, the warnings, every guess, and the next step."""

import re
from collections.abc import Callable
from functools import partial
from html import escape

import numpy as np
import streamlit as st

from pages.parts.data.classes import show_label, show_positive
from pages.parts.data.design import show_design
from pages.parts.data.numeric_label import histogram
from pages.parts.data.opening import WIDTHS
from pages.parts.data.state import DataState
from pages.parts.widgets.recent import show_recent, show_recent_button
from pages.parts.widgets.text import literal
from pages.parts.workspace.files import Upload
from spsvm_core.examples import EXAMPLES
from spsvm_core.tables import Dataset
from spsvm_core.tables.levels import MERGED_SPELLINGS
from spsvm_core.tables.roles import with_role
from spsvm_core.wording import counted, quoted

CLASSES_SHOWN = 12
RECENT_SHOWN = 5


def show_heading(state: DataState, dataset: Dataset | None) -> None:
    workspace, table = state.workspace, state.table
    if dataset is None:
        size = f"{counted(table.n_rows, 'row')} and {counted(len(table.columns), 'column')}"
    else:
        size = f"{counted(len(dataset.y), 'sample')} × {counted(len(dataset.columns), 'feature')}"
    title = table.name if state.draft else workspace.title
    left, right = st.columns(WIDTHS, vertical_alignment="center")
    with left.container(key="data-heading", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(
            f'<div class="data-heading"><h2>{escape(title)}</h2><span>{size}</span></div>', width="content"
        )
        show_recent_button(workspace)
    with right.container(horizontal=True, gap="xsmall"):
        groups = st.button(
            "Groups", disabled=dataset is None, help="Say which columns belong together. Optional."
        )
        explore = st.button(
            "Explore",
            type="primary",
            icon=":material/arrow_forward:",
            icon_position="right",
            width="stretch",
            disabled=dataset is None,
            help="See how few of these features you need.",
        )
    if groups or explore:
        state.discard()
        st.switch_page("pages/groups.py" if groups else "pages/explore.py")


def show_changes(state: DataState) -> None:
    """What the last change did besides what was asked."""
    if notes := (state.draft or state).notes:
        with st.container(key="data-warning-changes"):
            st.info(literal(" ".join(notes)), icon=":material/info:")
    if (old := state.old_label) and old in state.roles.ignored:
        with st.container(horizontal=True, vertical_alignment="center", key="data-warning-label"):
            note = f"The previous label, {quoted(old)}, is now left out, since it may give the new one away."
            st.info(literal(note), icon=":material/info:")
            as_feature = with_role(state.roles, [old], "feature")
            st.button("Use it as a feature", on_click=state.set_roles, args=(as_feature,))


def show_warnings(state: DataState, dataset: Dataset) -> None:
    in_checklist = {point.warning for point in dataset.checklist}
    for number, warning in enumerate(dataset.warnings):
        if warning not in in_checklist:
            with st.container(key=f"data-warning-{number}"):
                st.warning(literal(warning), icon=":material/warning:")
    show_design(state, dataset)


def show_side(state: DataState, dataset: Dataset | None) -> None:
    show_label(state, dataset)
    if dataset is not None:
        classes, numbers = dataset.task.parts(dataset.y)
        st.html(histogram(numbers) if classes is None else _class_bars(*dataset.strata()))
        show_positive(state, dataset)
    notes = state.table.notes
    if dataset is not None:
        in_view = state.design_was_open or any(point.is_open for point in dataset.checklist)
        elsewhere = {*dataset.warnings, *(point.text for point in dataset.checklist if in_view)}
        notes = tuple(note for note in dataset.notes if note not in elsewhere)
    if notes:
        _show_notes(state, notes)
    if state.workspace.recent:
        st.html('<div class="data-notes"><h3>Recent</h3></div>')
        show_recent(state.workspace, "data", RECENT_SHOWN)


def _show_notes(state: DataState, notes: tuple[str, ...]) -> None:
    """Those that one click takes back come first."""
    actions = {note: undo for note in notes if (undo := _undo_of(state, note))}
    with st.container(key="data-notes", gap=None):
        st.html('<div class="data-notes"><h3>Guesses and repairs</h3></div>')
        for number, (note, undo) in enumerate(actions.items()):
            with st.container(horizontal=True, gap="xsmall", wrap=False):
                st.html(_bullets([note]))
                st.button("Undo", key=f"data-undo-{number}", type="tertiary", on_click=undo)
        if others := [note for note in notes if note not in actions]:
            st.html(_bullets(others))
    st.caption(f"Change them under Columns{', Classes' * state.has_classes} or Reading.")


def _bullets(notes: list[str]) -> str:
    without_flags = (re.sub(r" \(--[a-z][^)]*\)(?=\.$)", "", note) for note in notes)
    items = "".join(f"<li>{escape(note)}</li>" for note in without_flags)
    return f'<div class="data-notes"><ul>{items}</ul></div>'


def _undo_of(state: DataState, note: str) -> Callable[[], None] | None:
    if note.startswith(MERGED_SPELLINGS):
        return partial(state.change_roles, merge_spellings=False, positive=None, merged=(), dropped=())
    if note not in state.table.undo or not isinstance(state.files.source, Upload):
        return None  # only a file can be read again
    given = state.files.options
    changes = {
        option: (*given.get(option, ()), *value) if isinstance(value, tuple) else value
        for option, value in state.table.undo[note].items()
    }
    return partial(state.change_files, **changes)


def show_footnote(state: DataState) -> None:
    if state.workspace.example is not None and not state.draft:
        example = EXAMPLES[state.workspace.example]
        st.caption(literal(f"{example.shows} {example.credit}"))
    elif (store := state.workspace.store) is not None and store.is_on:
        st.caption(
            "Your settings and groups, but no rows, are saved on this computer. Recent has the switch."
        )


def _class_bars(codes: np.ndarray, names: tuple[str, ...]) -> str:
    counts = np.bincount(codes, minlength=len(names))
    bars = list(zip(names, counts, strict=True))
    if len(bars) > CLASSES_SHOWN:
        bars[CLASSES_SHOWN - 1 :] = [
            (f"{len(bars) - CLASSES_SHOWN + 1} more", counts[CLASSES_SHOWN - 1 :].sum())
        ]
    longest = max(count for _, count in bars)
    rows = "".join(
        f'<tr><th scope="row">{escape(name)}</th><td><div style="width:{count / longest:.0%}"></div></td>'
        f"<td>{count:,}</td></tr>"
        for name, count in bars
    )
    return f'<table class="data-classes" aria-label="Samples in each class">{rows}</table>'
