"""The one error to report, the figures that go with it, and whether chance could explain it."""

import streamlit as st

from pages.parts.validate import held_out, tune
from pages.parts.widgets.controls import bound, bound_setting, number_input
from pages.parts.widgets.sections import show_blocks, show_sections
from pages.parts.widgets.text import literal
from pages.parts.workspace import jobs
from pages.parts.workspace.looks import Looks
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.checks.nested import Nested
from spsvm_core.analysis.checks.permutations import PermutationTest
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.settings import MAX_PERMUTATIONS
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import is_planned, needs_nesting, needs_search
from spsvm_core.errors import InputError
from spsvm_core.summary.answer import answer_of
from spsvm_core.summary.checks import permutation_section
from spsvm_core.summary.periods import periods_section
from spsvm_core.summary.sections import answer_section, performance_sections

DEFAULT_PERMUTATIONS = 99
THRESHOLD_REACH = 3.0


def show(workspace: Workspace, setup: Setup) -> None:
    if tune.is_under_way(workspace):
        st.info("A search has yet to finish, on the Tune tab. These figures are from before it.")
    if (exploration := jobs.wait(jobs.EXPLORATION, workspace.planner().exploration())) is None:
        return
    card, action = st.container(), st.container()
    with action:
        nested = _nested(workspace)
        search = jobs.wait("search", workspace.planner().search())
    if search is None and needs_search(setup, workspace.analysis):
        return
    result = Result(workspace.table, workspace.analysis, workspace.dataset(), exploration, search, nested)
    result = held_out.as_revealed(workspace, result)
    assessment = result.assessment
    with card:
        show_blocks(answer_section(result, len(Looks.of(workspace).models)).blocks)
        st.markdown(literal(answer_of(assessment)))
        if any(point.is_open for point in result.dataset.checklist):
            st.page_link(
                "pages/data.py", label="Settle the study design on Data", icon=":material/checklist:"
            )
        held_out.show_offer(workspace, result)
        _show_model(workspace, assessment, exploration)
    figures, *others = performance_sections(assessment)
    show_blocks(figures.blocks)
    show_sections([*filter(None, [periods_section(result)]), *others])
    if len(setup.classes) == 2:
        _show_decision_controls(workspace, setup)
    with st.expander(
        "Could it be chance? Permutation test", expanded=bool(workspace.analysis.checks.permutations)
    ):
        _show_permutation_test(workspace, setup)
    st.page_link(
        "pages/export.py", label="Get the report, with a methods paragraph", icon=":material/description:"
    )


def _nested(workspace: Workspace) -> Nested | None:
    def draw(partial: Nested) -> None:
        if partial.finished:
            st.caption(f"{len(partial.finished)} of {len(partial.folds)} folds are done.")

    try:
        return jobs.wait("nested", workspace.planner().check("nested"), draw)
    except InputError as error:  # too few rows to nest: the rest of the page still holds
        st.error(literal(error), icon=":material/error:")
        return None


def _show_model(workspace: Workspace, assessment: Assessment, exploration: Exploration) -> None:
    """Which model the figure is about, and the next step."""
    analysis, setup = workspace.analysis, exploration.setup

    def declare(planned: bool) -> None:
        workspace.update(chosen_by="plan" if planned else "eye")

    with st.container(horizontal=True, vertical_alignment="center"):
        if needs_nesting(setup, analysis) and not analysis.checks.nested:
            st.button(
                "Check it by nested cross-validation",
                help="It makes the whole choice again on inner folds, which takes a few times as long as the "
                "curve. The figure above already allows for the choice.",
                on_click=lambda: workspace.update(nested=True),
            )
        if setup.position_of(analysis.choice) is not None and analysis.choice.chosen_by != "rule":
            st.checkbox(
                "I fixed this before seeing any error",
                help="Tick it only if the budget comes from outside the data, such as the size of an assay. "
                "One that you slid to while watching the curve was chosen from the data.",
                **bound("validate-planned", is_planned(analysis), declare),
            )
        if setup.model.panel or setup.shape.always_kept:
            st.checkbox(
                f"The {'panel was' if setup.model.panel else 'always-kept columns were'} prespecified",
                help="Tick it only if they were fixed before you saw this table, as a published panel or a "
                "study's covariates are. Those taken from an earlier selection on these rows were not.",
                **bound(
                    "validate-prespecified",
                    assessment.hindsight is None,
                    lambda is_fixed: workspace.update(prespecified=is_fixed),
                ),
            )


def _show_decision_controls(workspace: Workspace, setup: Setup) -> None:
    choice, has_goal = workspace.analysis.choice, bool(setup.task.goal)
    title = "Another prevalence" if has_goal else "Another threshold or prevalence"
    with st.expander(title, expanded=bool(choice.prevalence or choice.score_threshold)):
        if not has_goal:
            _show_threshold(workspace, setup.classes[1])
        _show_prevalence(workspace, setup.classes[1])


def _show_prevalence(workspace: Workspace, positive: str) -> None:
    prevalence = workspace.analysis.choice.prevalence
    number_input(
        f"Restate PPV and NPV for a population with this % of “{literal(positive)}”",
        0.0,
        100.0,
        optional=True,
        step=1.0,
        format="%g",
        placeholder="as in this table",
        width=420,
        help="A study often holds far more cases than the people who will be tested, which flatters the PPV.",
        **bound(
            "validate-prevalence",
            prevalence and round(100 * prevalence, 10),
            lambda p: workspace.update(prevalence=p and p / 100),
        ),
    )


def _show_threshold(workspace: Workspace, positive: str) -> None:
    threshold = float(workspace.analysis.choice.score_threshold)
    reach = max(THRESHOLD_REACH, abs(threshold))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.slider(
            f"Threshold: call a row “{literal(positive)}” when its score is above",
            -reach,
            reach,
            step=0.05,
            help="Lower it to miss fewer, at the price of more false alarms. It moves the figures here and "
            "the saved model, but neither the selection nor the curve.",
            **bound_setting(workspace, "score_threshold", threshold),
        )
        st.button(
            "Back to 0",
            disabled=not threshold,
            help="The model's own threshold.",
            on_click=lambda: workspace.update(score_threshold=0.0),
        )


def _show_permutation_test(workspace: Workspace, setup: Setup) -> None:
    def draw(test: PermutationTest) -> None:
        if test.observed is not None and len(test.shuffled):
            show_blocks(permutation_section(test, setup.measure(workspace.analysis.choice)).blocks)

    count = workspace.analysis.checks.permutations
    st.caption(
        "Shuffles the labels and repeats the whole search, to see how low an error chance alone can reach."
        + (" A small p may come from the always-kept columns alone." if setup.layout.always_keep else "")
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if count:
            number_input(
                "Shuffles",
                1,
                MAX_PERMUTATIONS,
                step=100,
                width=180,
                help="With 99 the smallest p is 0.01, and with 999 it is 0.001.",
                **bound_setting(workspace, "permutations", count),
            )
        st.button(
            "Leave the test out" if count else f"Shuffle {DEFAULT_PERMUTATIONS} times",
            help="Each shuffle takes as long as the curve, or as the search after tuning.",
            on_click=lambda: workspace.update(permutations=0 if count else DEFAULT_PERMUTATIONS),
        )
    if test := jobs.wait("permutation_test", workspace.planner().check("permutation_test"), draw):
        draw(test)
