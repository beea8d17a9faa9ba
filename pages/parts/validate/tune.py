"""The rule that picks the budget, and the search over the norm, C and C′."""

from dataclasses import replace
from typing import Any

import streamlit as st

from pages.parts.validate.state import ValidateState
from pages.parts.widgets.charts import chart
from pages.parts.widgets.controls import bound, number_input, one_of
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs
from pages.parts.workspace.address import settings_of
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.settings import Analysis, Search
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import Tuning, awaits_search, is_planned, is_searched, untuned
from spsvm_core.selection.model import ModelSettings
from spsvm_core.summary.charts.checks import protocol_figures, search_figure, settings_text
from spsvm_core.summary.verdict import uncertified_note

_SEARCHED = {"keep": "the budget", "norm": "the norm", "C": "C", "C_prime": "C′"}
_SET_BY_PROTOCOL = {"fill": "the rule for ties", "refit": "retraining"}
_NORMS = {"Both": (1, 2), "1": (1,), "2": (2,)}


def _started(workspace: Workspace) -> Analysis | None:
    """The analysis whose search is under way."""
    analysis = workspace.analysis
    if analysis.model.panel:
        return None
    fingerprint, search = ValidateState.of(workspace).started or (None, None)
    if fingerprint == workspace.table.fingerprint and analysis.model.method == ModelSettings().method:
        return untuned(analysis).replace(search=search)
    return analysis if is_searched(analysis) and awaits_search(analysis) else None


def _set_since(workspace: Workspace) -> list[str]:
    """What has been set by hand since the search began, which its winner would overwrite."""
    state = ValidateState.of(workspace)
    if state.started is None or state.started_from is None:
        return []
    now, then = settings_of(workspace.analysis), settings_of(state.started_from)
    chosen = _SEARCHED | (_SET_BY_PROTOCOL if state.started[1].tune == "paper" else {})
    return [title for name, title in chosen.items() if now[name] not in (None, then[name])]


def is_under_way(workspace: Workspace) -> bool:
    """Whether a search is about to replace the model."""
    return _started(workspace) is not None and not _set_since(workspace)


def apply_finished_search(workspace: Workspace) -> None:
    if (analysis := _started(workspace)) is None or _set_since(workspace):
        return
    if tuning := jobs.peek("tuning", workspace.planner(analysis).tuning()):
        _take_winner(workspace, tuning.applied_to(analysis))


def _take_winner(workspace: Workspace, tuned: Analysis) -> None:
    workspace.remember()
    workspace.analysis, ValidateState.of(workspace).started = tuned, None


def _start(workspace: Workspace, search: Search) -> None:
    jobs.abandon("tuning")  # one that was cancelled starts again
    ValidateState.of(workspace).started = workspace.table.fingerprint, replace(search, tuned=False)
    workspace.update(permutations=0)  # a search multiplies their cost, so they must be asked for again
    ValidateState.of(workspace).started_from = workspace.analysis


def _undo(workspace: Workspace) -> None:
    jobs.abandon("tuning")
    if ValidateState.of(workspace).started is None:
        workspace.remember()
        workspace.analysis = untuned(workspace.analysis)
    ValidateState.of(workspace).started = None


def show(workspace: Workspace, setup: Setup) -> None:
    analysis, started = workspace.analysis, _started(workspace)
    if setup.model.panel:
        st.info("Your own panel is fitted as it is. To tune, go back to the slider on Explore.")
        return
    can_search = setup.method.search is not None
    _show_controls(workspace, setup, can_search)
    if not can_search:
        st.info(f"The rule picks from the curve of {setup.method.title}. Only ν-SP-SVM is tuned.")
    elif started is not None:
        plan = workspace.planner(started).tuning()
        if tuning := jobs.wait(
            "tuning", plan, lambda partial: _draw(partial, setup, started, finished=False)
        ):
            if not (changed := _set_since(workspace)):
                st.rerun()
            st.info(
                f"You set {' and '.join(changed)} after this search began, so your model is as you left it."
            )
            st.button("Use the winner", on_click=_take_winner, args=(workspace, tuning.applied_to(started)))
            _draw(tuning, setup, started, finished=True)
    elif is_searched(analysis):
        if tuning := jobs.wait("tuning", workspace.planner().tuning()):
            _show_outcome(tuning, setup, analysis)
            _draw(tuning, setup, analysis, finished=True)
    else:
        st.info(
            f"Your model has Explore's settings: {settings_text(setup.model)}. Press **Tune** to "
            "try others at every budget. The winner becomes your model, and the error to report then repeats "
            "the whole search in each fold."
        )


def _show_controls(workspace: Workspace, setup: Setup, can_search: bool) -> None:
    analysis, is_fixed = workspace.analysis, is_planned(workspace.analysis)
    state = ValidateState.of(workspace)
    draft = state.draft or (analysis.search if is_searched(analysis) else Search("quick"))

    def hand_to_rule(**settings: Any) -> None:
        workspace.update(keep=None, **settings)
        if is_searched(workspace.analysis) and not is_under_way(workspace):
            _start(workspace, workspace.analysis.search)

    def redraft(**settings: Any) -> None:
        state.draft = replace(draft, **settings)

    def start() -> None:
        if draft.tune == "paper" and analysis.search.tune != "paper":
            workspace.update(rule="min")
        _start(workspace, draft)

    rule, most, grid, norms = st.columns([3.2, 1.5, 3.6, 1.9])
    with rule:
        one_of(
            "Pick the budget by",
            {analysis.choice.simplest_rule: "Simplest", "min": "Lowest error"},
            help="Simplest: the shortest list that no longer one clearly beats.",
            disabled=is_fixed,
            **bound("validate-rule", analysis.choice.rule, lambda rule: hand_to_rule(rule=rule)),
        )
    with most:
        number_input(
            "At most",
            1,
            optional=True,
            placeholder="any",
            disabled=is_fixed or "nu" not in setup.axis.settings,
            help="The largest budget that the rule may pick. Set it by your needs, not by the curve.",
            **bound("validate-at-most", analysis.choice.at_most, lambda n: hand_to_rule(at_most=n)),
        )
    if not can_search:
        return
    with grid:
        one_of(
            "Search",
            {"quick": "Quick", "wide": "Wide", "paper": "Paper's protocol"},
            help="Quick tries a few values of C and C′ for each norm, and wide a dozen. The paper's protocol "
            "tries its 25 at each ν, on the pruned model with tied features dropped, and draws its figures. "
            "That can take hours on a large table.",
            **bound("validate-tune", draft.tune, lambda tune: redraft(tune=tune)),
        )
    with norms:
        shown = str(draft.norms[0]) if len(set(draft.norms)) == 1 else "Both"
        one_of(
            "Norm",
            {name: name for name in _NORMS},
            help="The 1-norm leans on a few strong columns. The 2-norm spreads the weight over related ones.",
            **bound("validate-norms", shown, lambda name: redraft(norms=_NORMS[name])),
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Tune", type="primary", on_click=start, help="Search, and make the winner your model.")
        if is_searched(analysis) or _started(workspace):
            st.button(
                "Drop this search" if state.started else "Back to the defaults",
                on_click=_undo,
                args=(workspace,),
                help="Go on without the search.",
            )
        if is_fixed:
            st.caption("The budget was given, so only the other settings are searched.")


def _show_outcome(tuning: Tuning, setup: Setup, analysis: Analysis) -> None:
    assert tuning.surface is not None
    pick = tuning.pick(analysis.choice.rule)
    model, budget = tuning.space.models[pick.model], tuning.space.grid[pick.step]
    pruned = "" if model.refit else ", pruned"
    winner = f"{settings_text(model)}{pruned}, {setup.axis.place(budget)}"
    figure = tuning.space.measure.text(tuning.surface.error[pick])
    if model == setup.model and budget == setup.position_of(analysis.choice):
        st.success(
            literal(
                f"Your model is now {winner}. Its {figure} is "
                "the pick of many tries, so do not report it: see the Error tab."
            )
        )
    else:
        st.info(literal(f"The search picks {winner}. Your model differs from that: press Tune to take it."))
    if note := uncertified_note(tuning.curve.gaps):
        st.warning(literal(note))


def _draw(tuning: Tuning, setup: Setup, analysis: Analysis, *, finished: bool) -> None:
    if tuning.surface is None:
        return
    rule = analysis.choice.rule
    if tuning.retrained is not None:
        figures = protocol_figures(tuning, setup, rule)
        for number, (column, figure) in enumerate(zip(st.columns(len(figures)), figures, strict=True)):
            with column:
                chart(figure, f"protocol-{number}")
    chart(search_figure(tuning, setup, tuning.pick(rule) if finished else None), "search")
