"""What stands around a lesson's live view: its question, its prompt and its controls."""

from functools import partial
from html import escape
from pathlib import Path

import streamlit as st

from pages.parts.controls import bound, one_of
from pages.parts.learn.carrying import show_explore_buttons
from pages.parts.learn.seat import Seat
from pages.parts.workspace import Workspace
from spsvm_core.analysis.analysis import MAX_SEED
from spsvm_core.studies.lessons import LESSONS, margin
from spsvm_core.studies.lessons.lesson import Lesson

_STYLE = f"<style>{(Path(__file__).parent / 'learn.css').read_text(encoding='utf-8')}</style>"


def show_sidebar(workspace: Workspace, seat: Seat) -> None:
    st.radio(
        "Lesson",
        LESSONS,
        format_func=lambda number: f"{number}\\. {LESSONS[number].title}",
        help="Each takes about five minutes, and stands on its own.",
        **bound("learn-lesson", seat.number, partial(setattr, seat, "number")),
    )
    st.number_input(
        "Seed",
        0,
        MAX_SEED,
        help="Draws other simulated data. The page's link holds the seed and the controls, so whoever "
        "opens it sees the same numbers.",
        **bound("learn-seed", seat.seed, seat.reseed),
    )
    show_explore_buttons(workspace, seat)


def _show_formula(lesson: Lesson) -> None:
    with st.popover("Formula", help="The mathematics, term by term."), st.container(key="learn-formula"):
        for formula in lesson.formulas:
            st.latex(formula)
        st.markdown("\n".join(f"- ${term}$ &ensp;{meaning}" for term, meaning in lesson.terms.items()))
        st.markdown(lesson.method)


def _show_turn(seat: Seat, label: str, number: int) -> None:
    st.button(
        label,
        key=f"learn-{label.lower()}",
        disabled=number not in LESSONS,
        help=f"Lesson {number}: {LESSONS[number].title}"
        if number in LESSONS
        else "There is no lesson beyond.",
        on_click=partial(setattr, seat, "number", number),
    )


def show_heading(seat: Seat) -> None:
    st.html(_STYLE)
    with st.container(key="learn-heading", horizontal=True, vertical_alignment="center"):
        kind = "learn-question presenting" if seat.presenting else "learn-question"
        st.html(f'<h1 class="{kind}"><span>{seat.number}</span>{escape(seat.lesson.question)}</h1>')
        _show_formula(seat.lesson)
        _show_turn(seat, "Previous", seat.number - 1)
        _show_turn(seat, "Next", seat.number + 1)
        st.toggle(
            "Present",
            help="Larger text, and nothing but the lesson.",
            **bound("learn-present", seat.presenting, partial(setattr, seat, "presenting")),
        )


def show_prompt(seat: Seat) -> None:
    lesson, setting = seat.lesson, seat.setting
    with st.container(key="learn-prompt", horizontal=True, vertical_alignment="center"):
        st.html(f'<p class="learn-predict"><b>Predict, then try.</b> {escape(seat.mode.predict)}</p>')
        if seat.lesson is margin.LESSON:
            st.button(
                "Reset",
                help="Put the points back.",
                disabled=setting.points is None,
                on_click=seat.reseed,
                args=(seat.seed,),
            )
        if lesson.switch:
            with st.container(width="content"):
                one_of(
                    lesson.switch,
                    {key: mode.label for key, mode in lesson.modes.items()},
                    help=lesson.switch_help,
                    **bound(
                        f"learn-mode-{seat.number}",
                        setting.mode,
                        partial(seat.modes.__setitem__, seat.number),
                    ),
                )
