"""Choose the label, and shape its classes."""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.parts.data.follow_up import pair_of, show_follow_up
from pages.parts.data.numeric_label import has_scale, show_task
from pages.parts.data.state import DataState
from pages.parts.widgets.controls import bound, selectbox, titled
from pages.parts.widgets.text import literal
from spsvm_core.errors import InputError
from spsvm_core.tables import Dataset
from spsvm_core.tables.classes import found_classes
from spsvm_core.tables.guesses import MOST_CLASSES
from spsvm_core.tables.roles import complete_roles, with_role
from spsvm_core.wording import counted, quoted, unknown

MOST_OPTIONS = 300


def show_label(state: DataState, dataset: Dataset | None) -> None:
    table, label = state.table, state.roles.label
    wide = len(table.columns) > MOST_OPTIONS
    options = list(table.columns)
    if wide:
        few = table.profile.distinct.between(2, MOST_CLASSES) & (table.profile.distinct <= table.n_rows / 2)
        options = list(dict.fromkeys([*filter(None, [label]), *table.profile.index[few][-MOST_OPTIONS:]]))

    def choose(name: str | None) -> None:
        if name is not None and name not in table.kinds:
            raise unknown("column", name, table.columns)
        if name is not None:
            state.set_roles(with_role(state.roles, [name], "label"))

    selectbox(
        "Label",
        options,
        placeholder="Choose the column to predict",
        accept_new_options=wide,
        help="The column to predict."
        + wide * " Those with few values are listed; type the name of any other.",
        **bound("data-label", label, choose),
    )
    if pair := pair_of(state):
        show_follow_up(state, pair, dataset)
    elif label is not None and has_scale(table, label):
        show_task(state, label)


def show_positive(state: DataState, dataset: Dataset) -> None:
    if len(dataset.classes) == 2:
        selectbox(
            "Positive class",
            sorted(dataset.classes),
            help="The class to detect, such as the disease. Positive weights point towards it.",
            **bound("data-positive", dataset.classes[-1], lambda name: state.change_roles(positive=name)),
        )


def show_classes(state: DataState) -> None:
    roles = complete_roles(state.table, state.roles)
    if roles.label is None:
        st.caption("Choose a label first. Its classes can then be merged or left out here.")
        return
    st.checkbox(
        "Merge labels and levels that differ only in case, spaces or a final full stop",
        help="'Case' and 'case.' become one class. 'A+' and 'A-' never do.",
        **bound(
            "data-spellings",
            roles.merge_spellings,
            lambda on: state.change_roles(merge_spellings=on, positive=None, merged=(), dropped=()),
        ),
    )
    try:
        counts = found_classes(state.table, roles, []).value_counts()
    except InputError:
        st.caption("This label has too many different values to list as classes.")
        return
    joins = dict(roles.merged)
    columns = st.columns(3)
    for number, (name, count) in enumerate(counts.items()):
        # An empty name cannot be a class, so it stands for leaving the class out.
        choices = {name: "Keep", "": "Leave out"}
        choices |= {other: f"Count as {other}" for other in [*counts.index, *joins.values()] if other != name}
        with columns[number % 3]:
            selectbox(
                literal(f"{quoted(name, 30)}: {counted(count, 'row')}"),
                **titled(choices),
                help="Keep this class, leave its rows out, or count them as another class.",
                **bound(
                    f"data-class-{name}",
                    "" if name in roles.dropped else joins.get(name, name),
                    partial(_count_as, state, name),
                ),
            )


def _count_as(state: DataState, name: str, target: str) -> None:
    roles = state.roles
    merged = [pair for pair in roles.merged if pair[0] != name] + [(name, target)] * (
        target not in (name, "")
    )
    dropped = [other for other in roles.dropped if other != name] + [name] * (target == "")
    state.set_roles(replace(roles, merged=tuple(merged), dropped=tuple(dropped), positive=None))
