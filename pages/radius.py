"""Radius: the ball around the rows, its approximations, and the models that trade it against the margin."""

import streamlit as st

from pages.parts.radius.geometry import OWN_SLOT, show_ball, show_dimensions, show_table_bounds
from pages.parts.radius.state import VIEWS, RadiusState, control
from pages.parts.radius.trade import show_trade
from pages.parts.widgets.controls import segments, titled
from pages.parts.widgets.recent import show_table_heading
from pages.parts.workspace import jobs, links
from pages.parts.workspace.session import current

SHOW = {"ball": show_ball, "bounds": show_table_bounds, "dimensions": show_dimensions, "trade": show_trade}

workspace = current()
links.follow(workspace, RadiusState)
view = RadiusState.of(workspace).view

subject = "Simulated rows" if view == "dimensions" else workspace.title
facts = f"{subject} · a model learns best when its rows fit in a small ball"
show_table_heading(workspace, "Radius", facts)
segments("View", **titled(VIEWS), label_visibility="collapsed", **control(workspace, "view"))
if view in ("ball", "bounds"):
    jobs.abandon(OWN_SLOT)
if view == "trade" and not workspace.task.has_margin:
    jobs.abandon(OWN_SLOT)
    st.info(
        "These models trade the radius against the gap between two sets of rows, and "
        f"{workspace.task.kind_of_label} has no such gap. To try them, predict classes on Data. The other "
        "views apply as they are."
    )
else:
    SHOW[view](workspace)
st.page_link("pages/data.py", label="Use your own table or another example", icon=":material/table:")
