"""The Compare page's sidebar."""

from typing import Any

import streamlit as st

from pages.parts.compare.state import CompareState, change, comparison_of, ticked_methods
from pages.parts.widgets.controls import bound, budget_input, radio, titled
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.comparison import entrants, tests_for
from spsvm_core.analysis.setup import Setup
from spsvm_core.validation.significance import TEST_TITLES

FIRST_BUDGET = 5


def _setting(workspace: Workspace, name: str) -> dict[str, Any]:
    value = getattr(comparison_of(workspace), name)
    return bound(f"compare-{name}", value, lambda changed: change(workspace, **{name: changed}))


def show_method_controls(workspace: Workspace, setup: Setup) -> None:
    comparison = comparison_of(workspace)
    budget = CompareState.of(workspace).own_budget or (
        setup.grid[len(setup.grid) // 2].item() if setup.axis.prices else min(FIRST_BUDGET, setup.n_units)
    )
    radio(
        "Judge each method",
        **titled({False: "At its lowest error", True: "At one budget"}),
        help="At one budget, every method that selects has the same limit, and nothing has to be picked.",
        **bound(
            "compare-at-budget",
            comparison.keep is not None,
            lambda fixed: change(workspace, keep=budget if fixed else None),
        ),
    )
    if comparison.keep is not None:
        budget_input(
            "Budget in money" if setup.axis.prices else f"Budget in {setup.noun}s",
            setup.axis,
            comparison.keep,
            "compare-keep",
            lambda keep: change(workspace, keep=keep),
            help="The most that a method may select.",
        )
    st.toggle(
        "Pick inside each fold (nested)",
        help="Each fold picks each method's size from its own training rows, so that the picking cannot "
        "flatter the error. It takes about three times as long.",
        **_setting(workspace, "nested"),
    )
    offered, names = entrants(setup.task), ticked_methods(workspace)
    with st.popover(
        f"Methods: {len(names)} of {len(offered)}",
        width="stretch",
        key="compare-list",
        help="Tick the methods that take part.",
    ):
        for name, (title, summary, _) in offered.items():

            def tick(wanted: bool, name: str = name) -> None:
                ticked = {*ticked_methods(workspace)} - {name} | ({name} if wanted else set())
                change(workspace, methods=tuple(other for other in offered if other in ticked))

            ticked = bound(f"compare-{name}", name in names, tick)
            st.checkbox(title, help=summary, **ticked)


def show_test_control(workspace: Workspace, setup: Setup) -> None:
    with st.expander("Advanced"):
        radio(
            "Is a gap real?",
            tests_for(setup.task),
            format_func=lambda test: TEST_TITLES[test][0].upper() + TEST_TITLES[test][1:],
            help="The t-tests compare the folds' errors. Folds share training rows, which the corrected test "
            "allows for; the uncorrected one is the paper's."
            + " McNemar's test goes row by row."
            * setup.task.has_wrong_rows,
            **_setting(workspace, "test"),
        )
