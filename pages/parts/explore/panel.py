"""My own panel: swap, remove, add or paste features, and go back to the slider."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from secrets import token_hex
from typing import Any

import streamlit as st

from pages.parts.widgets.controls import bound, bound_field
from pages.parts.widgets.focus import move_focus
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs
from pages.parts.workspace.state import PageState, Workspace
from spsvm_core.analysis.assessment import assess
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.settings import POSITIONS, Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.swaps import Swap, figures_after, plan_swaps
from spsvm_core.errors import InputError
from spsvm_core.groups.money import amount
from spsvm_core.groups.panel import nameable, pasted_panel
from spsvm_core.wording import listed, quoted

SLOT = "swaps"
SEARCH_SLOT = "search after a swap"
KEY = "own-panel"  # of the container of the controls
MOST_MEMBERS = 60


@dataclass
class PanelState(PageState):
    is_open: bool = False
    leaving: str | None = None  # the member whose stand-ins are shown
    past: tuple[dict[str, Any], ...] = ()  # the settings before each edit, the slider's first
    remark: str = ""  # on the last edit
    last_edit: str | None = None  # a random name for it


def _settings_of(
    analysis: Analysis, panel: Sequence[str], prespecified: bool | None = False
) -> dict[str, Any]:
    settings = {"panel": tuple(dict.fromkeys(panel)), "prespecified": prespecified}
    return settings | ({} if analysis.search.tuned else {"tune": "off"})


def _edit(workspace: Workspace, panel: Sequence[str], remark: str, prespecified: bool | None = False) -> None:
    state, analysis = PanelState.of(workspace), workspace.analysis
    settings = _settings_of(analysis, panel, prespecified)
    workspace.setup(analysis.replace(**settings))  # which refuses a name that cannot be used
    before = {name: getattr(analysis.choice, name) for name in (*POSITIONS, "chosen_by", "prespecified")}
    past = state.past if analysis.model.panel else ()
    state.update(
        past=(*past, before | {"panel": analysis.model.panel}), remark=remark, last_edit=token_hex(4)
    )
    workspace.update(**settings)


def _go_back(workspace: Workspace, steps: int | None) -> None:
    """By some edits, or with None to the slider."""
    state = PanelState.of(workspace)
    place = 0 if steps is None else len(state.past) - steps
    settings = state.past[place] if state.past and (steps or not state.past[0]["panel"]) else {"panel": ()}
    state.update(past=state.past[:place], remark="", last_edit=token_hex(4))
    try:
        workspace.update(**settings)
    except InputError:  # prices have come or gone since, so the old budget means nothing
        workspace.update(panel=settings["panel"])


def show_banner(workspace: Workspace) -> None:
    """It needs no setup, so that a panel that has become unusable can still be left."""
    state, panel = PanelState.of(workspace), workspace.analysis.model.panel
    if state.last_edit:
        slider = ".live-track > input:enabled:not([max='0'])"  # the panel's own has one step, and is leaving
        move_focus(".st-key-panel-banner button" if panel else slider, state.last_edit)
    if not panel:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="panel-banner"):
        st.markdown(f"**Your own panel.** {literal(state.remark or listed(panel) + '.')}", width="stretch")
        if state.past:
            st.button("Undo", icon=":material/undo:", on_click=_go_back, args=(workspace, 1))
        st.button("Back to the slider", icon=":material/tune:", on_click=_go_back, args=(workspace, None))


def show_controls(workspace: Workspace, exploration: Exploration) -> None:
    """For a whole exploration."""
    state, setup = PanelState.of(workspace), exploration.setup
    members = exploration.selected_names(exploration.index_of(workspace.analysis.choice))
    title = f"Make it your own: swap, remove or add {setup.noun}s, or paste a published panel"
    binding = bound_field("panel-open", state, "is_open")
    with st.expander(title, binding.pop("value"), icon=":material/swap_horiz:", **binding):
        if not state.is_open:
            jobs.abandon(SLOT)
            jobs.abandon(SEARCH_SLOT)
            return
        swapping, adding = st.columns([3, 2], gap="large")
        with adding:
            _show_adding(workspace, setup, members)
        with swapping:
            if len(members) > MOST_MEMBERS:
                st.caption(f"To swap or remove, first bring the list down to {MOST_MEMBERS} {setup.noun}s.")
            elif members:
                _show_swapping(workspace, exploration, members)


def _show_swapping(workspace: Workspace, exploration: Exploration, members: list[str]) -> None:
    state, setup, analysis = PanelState.of(workspace), exploration.setup, workspace.analysis
    measure = setup.measure(analysis.choice)
    leaving = state.leaving if state.leaving in members else members[0]
    binding = bound("panel-leaving", leaving, lambda name: state.update(leaving=name))
    st.pills(
        f"The {setup.noun} to swap or remove",
        members,
        format_func=literal,
        required=True,
        wrap=True,
        default=binding.pop("value"),
        **binding,
    )
    now = assess(analysis, exploration)
    plan = plan_swaps(
        workspace.dataset(), setup, members, leaving, exploration.points[now.index].places or ()
    )
    if (swaps := jobs.wait(SLOT, plan)) is None:
        return
    is_priced = setup.layout.prices is not None
    ranked = swaps.ranked(measure)
    by_hand = workspace.planner(analysis.replace(**_settings_of(analysis, members)))
    with st.container():
        search = jobs.wait(SEARCH_SLOT, by_hand.search())
    figures = ["…"] * len(ranked)
    if search is not None:
        figures = list(map(measure.text, figures_after(ranked, now, search)))
    any_alike = any(swap.likeness for swap in ranked)
    row = partial(st.columns, [3.6, *[2] * any_alike, 3, *[2] * is_priced, 2], vertical_alignment="center")
    with st.container(gap="xsmall", key="panel-swaps"):
        titles = [f"In place of {quoted(leaving, 24)}", *["Correlation"] * any_alike]
        titles += [f"{measure.title} afterwards", *["Total price"] * is_priced]
        for cell, title in zip(row(), titles, strict=False):
            cell.caption(literal(title))
        for place, swap in enumerate(ranked):
            if not (panel := [n for n in (*members, swap.newcomer) if n is not None and n != leaving]):
                continue
            price = setup.price_of(map(setup.group_names.index, panel))
            texts = [
                "*Nothing*" if swap.newcomer is None else literal(swap.newcomer),
                *["" if swap.likeness is None else f"{swap.likeness:.2f}"] * any_alike,
                figures[place],
                *["?" if price is None else amount(price)] * is_priced,
            ]
            cells = row()
            for cell, text in zip(cells, texts, strict=False):
                cell.markdown(text)
            if cells[-1].button(
                "Swap" if swap.newcomer else "Remove", f"panel-swap-{place}", width="stretch"
            ):
                _edit(workspace, panel, _described(swap, leaving))
                state.leaving = swap.newcomer
                st.rerun()
    st.caption(
        f"Stand-ins come first, then the best of the {setup.noun}s that are like this one or add most to the "
        "rest. A list that you pick from this table is never credited with doing better than the automatic "
        "one, so several may show the same figure."
    )


def _described(swap: Swap, leaving: str) -> str:
    if swap.newcomer is None:
        return f"Removed {quoted(leaving)}."
    return f"Swapped {quoted(leaving)} for {quoted(swap.newcomer)}."


def _show_adding(workspace: Workspace, setup: Setup, members: list[str]) -> None:
    with st.form("panel-names", border=False):
        text = st.text_area(
            "Names to add, or a whole panel",
            placeholder="One name a line, or with commas between. Case does not matter.",
            height=120,
        )
        is_outside = st.checkbox(
            "This panel was fixed before I saw this table",
            help="As a published panel is. Only then is its own cross-validated error the one to report.",
        )
        row = st.container(horizontal=True)
        add, replace = row.form_submit_button("Add to the list"), row.form_submit_button("Use only these")
    if not (add or replace):
        return
    known = [*nameable(workspace.analysis.groups, workspace.dataset().columns), *setup.group_names]
    try:
        names, notes = pasted_panel(text, list(dict.fromkeys(known)))
        remark = " ".join([f"{'Added' if add else 'Took'} {listed(names)}.", *notes])
        _edit(workspace, [*members * add, *names], remark, replace and is_outside)
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
        return
    st.rerun()
