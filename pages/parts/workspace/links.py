"""The URL carries what is on the screen, so that a class sees the same numbers, but never a user's data."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.widgets.text import literal
from pages.parts.workspace.address import analysis_of, as_text, settings_of, spelling, texts_of
from pages.parts.workspace.saved import Saved
from pages.parts.workspace.session import starting_work
from pages.parts.workspace.state import PageState, Parser, Work, Workspace
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import set_up
from spsvm_core.errors import InputError
from spsvm_core.examples import EXAMPLES
from spsvm_core.groups import GroupSet
from spsvm_core.tables import make_dataset
from spsvm_core.wording import quoted

OMITS = "omits"  # names the settings that the link could not hold


def among(options: Collection[Any]) -> Parser:
    """A parser for one of `options`, as `write_link` writes them."""
    return {as_text(option): option for option in options}.__getitem__


def within(kind: Callable[[str], Any], low: float, high: float) -> Parser:
    def parse(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise ValueError(text)
        return value

    return parse


def incoming() -> dict[str, str]:
    """The address that the tab was opened with, until a page has followed it.

    Back and Forward bring up older addresses too, but those only move between pages.
    """
    return st.session_state.get("incoming link", {})


def note_address() -> None:
    st.session_state.setdefault("incoming link", st.query_params.to_dict())


def _report_unusable(name: str) -> None:
    note = f"The link's value {quoted(incoming()[name])} for {name} cannot be used, so the default stands in."
    st.toast(literal(note), icon=":material/link_off:", duration="long")


def read_link(parsers: Mapping[str, Parser]) -> dict[str, Any]:
    """The incoming link's values. One that its parser refuses is left out, with a note."""
    values = {}
    for name in parsers.keys() & incoming().keys():
        try:
            values[name] = parsers[name](incoming()[name])
        except (ValueError, KeyError):
            _report_unusable(name)
    return values


def usable(values: Mapping[str, Any], parsers: Mapping[str, Parser]) -> dict[str, Any]:
    """Those of some stored values that a link could carry."""
    found: dict[str, Any] = {}
    for name, value in values.items():
        with suppress(ValueError, KeyError):
            found |= {} if value is None else {name: parsers[name](as_text(value))}
    return found


def write_link(values: Mapping[str, Any]) -> None:
    st.session_state["incoming link"] = {}
    texts = {name: as_text(value) for name, value in values.items() if value is not None}
    if texts != st.query_params.to_dict():
        st.query_params.from_dict(texts)


def follow(workspace: Workspace, page: type[PageState] = PageState) -> None:
    """Open what the incoming link names, with defaults for all it leaves out. Then write the address."""
    spellings = {
        name: spelling(name, page.link_parsers) for name in ("groups", *settings_of(workspace.analysis))
    }
    texts = {name: incoming()[spelt] for name, spelt in spellings.items() if spelt in incoming()}
    example = read_link({"example": among(EXAMPLES)}).get("example")
    own = read_link(page.link_parsers)
    if example or texts or own:
        work = Work.of_example(example) if example else starting_work()
        base = Analysis(groups=work.analysis.groups) if work.example else work.analysis
        work.analysis, refused = analysis_of(texts, _presets(work), base)
        omitted = [name for name in incoming().get(OMITS, "").split(",") if name]
        # After a refresh the open work is the one that wrote the link, and has what that could not hold.
        linked, too_large = _texts(work)
        if work.table is not workspace.table or _texts(workspace) != (linked, omitted or too_large):
            if saved := _saved_writer(workspace, work, omitted):
                work.analysis, work.project_pages, omitted = saved.analysis, saved.pages, []
                st.toast("Your saved groups and settings are back.", icon=":material/history:")
            _open_linked(workspace, work, omitted)
            if texts and not _fits(workspace, workspace.analysis):
                workspace.analysis, refused = analysis_of(
                    texts, _presets(work), base, partial(_fits, workspace)
                )
        for name in refused:
            _report_unusable(spellings[name])
        page.of(workspace).follow_link(page().link_values() | own)
    write(workspace, page)


def _fits(workspace: Workspace, analysis: Analysis) -> bool:
    """Whether a model could be fitted: a link may name a column or a method that there is not."""
    try:
        if analysis.roles == workspace.analysis.roles:
            workspace.setup(analysis)
        else:
            set_up(make_dataset(workspace.table, analysis.roles), analysis)
    except InputError:
        return False
    return True


def _saved_writer(workspace: Workspace, linked: Work, omitted: list[str]) -> Saved | None:
    """The saved work that would write this very link, as when a page is refreshed after a restart."""
    if not omitted or workspace.store is None:
        return None
    wanted, presets = (_texts(linked)[0], omitted), _presets(linked)
    saved = (
        one for one in workspace.store.of_table(linked.table) if texts_of(one.analysis, presets) == wanted
    )
    return max(saved, key=lambda one: one.time, default=None)


def _open_linked(workspace: Workspace, work: Work, omitted: list[str]) -> None:
    if workspace.is_users_own():
        note = f"The link is open. Your work on {quoted(workspace.title)} is under Recent."
        st.toast(literal(note), icon=":material/history:")
    if omitted:
        note = f"The link could not hold its {', '.join(omitted)}, so your numbers may differ."
        st.toast(literal(note), icon=":material/link_off:", duration="long")
    workspace.open(work, remember=workspace.is_seen or workspace.example is None)


def write(workspace: Workspace, page: type[PageState] = PageState) -> None:
    """On an example, the address names it and holds the settings. On the user's own table it is bare."""
    workspace.is_seen = True
    if workspace.example is None:
        write_link({})
        return
    (texts, omitted), usual = _texts(workspace), page().link_values()
    values = {spelling(name, page.link_parsers): text for name, text in texts.items()}
    values |= {
        name: value for name, value in page.of(workspace).link_values().items() if value != usual[name]
    }
    write_link({"example": workspace.example, **values, OMITS: ",".join(omitted) or None})


def left_out(work: Work) -> list[str]:
    return _texts(work)[1]


def _texts(work: Work) -> tuple[dict[str, str], list[str]]:
    return texts_of(work.analysis, _presets(work))


def _presets(work: Work) -> Mapping[str, GroupSet]:
    if work.example is None:
        return {}
    example = EXAMPLES[work.example]
    return example.presets | ({"none": GroupSet()} if example.starting_groups.groups else {})
