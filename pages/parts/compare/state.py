"""What the Compare page is set to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import streamlit as st

from pages.parts.workspace import jobs, links
from pages.parts.workspace.links import among, within
from pages.parts.workspace.state import PageState, Workspace
from spsvm_core.analysis.comparison import (
    Comparison,
    ComparisonFits,
    Place,
    common_analysis,
    entrants,
    plan_comparison,
    titles,
)
from spsvm_core.analysis.leaderboard import Leaderboard
from spsvm_core.errors import InputError
from spsvm_core.runtime.plan import Plan
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.nu_sp import REFINED
from spsvm_core.validation.nested_cv import OuterFold
from spsvm_core.validation.significance import TEST_TITLES

SLOT = "comparison"
USUAL_METHODS = (REFINED, "l1-logistic", "lasso", "lasso-cox", "f-test", "random-forest")


@dataclass
class CompareState(PageState):
    link_parsers: ClassVar = {
        "view": among(("Errors", "Selections", "Significance", "Two settings")),
        "budget": lambda text: (
            within(int, 1, 1e18)(text) if text.isdecimal() else within(float, 0, 1e18)(text)
        ),
        "methods": lambda text: tuple(map(among(titles()), filter(None, text.split(",")))),
        "nested": among((True, False)),
        "test": among(TEST_TITLES),
    }
    project_key = "comparison"

    comparison: Comparison = field(default_factory=Comparison)
    view: str = "Errors"
    adopted: str | None = None  # the method just made current, until that is announced
    own_budget: float | None = None  # the current model's, when this page last saw it

    @classmethod
    def initial(cls, workspace: Workspace) -> Self:
        if (stored := workspace.project_pages.get("comparison")) is None:
            return cls()
        return cls(stored, own_budget=own_budget(workspace))

    def stored(self) -> Comparison | None:
        return None if self.comparison == Comparison() else self.comparison

    def link_values(self) -> dict[str, Any]:
        own = self.comparison
        methods = None if own.methods is None else ",".join(own.methods)
        return {
            "view": self.view,
            "budget": own.keep,
            "methods": methods,
            "nested": own.nested,
            "test": own.test,
        }

    def follow_link(self, values: Mapping[str, Any]) -> None:
        own = dict(values)
        self.view = own.pop("view")
        self.comparison = replace(self.comparison, keep=own.pop("budget"), **own)


def own_budget(workspace: Workspace) -> float | None:
    """The current model's. Where a rule picks it, only if Explore's curve is ready."""
    try:
        planner, choice = workspace.planner(), workspace.analysis.choice
        position = planner.setup.position_of(choice)
    except InputError:  # the other methods may still run
        return None
    if planner.setup.model.panel:
        members = map(planner.setup.group_names.index, planner.setup.model.panel)
        return (
            planner.setup.price_of(members)
            if planner.analysis.groups.is_priced
            else int(planner.setup.grid[0])
        )
    if position is None:
        if exploration := jobs.peek("own budget", planner.exploration()):
            position = float(exploration.setup.grid[exploration.index_of(choice)])
        jobs.abandon("own budget")
    return None if position is None or planner.setup.by_class else planner.setup.axis.limit(position)


def follow_link_or_budget(workspace: Workspace) -> None:
    """The page opens on the current model's budget, unless a link or the user has said otherwise since."""
    if link := links.incoming():
        links.follow(workspace, CompareState)
        if "methods" in link:
            start(workspace)
        CompareState.of(workspace).own_budget = own_budget(workspace)
        return
    state = CompareState.of(workspace)
    if st.session_state["arrived"] and (budget := own_budget(workspace)) not in (None, state.own_budget):
        state.own_budget = budget
        change(workspace, keep=budget)
    links.follow(workspace, CompareState)


def comparison_of(workspace: Workspace) -> Comparison:
    return CompareState.of(workspace).comparison


def change(workspace: Workspace, **settings: Any) -> None:
    CompareState.of(workspace).comparison = replace(comparison_of(workspace), **settings)


def ticked_methods(workspace: Workspace) -> tuple[str, ...]:
    """Until the user ticks others: their own method, the refined ν-SP-SVM and the usual rivals."""
    comparison, offered = comparison_of(workspace), entrants(workspace.dataset().task)
    if comparison.methods is not None:
        return comparison.methods
    return tuple(name for name in offered if name in (*USUAL_METHODS, workspace.analysis.model.method))


def _finished_fits(workspace: Workspace) -> list[dict[Place, OuterFold]]:
    """Empty until it is started on these rows, folds and groups, and then one dict of its fits."""
    shared = workspace.analysis.replace(model=ModelSettings()).of_path()  # each fit names its own model
    return workspace.memo("comparison fits", list, shared)


def is_started(workspace: Workspace) -> bool:
    return bool(_finished_fits(workspace))


def start(workspace: Workspace) -> None:
    if not is_started(workspace):
        _finished_fits(workspace).append({})
    change(workspace, methods=ticked_methods(workspace), in_report=True)


def comparison_plan(workspace: Workspace) -> Plan[ComparisonFits]:
    """It repeats no fit that `leaderboard_of` has seen, as after adding a method or cancelling."""
    setup, known = workspace.setup(common_analysis(workspace.analysis)), _finished_fits(workspace)
    comparison = comparison_of(workspace).suited_to(setup.task)
    return plan_comparison(workspace.dataset(), setup, comparison, workspace.analysis.seed, *known)


def leaderboard_of(workspace: Workspace, fits: ComparisonFits) -> Leaderboard:
    for known in _finished_fits(workspace):
        known.update(fits.finished)
    return Leaderboard(fits, workspace.analysis, comparison_of(workspace).suited_to(fits.setup.task))
