"""What stands around a lesson's live view: its question, its prompt and its controls."""

from functools import partial
from html import escape
from pathlib import Path

import streamlit as st

from pages.parts.learn.open_in_explore import show_explore_buttons
from pages.parts.learn.state import LearnState
from pages.parts.widgets.controls import bound, bound_field, number_input, one_of, radio
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.settings import MAX_SEED
from spsvm_core.studies.lessons import LESSONS, margin
from spsvm_core.studies.lessons.lesson import Lesson


def _show_menu(workspace: Workspace, state: LearnState) -> None:
    radio(
        "Lesson",
        LESSONS,
        format_func=lambda number: f"{number}\\. {LESSONS[number].title}",
        help="Each takes about five minutes, and stands on its own.",
        **bound_field("learn-lesson", state, "number"),
    )
    number_input(
        "Seed",
        0,
        MAX_SEED,
        help="Draws other simulated data. The page's link holds the seed and the controls, so whoever "
        "opens it sees the same numbers.",
        **bound("learn-seed", state.seed, state.reseed),
    )
    show_explore_buttons(workspace, state)


def _show_formula(lesson: Lesson) -> None:
    with st.popover("Formula", help="The mathematics, term by term."), st.container(key="learn-formula"):
        for formula in lesson.formulas:
            st.latex(formula)
        st.markdown("\n".join(f"- ${term}$ &ensp;{meaning}" for term, meaning in lesson.terms.items()))
        st.markdown(lesson.method)


def _show_turn(state: LearnState, label: str, number: int) -> None:
    st.button(
        label,
        key=f"learn-{label.lower()}",
        disabled=number not in LESSONS,
        help=f"Lesson {number}: {LESSONS[number].title}"
        if number in LESSONS
        else "There is no lesson beyond.",
        on_click=partial(setattr, state, "number", number),
    )


def show_heading(workspace: Workspace, state: LearnState) -> None:
    st.html(Path(__file__).parent / "learn.css")
    with st.container(key="learn-heading", horizontal=True, vertical_alignment="center"):
        kind = "learn-question presenting" if state.presenting else "learn-question"
        st.html(f'<h1 class="{kind}"><span>{state.number}</span>{escape(state.lesson.question)}</h1>')
        # Presenting hides the sidebar.
        with st.popover("More", key="learn-more") if state.presenting else st.sidebar:
            _show_menu(workspace, state)
        _show_formula(state.lesson)
        _show_turn(state, "Previous", state.number - 1)
        _show_turn(state, "Next", state.number + 1)
        st.toggle(
            "Present",
            help="Larger text, with the sidebar folded into More.",
            **bound_field("learn-present", state, "presenting"),
        )


def show_prompt(state: LearnState) -> None:
    lesson, setting = state.lesson, state.setting
    with st.container(key="learn-prompt", horizontal=True, vertical_alignment="center"):
        st.html(f'<p class="learn-predict"><b>Predict, then try.</b> {escape(state.mode.predict)}</p>')
        if state.lesson is margin.LESSON:
            st.button(
                "Reset",
                help="Put the points back.",
                disabled=setting.points is None,
                on_click=state.reseed,
                args=(state.seed,),
            )
        if lesson.switch:
            with st.container(width="content"):
                one_of(
                    lesson.switch,
                    {key: mode.label for key, mode in lesson.modes.items()},
                    help=lesson.switch_help,
                    **bound(
                        f"learn-mode-{state.number}",
                        setting.mode,
                        partial(state.modes.__setitem__, state.number),
                    ),
                )
