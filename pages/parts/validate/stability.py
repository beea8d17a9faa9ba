"""Would other rows have given the same list?"""

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts.widgets.controls import bound_setting, number_input
from pages.parts.widgets.sections import show_blocks
from pages.parts.workspace import jobs
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.checks.stability import DEFAULT_RESAMPLES, STAND_IN_FROM, Stability, stand_ins
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.fitting import encode
from spsvm_core.analysis.settings import MAX_RESAMPLES
from spsvm_core.analysis.setup import Setup
from spsvm_core.summary.checks import stability_section

MOST_ROWS = 200
ROWS_IN_VIEW = 12.5  # half a row shows that there are more
ROW_HEIGHT = 30


def show(workspace: Workspace, setup: Setup) -> None:
    if (exploration := jobs.wait(jobs.EXPLORATION, workspace.planner().exploration())) is None:
        return
    index, count = exploration.index_of(workspace.analysis.choice), workspace.analysis.checks.resamples

    def draw(stability: Stability) -> None:
        if stability.resamples:
            show_blocks(stability_section(stability, exploration, index).blocks)
            _show_table(workspace, exploration, index, stability.frequencies(index), "resamples")

    if stability := jobs.wait("stability", workspace.planner().check("stability"), draw):
        draw(stability)
    if not count:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                f"Resample {DEFAULT_RESAMPLES} times",
                type="primary",
                help="Selects again on random two-thirds of the training rows, with the same settings.",
                on_click=lambda: workspace.update(resamples=DEFAULT_RESAMPLES),
            )
            if setup.model.panel:  # every fold has all of it
                st.caption("Would the method pick your panel's members by itself, from other rows?")
                return
            st.caption(
                f"Would other rows give the same list? The {len(setup.splits)} folds give a first hint."
            )
        _show_table(workspace, exploration, index, exploration.fold_frequencies(index), "folds")
        return
    number_input(
        "Resamples",
        0,
        MAX_RESAMPLES,
        step=20,
        width=180,
        help="Each is a random two-thirds of the training rows, or of the subjects. 0 leaves them out.",
        **bound_setting(workspace, "resamples", count),
    )


def _stand_ins(
    workspace: Workspace, setup: Setup, selected: np.ndarray, shown: np.ndarray
) -> dict[int, list[tuple[int, float]]]:
    """Remembered for the present selection, as the table is drawn again and again while resamples arrive."""
    key = workspace.analysis.of_path(), selected.tobytes()
    known: dict[int, list[tuple[int, float]]] = workspace.memo("stand-ins", dict, key)
    if missing := [group for group in shown.tolist() if group not in known]:
        design = encode(workspace.dataset(), setup.train, setup.fit_settings).design
        known |= dict(zip(missing, stand_ins(design, selected.tolist(), missing), strict=True))
    return known


def _show_table(
    workspace: Workspace, exploration: Exploration, index: int, shares: np.ndarray, over: str
) -> None:
    setup, selected = exploration.setup, exploration.points[index].step.selected
    if not len(selected):
        st.page_link("pages/explore.py", label="Nothing is selected. Raise the budget on the Explore page.")
        return
    shown = selected[np.argsort(-shares[selected], kind="stable")][:MOST_ROWS]
    names, nearest = setup.group_names, _stand_ins(workspace, setup, selected, shown)
    table = {
        "name": [names[group] for group in shown],
        "share": 100 * shares[shown],
        "stand-ins": [
            ", ".join(f"{names[g]} ({r:.2f})" for g, r in nearest[group]) or "none" for group in shown
        ],
    }
    likeness = f"Between groups it is how well, on average, each column is matched in the other {setup.noun}."
    st.dataframe(
        pd.DataFrame(table),
        hide_index=True,
        row_height=ROW_HEIGHT,
        height=38 + int(ROW_HEIGHT * min(len(shown), ROWS_IN_VIEW)),
        column_config={
            "name": st.column_config.TextColumn(f"Selected {setup.noun}", width=190),
            "share": st.column_config.ProgressColumn(
                f"Share of {over}",
                format="%.0f%%",
                min_value=0,
                max_value=100,
                width=170,
                color="blue",
                help=f"How many of the {over} selected it too.",
            ),
            "stand-ins": st.column_config.TextColumn(
                "Stand-ins (correlation)",
                width=600,
                help=f"Unselected {setup.noun}s that carry much the same information: a correlation of "
                f"{STAND_IN_FROM} or more, up or down. {likeness if setup.is_grouped else ''}",
            ),
        },
    )
    if len(shown) < len(selected):
        st.caption(f"The steadiest {len(shown)} of {len(selected):,}.")
