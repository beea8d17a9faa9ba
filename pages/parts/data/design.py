"""The checklist of the study's design, with a button for each remedy."""

from html import escape
from typing import Literal

import pandas as pd
import streamlit as st

from pages.parts.data.state import DataState
from pages.parts.widgets.text import literal
from pages.parts.workspace.files import Upload
from spsvm_core.tables import Dataset
from spsvm_core.tables.checklist import DesignPoint, Remedy
from spsvm_core.wording import counted

MOST_BATCHES = 30


def show_design(state: DataState, dataset: Dataset) -> None:
    n_open = sum(point.is_open for point in dataset.checklist)
    title = f"{counted(n_open, 'point')} to settle" if n_open else "nothing to settle"
    # It stays open after a remedy, so that the user sees what that did.
    state.design_was_open |= any(point.is_open or point.is_undoable for point in dataset.checklist)
    icon = ":material/warning:" if n_open else ":material/checklist:"
    box = st.container(key="data-design").expander(f"Study design: {title}", state.design_was_open, icon=icon)
    with box:
        for point in sorted(dataset.checklist, key=lambda point: not point.is_open):
            _show_point(state, point)
            if point.topic == "Batches" and dataset.study.batches is not None:
                _show_batches(dataset)


def _show_point(state: DataState, point: DesignPoint) -> None:
    mark = ":green[:material/check:]" if point.found else ":gray[:material/info:]"
    mark = ":orange[:material/warning:]" if point.is_open else mark
    key, remedy = point.topic.lower().replace(" ", "-"), point.remedy
    with st.container(horizontal=True, vertical_alignment="center", key=f"data-warning-design-{key}"):
        st.markdown(f"{mark} **{point.topic}.** {literal(point.text)}", width="stretch")
        # Only a file can be read again.
        if remedy and (remedy.roles or isinstance(state.files.source, Upload)):
            is_optional = not (point.is_open or point.is_undoable)
            kind: Literal["secondary", "tertiary"] = "tertiary" if is_optional else "secondary"
            st.button(
                remedy.title, key=f"data-remedy-{key}", type=kind, on_click=_apply, args=(state, remedy)
            )


def _apply(state: DataState, remedy: Remedy) -> None:
    if remedy.options:
        state.change_files(**remedy.options)
        DataState.of(state.workspace).design_was_open = True
    else:
        state.change_roles(**remedy.roles)


def _show_batches(dataset: Dataset) -> None:
    strata, names = dataset.strata()
    counts = pd.crosstab(strata, dataset.study.batches).iloc[:, :MOST_BATCHES]
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in counts.columns)
    rows = "".join(
        f'<tr><th scope="row">{escape(names[k])}</th>{"".join(f"<td>{n:,}</td>" for n in row)}</tr>'
        for k, row in zip(counts.index, counts.to_numpy(), strict=True)
    )
    st.html(f'<div class="data-batches"><table><tr><th>Samples in</th>{head}</tr>{rows}</table></div>')
