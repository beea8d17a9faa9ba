"""The live view in its two forms, what its buttons do, and the pictures of the features under it."""

import time
from collections.abc import Hashable
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from pages.parts.explore import panel
from pages.parts.explore.state import VIEWS, ExploreState
from pages.parts.widgets.live import live_view
from pages.parts.widgets.sections import show_sections
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.assessment import Assessment, assess
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.tuning import Tuning
from spsvm_core.examples import EXAMPLES
from spsvm_core.render.answer_view import answer_view
from spsvm_core.render.method_view import method_view
from spsvm_core.summary.blocks import Section
from spsvm_core.summary.charts.live import Action, Panel
from spsvm_core.summary.equation import equation_section
from spsvm_core.summary.features import features_of
from spsvm_core.summary.pairs import pairs_section
from spsvm_core.summary.sections import features_section

HEAD_START_SECONDS = 0.5  # in which a browser draws the view, before it is sent what is out of sight
# Built once for each result, however many tabs and reruns show it.
_CONTENTS: WeakKeyDictionary[Exploration, dict[Hashable, dict[str, Any]]] = WeakKeyDictionary()


def _actions(view: str, is_example: bool) -> list[Action]:
    return [
        Action("view-answer", "Answer", "What was found.", view == "answer"),
        Action(
            "view-method",
            "Method",
            "How it was found: the weights and the settings.",
            view == "method",
        ),
        Action(
            "own-table", "Use your own table" if is_example else "Change the table", "Go to the Data page."
        ),
    ]


def _content(workspace: Workspace, assessment: Assessment, view: str) -> dict[str, Any]:
    exploration = assessment.exploration
    contents = _CONTENTS.setdefault(exploration, {})
    key = view, assessment.view_key, workspace.example
    if key not in contents:
        truth = None if workspace.example is None else EXAMPLES[workspace.example].true_features
        if view == "answer" or exploration.setup.model.panel:
            shown = answer_view(assessment, workspace.dataset().ids, truth)
        else:
            shown = method_view(assessment, truth)
        grid, axis = exploration.setup.grid.tolist(), exploration.setup.axis
        slider = replace(shown.slider, values=() if axis.limit(grid[0]) is None else grid)
        actions = [] if exploration.setup.model.panel else _actions(view, workspace.example is not None)
        swap = Action(panel.KEY, "Swap", "See what could stand in for it, or remove it.")
        cells = [replace(cell, row_action=swap) if isinstance(cell, Panel) else cell for cell in shown.cells]
        contents[key] = replace(shown, slider=slider, actions=actions, cells=cells).to_plain()
    return contents[key]


def show_view(workspace: Workspace, exploration: Exploration, search: Tuning | None) -> None:
    state, setup, choice = ExploreState.of(workspace), exploration.setup, workspace.analysis.choice
    assessment = assess(workspace.analysis, exploration, search, hides_test_rows=True)
    action = live_view(
        _content(workspace, assessment, state.view),
        key="explore-view",
        index=assessment.index,
        on_move=lambda index: workspace.update(choice=exploration.choice_at(index, choice)),
    )
    key, value = str(action.get("key")), action.get("value")
    if key == "own-table":
        st.switch_page("pages/data.py")
    elif key == panel.KEY:
        panel.PanelState.of(workspace).update(is_open=True, leaving=str(value))
    elif (view := key.removeprefix("view-")) in VIEWS:
        state.view = view
        st.rerun()  # the sidebar changes too
    elif key == "typed" and isinstance(value, int | float) and setup.grid[0] <= value <= setup.grid[-1]:
        workspace.update(**setup.axis.settings_at(setup.axis.limit(value) or value))
        st.rerun()  # a value between two steps needs a new path


def show_features(workspace: Workspace, exploration: Exploration, search: Tuning | None) -> None:
    result = Result(workspace.table, workspace.analysis, workspace.dataset(), exploration, search)

    def sections() -> list[Section | None]:
        features = features_of(result)
        return [pairs_section(features), equation_section(result), features_section(result, features)]

    if st.session_state["arrived"]:
        st.session_state["arrived"] = False  # or each move of the slider, which reruns only this, would wait
        time.sleep(HEAD_START_SECONDS)
    show_sections(workspace.memo("features", sections, (workspace.analysis, search is None)))
