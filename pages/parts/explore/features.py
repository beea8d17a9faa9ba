"""See the features: the data behind the selection, below the live view."""

import pandas as pd
import streamlit as st

from pages.parts.explore.state import ExploreState
from pages.parts.widgets.charts import chart
from pages.parts.widgets.controls import bound, segments, selectbox, titled
from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.features import Features, features_at
from spsvm_core.render.features import feature_figure, heat_map_figure, pair_figure
from spsvm_core.summary import features as words

CARDS_A_ROW = 3
CARDS_A_PAGE = 6


def show_features(workspace: Workspace, exploration: Exploration, index: int) -> None:
    key = workspace.analysis.of_path(), float(exploration.setup.grid[index])
    features = workspace.memo("features", lambda: features_at(workspace.dataset(), exploration, index), key)
    if not features.shown:
        return
    state = ExploreState.of(workspace)
    st.header("See the features", anchor=False)
    st.caption(literal(words.cards_note(features)))
    _show_cards(state, features)
    st.subheader("The selection, row by row", anchor=False)
    st.caption(words.heat_map_note(features))
    chart(heat_map_figure(features), "heat-map")
    left, right = st.columns(2, gap="large") if len(features.shown) > 1 else (None, st.container())
    if left is not None:
        with left:
            _show_pair(state, features)
    with right:
        st.subheader(words.wrong_title(features), anchor=False)
        st.caption(words.wrong_note(features))
        if len(table := pd.DataFrame(words.wrong_rows(features))):
            st.dataframe(table, hide_index=True, row_height=30, height="content")


def _show_cards(state: ExploreState, features: Features) -> None:
    count = len(features.shown)
    first = state.first_card if state.first_card < count else 0
    if count > CARDS_A_PAGE:
        ends = {start: min(start + CARDS_A_PAGE, count) for start in range(0, count, CARDS_A_PAGE)}
        segments(
            "Features to show",
            **titled(
                {start: f"{start + 1}–{end}" if end > start + 1 else str(end) for start, end in ends.items()}
            ),
            label_visibility="collapsed",
            **bound("explore-cards", first, lambda start: state.update(first_card=start)),
        )
    shown = features.shown[first : first + CARDS_A_PAGE]
    for start in range(0, len(shown), CARDS_A_ROW):
        for place, column in zip(
            range(start, len(shown)), st.columns(CARDS_A_ROW, gap="medium"), strict=False
        ):
            with column:
                chart(feature_figure(shown[place], features), f"feature-{place + 1}")


def _show_pair(state: ExploreState, features: Features) -> None:
    by_name = {feature.name: feature for feature in features.shown}
    across = state.across if state.across in by_name else next(iter(by_name))
    up = state.up if state.up in by_name else next(name for name in by_name if name != across)
    st.subheader("Any two together", anchor=False)
    left, right = st.columns(2)
    with left:
        selectbox(
            "Across",
            by_name,
            **bound("explore-across", across, lambda name: state.update(across=name)),
        )
    with right:
        selectbox("Up", by_name, **bound("explore-up", up, lambda name: state.update(up=name)))
    chart(pair_figure(features, by_name[across], by_name[up]), "scatter")
