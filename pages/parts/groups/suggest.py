"""The dialog that suggests groups, to be looked over and accepted singly or together."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts.groups.state import GroupsState
from pages.parts.widgets.live import live_view
from pages.parts.widgets.text import literal
from spsvm_core.groups import Group
from spsvm_core.groups.correlation import CorrelationTree, correlation_tree
from spsvm_core.groups.editing import add_groups
from spsvm_core.groups.suggesting import by_prefix, by_suffix, by_variable, by_word
from spsvm_core.render.groups.dendrogram import THRESHOLDS, threshold_view
from spsvm_core.wording import counted

BY_NAME = {"Shared word": by_word, "Prefix": by_prefix, "Suffix": by_suffix}
WAYS = {
    "Shared word": "Each column goes with the rarest word that its name shares with another.",
    "Prefix": "Columns whose names start with the same word.",
    "Suffix": "Columns whose names end with the same word or number.",
    "Categorical": "A variable that was spread over 0/1 columns, or a categorical column under its own name. "
    "The levels of a categorical column stay together even without a group.",
    "Correlation": "Numeric columns that move together in the training rows.",
}
MEMBERS_SHOWN = 20


def suggest_dialog(state: GroupsState) -> None:
    way = st.segmented_control(
        "Group by",
        list(WAYS),
        default=state.workspace.memo("first way", lambda: _first_way(state)),
        required=True,
        help="Suggestions never look at the label.",
    )
    assert way is not None
    if way != "Correlation":
        st.caption(WAYS[way])
        _preview(state, _suggested(state, way), way, height=360)
        return
    with st.spinner("Comparing every column with every other…"):
        tree, view = state.workspace.memo("tree", lambda: _tree_and_view(state))
    if view is None:
        st.info("This table has fewer than two numeric columns that vary. Try grouping by name.")
        return

    def move(index: int) -> None:
        state.threshold = THRESHOLDS[index]

    picture, table = st.columns([3, 2])
    with picture:
        live_view(view, key="threshold-live", index=THRESHOLDS.index(state.threshold), on_move=move)
    with table:
        st.caption(literal(" ".join([WAYS[way], *tree.notes])))
        _preview(state, tree.groups(state.threshold), f"{way} {state.threshold}", height=330)


def _training_rows(state: GroupsState) -> Any:
    dataset = state.workspace.dataset()
    return dataset.take(np.flatnonzero(~dataset.is_test)).X if dataset.is_test.any() else dataset.X


def _suggested(state: GroupsState, way: str) -> list[Group]:
    columns = state.workspace.dataset().columns
    return state.workspace.memo(
        way, lambda: BY_NAME[way](columns) if way in BY_NAME else by_variable(_training_rows(state))
    )


def _first_way(state: GroupsState) -> str:
    return next((way for way in ("Shared word", "Categorical") if _suggested(state, way)), "Shared word")


def _tree_and_view(state: GroupsState) -> tuple[CorrelationTree, dict[str, Any] | None]:
    tree = correlation_tree(_training_rows(state), state.workspace.dataset().columns)
    return tree, threshold_view(tree).to_plain() if len(tree.names) > 1 else None


def _preview(state: GroupsState, suggested: list[Group], way: str, height: int) -> None:
    existing = {frozenset(group.members) for group in state.groups.groups}
    groups = [group for group in suggested if frozenset(group.members) not in existing]
    if not groups:
        found = "You already have every group that is found" if suggested else "No group is found"
        st.info(f"{found} this way. Try another, or close this and tick columns yourself.")
        return
    table = pd.DataFrame(
        {
            "Group": [group.name for group in groups],
            "Size": [len(group.members) for group in groups],
            "Members": [
                ", ".join(group.members[:MEMBERS_SHOWN])
                + (", …" if len(group.members) > MEMBERS_SHOWN else "")
                for group in groups
            ],
        }
    )
    ticked = st.dataframe(
        table,
        key=f"suggested {way}",
        hide_index=True,
        height=min(height, 38 + 30 * len(groups)),
        row_height=30,
        on_select="rerun",
        selection_mode="multi-row",
        column_config={
            "Size": st.column_config.NumberColumn(width=50),
            "Members": st.column_config.TextColumn(width="large"),
        },
    )["selection"]["rows"]

    row = st.container(horizontal=True)
    every = row.button(
        f"Accept all {len(groups):,}",
        type="secondary" if ticked else "primary",
        key="accept-all",
        help="You can undo it.",
    )
    some = row.button(
        f"Accept {len(ticked):,} ticked" if ticked else "Accept ticked",
        type="primary" if ticked else "secondary",
        key="accept-ticked",
        disabled=not ticked,
        help="Tick rows in the table's left margin.",
    )
    if every or some:
        accepted = groups if every else [groups[index] for index in sorted(ticked)]
        result = replace(add_groups(state.groups, accepted), enabled=True)
        state.finish_dialog(f"Accepted {counted(len(accepted), 'suggested group')}", result)
