"""Somewhere for the keyboard to go on from, when the control that was pressed has gone."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def _component() -> Any:
    return st.components.v2.component("spsvm_focus", js=Path(__file__).with_suffix(".js").read_text("utf-8"))


def move_focus(selector: str, occasion: str) -> None:
    """To the element that the CSS `selector` finds, once for each `occasion`."""
    with st.container(key="unseen-focus"):
        _component()(key="focus", data={"selector": selector, "occasion": occasion})
