"""The live view on a page."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from pages.parts.server.routes import PLOTLY_PATH
from pages.parts.widgets.charts import with_plotly
from spsvm_core.render.scripts import live_css, live_js
from spsvm_core.summary.charts.live import View


@cache
def _component() -> Any:
    js = live_js() + with_plotly("live.js")
    return st.components.v2.component("spsvm_live", js=js, css=live_css(), isolate_styles=False)


def live_view(
    view: View | dict[str, Any],
    *,
    key: str,
    index: int,
    on_move: Callable[[int], None],
    on_edit: Callable[[Any], None] = lambda layers: None,
) -> dict[str, Any]:
    """Show `view` (or its `to_plain()`) at step `index`. Returns the key and value of an action just taken.

    `on_move` hears where the slider came to rest, before the rerun; store that, and give it back as `index`.
    `on_edit` hears the [x, y] pairs of each editable layer, as the browser sent them.
    Nothing may come and go above the view between runs, or it is mounted anew: reserve containers.
    """

    def position() -> dict[str, int]:
        return (st.session_state.get(key) or {}).get("position") or {}

    def points() -> dict[str, Any]:
        return (st.session_state.get(key) or {}).get("points") or {}

    def moved() -> None:
        if isinstance(step := position().get("index"), int) and 0 <= step < len(plain["slider"]["labels"]):
            on_move(step)

    plain = view.to_plain() if isinstance(view, View) else view
    data = {"view": plain, "index": int(index), "heard": position().get("sentAt", 0), "plotly": PLOTLY_PATH}
    result = _component()(
        key=key,
        data=data | {"heardEdit": points().get("sentAt", 0)},
        on_position_change=moved,
        on_points_change=lambda: on_edit(points().get("layers")),
        on_action_change=lambda: None,
    )
    action = result.get("action")
    return action if isinstance(action, dict) else {}
