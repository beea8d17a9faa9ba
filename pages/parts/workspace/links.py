"""The URL carries what is on the screen, so that a class sees the same numbers, but never a user's data."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Work, Workspace
from spsvm_core.examples import EXAMPLES
from spsvm_core.wording import quoted


def among(options: Collection[Any]) -> Callable[[str], Any]:
    """A parser for one of `options`, as `write_link` writes them."""
    return {_text(option): option for option in options}.__getitem__


def within(kind: Callable[[str], Any], low: float, high: float) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise ValueError(text)
        return value

    return parse


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def read_link(parsers: Mapping[str, Callable[[str], Any]]) -> dict[str, Any]:
    """The URL's values on arriving at a page, and nothing on its later runs.

    A value that its parser refuses is left out, with a note.
    """
    values = {}
    for name, text in st.query_params.items() if st.session_state["arrived"] else ():
        try:
            if name in parsers:
                values[name] = parsers[name](text)
        except (ValueError, KeyError):
            note = f"The link's value {quoted(text)} for {name} cannot be used, so the default stands in."
            st.toast(literal(note), icon=":material/link_off:", duration="long")
    return values


def usable(values: Mapping[str, Any], parsers: Mapping[str, Callable[[str], Any]]) -> dict[str, Any]:
    """Those of some stored values that a link could carry."""
    found: dict[str, Any] = {}
    for name, value in values.items():
        with suppress(ValueError, KeyError):
            found |= {} if value is None else {name: parsers[name](_text(value))}
    return found


def write_link(values: Mapping[str, Any]) -> None:
    texts = {name: _text(value) for name, value in values.items() if value is not None}
    if texts != st.query_params.to_dict():
        st.query_params.from_dict(texts)


def read_workspace_link(workspace: Workspace, parsers: Mapping[str, Callable[[str], Any]]) -> dict[str, Any]:
    """Like `read_link`, and opens the example and the preset groups that the link names."""
    values = read_link({"example": among(EXAMPLES), **parsers})
    example = values.pop("example", workspace.example)
    if example != workspace.example:
        workspace.open(Work.of_example(example))
    if example is not None and not workspace.analysis.groups.groups:
        presets = EXAMPLES[example].presets
        if preset := read_link({"groups": among(presets)}).get("groups"):
            workspace.update(groups=presets[preset])
    return values


def write_workspace_link(workspace: Workspace, values: Mapping[str, Any]) -> None:
    """On an example, the link names it and holds `values`. On the user's own table it is bare."""
    if workspace.example is None:
        write_link({})
        return
    presets, groups = EXAMPLES[workspace.example].presets, workspace.analysis.groups
    preset = next((name for name in presets if presets[name] == groups), None)
    write_link({"example": workspace.example, "groups": preset, **values})
