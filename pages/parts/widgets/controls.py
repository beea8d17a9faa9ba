"""Widgets that show a value kept elsewhere, so that it survives page switches and can be set by a link."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Workspace
from spsvm_core.errors import InputError
from spsvm_core.methods.axis import Axis

_SECONDS_TO_DRAW = 3.0


@dataclass
class _Shown:
    value: Any
    edition: int = 0
    set_at: float = 0.0
    was_heard: bool = False  # the user has changed it since it was last drawn


def bound(key: str, value: Any, store: Callable[[Any], None], *, typed: bool = False) -> dict[str, Any]:
    """Arguments for any widget: it shows `value`, and hands each change to `store` before the rerun.

    A value that is sent once is lost if the page reruns before the browser has drawn the widget, so it is
    sent on every run. That wipes half-typed text as a job ends, so a `typed` field gets it only at first.
    """
    shown = st.session_state.setdefault("controls shown", {}).setdefault(key, _Shown(value))
    # A job's poll that left the browser before a new value arrived would report the old one as a change.
    # So a value that the user did not give here goes to a new widget, and the old one is no longer heard.
    shown.edition += value != shown.value and not shown.was_heard
    shown.value, shown.was_heard = value, False
    if edition := shown.edition:
        key = f"{key} {edition}"
    if key not in st.session_state or st.session_state[key] != value:
        shown.set_at = time.monotonic()
    if not typed or time.monotonic() - shown.set_at < _SECONDS_TO_DRAW:
        st.session_state[key] = value

    def changed() -> None:
        if edition != shown.edition:
            return
        shown.was_heard = True
        try:
            store(st.session_state[key])
        except InputError as error:
            st.toast(literal(error), icon=":material/error:")

    return {"key": key, "on_change": changed}


def bound_field(key: str, state: object, name: str) -> dict[str, Any]:
    """`bound`, to a field of a page's state."""
    return bound(key, getattr(state, name), lambda value: setattr(state, name, value))


def bound_setting(workspace: Workspace, name: str, value: Any, *, typed: bool = False) -> dict[str, Any]:
    """`bound`, to one of the analysis's settings."""
    return bound(f"setting-{name}", value, lambda new: workspace.update(**{name: new}), typed=typed)


def budget_input(
    label: str, axis: Axis, budget: float | None, key: str, store: Callable[[Any], None], **more: Any
) -> None:
    """A count, or with prices an amount of money."""
    if axis.prices:
        shown = None if budget is None else float(budget)
        st.number_input(label, 0.0, None, None, 1.0, "%g", **more, **bound(f"{key}-money", shown, store))
    else:
        shown = None if budget is None else max(int(budget), 1)
        st.number_input(label, 1, value=None, **more, **bound(key, shown, store))


def one_of(label: str, options: Mapping[Any, str], *, help: str, **binding: Any) -> None:
    """A row of buttons of which one is always pressed."""
    st.segmented_control(label, **titled(options), required=True, width="stretch", help=help, **binding)


def titled(options: Mapping[Any, str]) -> dict[str, Any]:
    """A widget's arguments for options that are shown by their titles."""
    return {"options": list(options), "format_func": options.__getitem__}
