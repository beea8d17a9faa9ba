"""Widgets that show a value kept elsewhere, so that it survives page switches and can be set by a link."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

import streamlit as st

from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Workspace
from spsvm_core.errors import InputError
from spsvm_core.selection.axis import Axis

_SECONDS_TO_DRAW = 3.0


@dataclass
class _Shown:
    value: Any
    key: str  # random, since a tab that outlives its server would otherwise keep showing what it had
    was_heard: bool = False  # the user has changed it since it was last drawn
    is_storing: bool = False

    def holds(self, value: Any) -> bool:
        return value == (st.session_state.get(self.key, value) if self.was_heard else self.value)

    def hand_to(self, store: Callable[[Any], None]) -> None:
        try:
            store(st.session_state[self.key])
        except InputError as error:
            st.toast(literal(error), icon=":material/error:")


def bound(name: str, value: Any, store: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget: it shows `value`, and hands each change to `store` before the rerun.

    The value is the widget's default, and one that the user did not give there goes to a new widget. Sent to
    a widget on the screen, it could arrive just after a click and undo it, or be undone by a job's poll.
    """
    controls: dict[str, _Shown] = st.session_state.setdefault("controls shown", {})
    shown = controls.get(name)
    if shown is not None and shown.is_storing:
        # A newer run stops an older one even inside a callback, and itself sees no change.
        shown.is_storing = False
        if shown.key in st.session_state:
            shown.hand_to(store)
            st.rerun()
    if shown is None or not shown.holds(value):
        shown = controls[name] = _Shown(value, f"{name} {token_hex(4)}")
    shown.value, shown.was_heard = value, False

    def changed() -> None:
        if controls[name] is shown:
            shown.was_heard = shown.is_storing = True
            shown.hand_to(store)
            shown.is_storing = False

    return {"key": shown.key, "value": value, "on_change": changed}


def bound_field(key: str, state: object, name: str) -> dict[str, Any]:
    """`bound`, to a field of a page's state."""
    return bound(key, getattr(state, name), lambda value: setattr(state, name, value))


def bound_setting(workspace: Workspace, name: str, value: Any) -> dict[str, Any]:
    """`bound`, to one of the analysis's settings."""
    return bound(f"setting-{name}", value, lambda new: workspace.update(**{name: new}))


def _index(options: list[Any], value: Any) -> int | None:
    if value in options:
        return options.index(value)
    return None if value is None else 0


def radio(label: str, options: Iterable[Any], *, value: Any, **more: Any) -> None:
    st.radio(label, listed := list(options), _index(listed, value), **more)


def selectbox(label: str, options: Iterable[Any], *, value: Any, **more: Any) -> None:
    st.selectbox(label, listed := list(options), _index(listed, value), **more)


def segments(label: str, options: Iterable[Any], *, value: Any, **more: Any) -> None:
    """A row of buttons of which one is always pressed."""
    listed = list(options)
    st.segmented_control(label, listed, default=value if value in listed else None, required=True, **more)


def number_input(
    label: str,
    lowest: float | None = None,
    highest: float | None = None,
    *,
    value: float | None,
    step: float | None = None,
    optional: bool = False,
    **more: Any,
) -> None:
    """For whole numbers, unless a limit or the step is a float or there is no limit. One that is `optional`
    can be emptied. The limits give way to a value from a link or a file, which is the one in use."""
    is_whole = isinstance(lowest, int) and not any(isinstance(n, float) for n in (highest, step))
    if value is not None:
        value = int(value) if is_whole else float(value)
        lowest = None if lowest is None else min(lowest, value)
        highest = None if highest is None else max(highest, value)
    if optional:
        _send_until_drawn(more["key"], value)
    st.number_input(label, lowest, highest, None if optional else value, step, **more)


def _send_until_drawn(key: str, value: float | None) -> None:
    """Only a field with no default can be emptied. A value sent just once is lost on an early rerun."""
    deadlines = st.session_state.setdefault("fields being drawn", {})
    if key not in st.session_state:
        deadlines[key] = 0.0 if value is None else time.monotonic() + _SECONDS_TO_DRAW
    if time.monotonic() < deadlines[key]:
        st.session_state[key] = value


def budget_input(
    label: str, axis: Axis, budget: float | None, key: str, store: Callable[[Any], None], **more: Any
) -> None:
    """A count, or with prices an amount of money."""
    if axis.prices:
        binding = bound(f"{key}-money", budget, store)
        number_input(label, 0.0, step=1.0, format="%g", optional=True, **more, **binding)
    else:
        shown = None if budget is None else max(int(budget), 1)
        number_input(label, 1, optional=True, **more, **bound(key, shown, store))


def one_of(label: str, options: Mapping[Any, str], *, help: str, **binding: Any) -> None:
    """`segments` across the whole width, with titles."""
    segments(label, **titled(options), width="stretch", help=help, **binding)


def titled(options: Mapping[Any, str]) -> dict[str, Any]:
    """A widget's arguments for options that are shown by their titles."""
    return {"options": list(options), "format_func": options.__getitem__}
