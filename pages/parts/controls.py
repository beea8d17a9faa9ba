"""Widgets that show a value kept elsewhere, so that it survives page switches and can be set by a link."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from pages.parts.text import literal
from spsvm_core.errors import InputError


def bound(key: str, value: Any, store: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for any widget: it shows `value`, and hands each change to `store` before the rerun."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        try:
            store(st.session_state[key])
        except InputError as error:
            st.toast(literal(error), icon=":material/error:")

    return {"key": key, "on_change": changed}


def resent(binding: dict[str, Any]) -> dict[str, Any]:
    """A binding whose value goes to the browser on every run, at the price of text that is half typed.

    A value that is sent once is lost if the page reruns before the browser has drawn the widget.
    """
    if (key := binding.get("key")) is not None and key in st.session_state:
        st.session_state[key] = st.session_state[key]
    return binding


def one_of(label: str, options: Mapping[Any, str], *, help: str, **binding: Any) -> None:
    """A row of buttons of which one is always pressed."""
    st.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        required=True,
        width="stretch",
        help=help,
        **resent(binding),
    )
