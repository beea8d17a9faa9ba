"""Two settings side by side. Each is an exploration, so one that Explore has shown is there at once."""

from functools import partial

import streamlit as st

from pages.parts.compare.state import change, comparison_of
from pages.parts.shell import explained_errors
from pages.parts.widgets.controls import bound, budget_input, selectbox, titled
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.comparison import Pin, common_analysis, is_adoptable, model_named, titles
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.leaderboard import Pinned
from spsvm_core.analysis.setup import suited_to
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.nu_sp import REFINED
from spsvm_core.selection.registry import METHODS
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.comparison import count_text, differing_settings, pin_verdict
from spsvm_core.summary.estimates import interval_text

LETTERS = "AB"
MOST_NAMES = 40


def _store(workspace: Workspace, side: int, pin: Pin | None) -> None:
    pins = list(comparison_of(workspace).pins)
    pins[side] = pin
    change(workspace, pins=tuple(pins))


def show_pins(workspace: Workspace) -> None:
    comparison, summary = comparison_of(workspace), st.container()
    finished: list[Pinned] = []
    for side, (column, pin) in enumerate(zip(st.columns(2, border=True), comparison.pins, strict=True)):
        with column, explained_errors():
            _show_buttons(workspace, side, pin)
            if pin is None:
                jobs.abandon(f"pin-{side}")
                continue
            pin = Pin.of(suited_to(pin.applied_to(workspace.analysis), workspace.table))
            _show_editor(workspace, side, pin)
            plan = workspace.planner(pin.applied_to(workspace.analysis)).exploration()
            jobs.follow(f"pin-{side}", plan, partial(_show_figures, pin))
            if exploration := jobs.peek(f"pin-{side}", plan):
                finished.append(Pinned(pin, exploration))
    if len(finished) < 2:
        summary.info(
            "Pin the current model on both sides and change one, here or on Explore or Groups. "
            "They run on the same folds."
        )
        return
    first, second = finished
    headline, detail = pin_verdict(first, second, comparison)
    summary.info(f"**{literal(headline)}** {literal(detail)}")
    settings = "; ".join(differing_settings(first, second))
    st.caption(literal(f"A against B: {settings}." if settings else "The two settings are the same."))
    a, b = set(first.selected), set(second.selected)
    for column, title, names in zip(
        st.columns(3), ("Only A", "Both", "Only B"), (a - b, a & b, b - a), strict=True
    ):
        shown = ", ".join(sorted(names)[:MOST_NAMES]) + " …" * (len(names) > MOST_NAMES)
        column.markdown(f"**{title} ({len(names):,})**  \n{literal(shown)}")


def _show_buttons(workspace: Workspace, side: int, pin: Pin | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Setting {LETTERS[side]}**", width="stretch")
        st.button(
            "Pin the current model",
            f"pin-{side}-take",
            "The method, its settings and budget, the groups and the preprocessing, as they are now.",
            lambda: _store(workspace, side, Pin.of(workspace.analysis)),
            type="primary" if pin is None else "secondary",
        )
        if pin is not None:
            st.button("Unpin", f"pin-{side}-clear", "Empties this side.", _store, (workspace, side, None))


def _show_editor(workspace: Workspace, side: int, pin: Pin) -> None:
    def edit(**settings: object) -> None:
        _store(workspace, side, Pin.of(analysis.replace(**settings)))

    def switch(name: str) -> None:
        model = model_named(name, common_analysis(analysis).model, pin.model.norm if is_ours else None)
        edit(model=model, **{budget: pin.choice.budget if METHODS[model.method].axis.limit(1) else None})

    analysis, name = pin.applied_to(workspace.analysis), pin.model.method
    budget = "spend" if pin.groups.is_priced else "keep"
    if is_ours := name == ModelSettings().method:
        name = REFINED if pin.model.refine else f"{name}-{workspace.setup(analysis).model.norm}"
    left, right = st.columns([3, 2])
    with left:
        selectbox(
            "Method",
            **titled(
                {
                    name: title
                    for name, title in titles(workspace.dataset().task).items()
                    if is_adoptable(name)
                }
            ),
            help="Another method starts from its own defaults.",
            **bound(f"pin-{side}-method", name, switch),
        )
    with right:
        budget_input(
            "Budget",
            (axis := workspace.setup(analysis).axis),
            pin.choice.budget,
            f"pin-{side}-keep",
            lambda value: edit(**{budget: value}),
            placeholder="auto",
            disabled=budget not in axis.settings,
            help="The most that it may select. Leave it empty to let cross-validation pick.",
        )


def _show_figures(pin: Pin, exploration: Exploration, finished: bool) -> None:
    if not finished:
        return
    pinned, setup = Pinned(pin, exploration), exploration.setup
    measure = setup.measure(pin.choice)
    estimate = exploration.estimate(pinned.index, measure)
    left, right = st.columns([3, 2])
    left.metric(f"Cross-validated {measure.name}", measure.text(estimate.value))
    left.caption(f"95% interval {interval_text(estimate, measure)}")
    right.metric(f"Selected {setup.noun}s", count_text(len(pinned.selected)))
    flattered = " It was picked on these same folds, which flatters the error." * pinned.is_picked
    st.caption(literal(f"{budget_words(setup).label(setup.grid[pinned.index])}.{flattered}"))
