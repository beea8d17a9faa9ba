"""The editor on the page: it shows the groups, and passes the browser's requests to the page state."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from pages.parts.groups.state import GroupsState
from spsvm_core.groups import GroupSet
from spsvm_core.groups.editing import absent_names
from spsvm_core.groups.layout import price_of, standing
from spsvm_core.groups.prices import unpriced
from spsvm_core.groups.reading import OVERLAP_RULE
from spsvm_core.wording import counted, listed

KEY = "group-editor"
_HERE = Path(__file__).parent
_SCRIPTS = ("patch.js", "outbox.js", "columns_pane.js", "groups_pane.js", "prices.js", "editor.js")


@cache
def _component() -> Any:
    js = "\n".join((_HERE / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    css = (_HERE / "editor.css").read_text(encoding="utf-8")
    return st.components.v2.component("spsvm_group_editor", js=js, css=css, isolate_styles=False)


def show_editor(state: GroupsState) -> None:
    def serve() -> None:
        outbox = (st.session_state.get(KEY) or {}).get("outbox") or {}
        if outbox.get("address") == _address(state):
            state.serve(outbox["requests"])

    # The callback serves an edit even if the user has left the page; this call, if a rerun cut that short.
    serve()
    _component()(key=KEY, data=_content(state), on_outbox_change=serve)


def _content(state: GroupsState) -> dict[str, Any]:
    editor, dataset, table = state.editor, state.workspace.dataset(), state.workspace.table
    history, replies = editor.history, dict(editor.replies)
    group_set, latest = history.present, set(list(replies)[-10:])
    return {
        **vars(group_set),
        "groups": [vars(group) for group in group_set.groups],
        "columns": dataset.columns,
        "categorical": state.workspace.memo("categorical", lambda: _categorical(dataset.X)),
        "absent": absent_names(group_set, table.columns),
        "unpriced": dict(zip(("groups", "members"), unpriced(group_set, dataset.columns), strict=True)),
        "summed_prices": _summed_prices(group_set, dataset.columns),
        "offers": [{"title": title, "detail": _detail(offer)} for title, offer in state.offers().items()],
        "overlap_rule": OVERLAP_RULE,
        "undo": history.past[-1][0] if history.past else None,
        "redo": history.future[-1][0] if history.future else None,
        "replies": {
            name: asdict(reply) if name in latest else {"text": reply.text, "refused": reply.refused}
            for name, reply in replies.items()
        },
        "successors": [
            (name, now) for name in editor.successors if (now := editor.present_name(name)) != name
        ],
        "storage_key": _address(state),
    }


def _summed_prices(group_set: GroupSet, columns: Sequence[str]) -> list[tuple[str, float]]:
    """What each group's columns cost together, where they all have a price."""
    price, free = price_of(group_set), standing(group_set, columns).free if group_set.prices else {}
    return [(name, total) for name, members in free.items() if (total := price(None, members)) is not None]


def _address(state: GroupsState) -> str:
    """Requests that were meant for another workspace or table are never served."""
    return f"spsvm-edits-{state.name}-{state.workspace.table.fingerprint[:12]}"


def _categorical(X: Any) -> list[str]:
    return X.select_dtypes("category").columns.tolist() if isinstance(X, pd.DataFrame) else []


def _detail(offer: GroupSet) -> str:
    return f"{counted(len(offer.groups), 'group')}: {listed(offer.names, 3)}"
