"""The views of the radius itself: the ball, and the bounds on the table and on simulated rows."""

from typing import Any

import numpy as np
import streamlit as st

from pages.parts.radius.state import (
    DIMENSIONS,
    SIMULATED_ROWS,
    RadiusState,
    change,
    control,
)
from pages.parts.radius.table import TableGeometry, choose_pair, geometry_of
from pages.parts.widgets.controls import bound_setting, number_input, selectbox
from pages.parts.widgets.live import live_view
from pages.parts.workspace import jobs, links
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.settings import MAX_SEED
from spsvm_core.geometry import RadiusBounds
from spsvm_core.render.radius.ball import ball_view
from spsvm_core.render.radius.bounds import dimensions_view, table_bounds_view
from spsvm_core.studies import radius as study

OWN_SLOT = "radius"
WAITING = "The first step is on its way. The charts fill in as the rest arrive."
_FIGURE_2 = {"distribution": "normal", "rows": 1000, "lowest": 20, "highest": 120, "dimensions": None}
_SIMPLEX = {"distribution": "simplex", "lowest": 1, "highest": 30, "dimensions": 14}


def show_seed(workspace: Workspace, help: str) -> None:
    seed = bound_setting(workspace, "seed", workspace.analysis.seed)
    number_input("Seed", 0, MAX_SEED, help=f"{help} The other pages use it too.", **seed)


def _ball_content(workspace: Workspace, geometry: TableGeometry, pair: tuple[str, str]) -> dict[str, Any]:
    plane = study.plane_of(workspace.dataset(), geometry.setup, pair)
    balls = study.balls_by_share(plane)
    return ball_view(plane, study.SHARES, balls, geometry.whole, len(geometry.setup.column_names)).to_plain()


def show_ball(workspace: Workspace) -> None:
    with st.sidebar:
        pair = choose_pair(workspace)
    geometry = geometry_of(workspace)
    live_view(
        workspace.memo(
            "ball", lambda: _ball_content(workspace, geometry, pair), (geometry.key, pair), shared=True
        ),
        key="ball-view",
        index=int(np.abs(study.SHARES - RadiusState.of(workspace).mu).argmin()),
        on_move=lambda index: change(workspace, mu=float(study.SHARES[index])),
    )


def show_table_bounds(workspace: Workspace) -> None:
    whole = geometry_of(workspace).whole
    st.sidebar.caption(
        "The slider follows the current model's path. Moving it here changes nothing elsewhere."
    )
    st.sidebar.page_link("pages/explore.py", label="Change the model", icon=":material/tune:")

    def show(exploration: Exploration, finished: bool) -> None:
        links.write(workspace, RadiusState)
        if not exploration.points:
            st.caption(WAITING)
            return
        step = RadiusState.of(workspace).step
        live_view(
            table_bounds_view(exploration, whole),
            key="bounds-view",
            index=exploration.index_of(workspace.analysis.choice) if step is None else step,
            on_move=lambda index: change(workspace, step=index),
        )

    jobs.follow(jobs.EXPLORATION, workspace.planner().exploration(), show, floating=True)


def _show_simulation_controls(workspace: Workspace) -> None:
    for column, label, preset, help in zip(
        st.columns(2),
        ("Figure 2", "Simplex"),
        (_FIGURE_2, _SIMPLEX),
        ("The paper's experiment.", "Rows all equally far apart, which break the paper's claim."),
        strict=True,
    ):
        column.button(label, help=help, on_click=change, args=(workspace,), kwargs=preset, width="stretch")
    selectbox(
        "Distribution",
        list(study.DISTRIBUTIONS),
        format_func=lambda key: study.DISTRIBUTIONS[key][0],
        help="How the simulated rows are spread. Heavy-tailed is Student's t with 3 degrees of freedom.",
        **control(workspace, "distribution"),
    )
    left, right = st.columns(2)
    with left:
        number_input("From", *DIMENSIONS, help="The fewest dimensions.", **control(workspace, "lowest"))
    with right:
        number_input("To", *DIMENSIONS, help="The most dimensions.", **control(workspace, "highest"))
    left, right = st.columns(2)
    with left:
        number_input(
            "Rows",
            *SIMULATED_ROWS,
            step=100,
            disabled=RadiusState.of(workspace).distribution == "simplex",
            help="How many are drawn. A simplex has one more than it has dimensions.",
            **control(workspace, "rows"),
        )
    with right:
        show_seed(workspace, "Draws other rows.")


def show_dimensions(workspace: Workspace) -> None:
    settings, seed = RadiusState.of(workspace), workspace.analysis.seed
    ends = min(settings.lowest, settings.highest), max(settings.lowest, settings.highest)
    steps = study.dimension_steps(*ends)
    with st.sidebar:
        _show_simulation_controls(workspace)

    def show(bounds: list[RadiusBounds], finished: bool) -> None:
        links.write(workspace, RadiusState)
        if not bounds:
            st.caption(WAITING)
            return
        live_view(
            dimensions_view(steps, bounds, ratio_first=settings.distribution == "simplex"),
            key="dimensions-view",
            index=int(np.abs(steps - (RadiusState.of(workspace).dimensions or steps[-1])).argmin()),
            on_move=lambda index: change(workspace, dimensions=int(steps[index])),
        )

    jobs.follow(
        OWN_SLOT,
        study.plan_bounds_by_dimension(settings.distribution, settings.rows, steps, seed),
        show,
        floating=True,
    )
