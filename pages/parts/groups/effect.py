"""What the groups do to the model, beside the editor."""

from collections.abc import Hashable, Sequence
from typing import Any

import streamlit as st

from pages.parts.groups.state import GroupsState
from pages.parts.widgets.live import live_view
from pages.parts.widgets.spending import offered_higher_budget
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs, links
from spsvm_core.analysis.assessment import assess
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.settings import Choice
from spsvm_core.errors import InputError
from spsvm_core.groups import GroupSet
from spsvm_core.groups.layout import standing
from spsvm_core.groups.prices import unpriced
from spsvm_core.render.groups.effect import effect_view
from spsvm_core.runtime.plan import Plan
from spsvm_core.summary.verdict import uncertified_note

BEFORE_SLOT = "exploration-before-edit"
EDITS_SEARCHED = 12


def _effect_of(group_set: GroupSet, columns: Sequence[str]) -> Hashable:
    """The same for group sets that differ only in what no model sees, such as names and notes."""
    state = standing(group_set, columns)
    units = sorted(tuple(members) for members in state.free.values())
    together = bool(units and state.ungrouped) and group_set.ungrouped == "together"
    weighted = group_set.enabled and group_set.weighting == "size"
    prices = tuple(sorted(group_set.price_list().items())) if group_set.is_priced else ()
    return tuple(units), prices, frozenset(state.kept), frozenset(state.left_out), together, weighted


def _last_effective_edit(state: GroupsState) -> tuple[str, GroupSet] | None:
    columns = state.workspace.dataset().columns
    now, recent = _effect_of(state.groups, columns), state.editor.history.past[-EDITS_SEARCHED:]
    return next((edit for edit in reversed(recent) if _effect_of(edit[1], columns) != now), None)


def _plan_before(state: GroupsState) -> tuple[str, Plan[Exploration] | None]:
    """The last edit that mattered, and the plan of the path as it was before it."""
    if edit := _last_effective_edit(state):
        try:
            analysis = state.workspace.analysis.replace(groups=edit[1], choice=Choice())
            return edit[0], state.workspace.planner(analysis).exploration()
        except InputError:
            pass  # those groups left nothing to select, so there was no curve
    jobs.abandon(BEFORE_SLOT)
    return "", None


def show_effect(state: GroupsState) -> None:
    workspace = state.workspace
    if state.groups.is_priced and any(unpriced(state.groups, workspace.dataset().columns)):
        st.info("Once everything has a price, the slider here runs over money.", icon=":material/sell:")
        return
    if offered_higher_budget(workspace):
        return
    edit, before_plan = _plan_before(state)
    # Asked for first, so that a path still being solved is handed over and not cancelled.
    before_job = jobs.request(BEFORE_SLOT, before_plan) if before_plan else None
    plan = workspace.planner().exploration()
    job = jobs.request(jobs.EXPLORATION, plan)
    search = jobs.wait("search", workspace.planner().search())  # for the figure of a tuned model or a panel
    shown: dict[str, Any] = state.workspace.memo("effect", dict)

    def draw(*_: object) -> None:
        links.write(workspace)
        after: Exploration = job.result()
        before = None if before_job is None else before_job.result()
        choice, is_current = workspace.analysis.choice, bool(after.points)
        # Until the new path starts to arrive the old one stays, so that the page does not flash.
        if is_current:
            assessment = assess(workspace.analysis, after, search, hides_test_rows=True)
            if shown.get("of") != (of := (after, before, edit, assessment.view_key)):
                shown["view"] = effect_view(assessment, before, edit).to_plain()
            shown.update(of=of, index=assessment.index)
            state.in_view = after, shown["index"]

        def move(index: int) -> None:
            if is_current:
                workspace.update(choice=after.choice_at(index, choice))

        warning = st.container()
        if note := uncertified_note(after.gaps):
            warning.warning(literal(note), icon=":material/warning:")
        if "view" not in shown:
            st.caption("The first model is on its way. You can edit the groups meanwhile.")
            return
        with st.container(key="groups-view"):
            live_view(shown["view"], key="groups-live", index=shown["index"], on_move=move)
        if not is_current:
            st.html("<style>.st-key-groups-view { opacity: 0.4; pointer-events: none; }</style>")

    if job.state == "done" and before_plan and before_job and before_job.state == "running":
        jobs.follow(BEFORE_SLOT, before_plan, draw, floating=True)
    else:
        jobs.follow(jobs.EXPLORATION, plan, draw, floating=True)
    for note in workspace.setup(workspace.analysis).layout.notes:
        st.caption(literal(note))
    st.page_link("pages/explore.py", label="Explore with these groups", icon=":material/tune:")
