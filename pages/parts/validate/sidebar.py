"""How the rows are split and how errors are counted."""

import streamlit as st

from pages.parts.validate.goal import show_goal
from pages.parts.widgets.controls import bound_setting, number_input, one_of
from pages.parts.widgets.horizon import horizon_input
from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.settings import MAX_FOLDS, MAX_REPEATS, MAX_SEED
from spsvm_core.analysis.setup import Setup
from spsvm_core.summary.task import summary_of
from spsvm_core.tasks.survival import usual_horizon
from spsvm_core.wording import counted, quoted


def show(workspace: Workspace, setup: Setup | None) -> None:
    """`setup` is None where the data cannot be used, which other folds may mend."""
    analysis, dataset = workspace.analysis, workspace.dataset()
    has_classes = "goal" in dataset.task.own_settings
    if has_classes:
        show_goal(workspace)
    if setup is not None and not has_classes and len(setup.task.measures) > 1:
        kinds = summary_of(setup.task).figure_kinds()
        one_of(
            "Judge by",
            {key: measure.name for key, measure in setup.task.measures.items()},
            help=" ".join(kinds[key].meaning for key in setup.task.measures if key in kinds),
            **bound_setting(workspace, "measure", setup.measure(analysis.choice).key),
        )
    elif setup is not None and has_classes and not analysis.goal:
        one_of(
            "Judge by",
            {"error": "Error", "balanced": "Balanced", "auc": "AUC"},
            help="Error counts every row the same. Balanced error averages over the classes, so that a model "
            "cannot score well by ignoring a small one. AUC goes by the order of the scores, whatever the "
            "threshold, and is shown as 1 − AUC so that lower is better.",
            **bound_setting(workspace, "measure", setup.measure(analysis.choice).key),
        )
    if setup is not None and has_classes:
        one_of(
            "Class weights",
            {"none": "None", "balanced": "Balanced"},
            help="In fitting the model. None: every row counts the same. Balanced: every class does.",
            **bound_setting(workspace, "class_weight", setup.model.class_weight),
        )
    if "horizon" in dataset.task.own_settings:
        y = dataset.y[~dataset.is_test]
        horizon = bound_setting(workspace, "horizon", analysis.choice.horizon or usual_horizon(y))
        horizon_input(dataset.label, float(y["time"].max()), **horizon)
    with st.expander("Folds", expanded=setup is None):
        for name, lowest, highest, help in (
            (
                "folds",
                2,
                MAX_FOLDS,
                "How many parts the rows are cut into, each with a like mix of labels.",
            ),
            (
                "repeats",
                1,
                MAX_REPEATS,
                "Averages over several shuffles, which steadies a small study's figures.",
            ),
            ("seed", 0, MAX_SEED, "Shuffles the rows into other folds. Do not hunt for a lucky one."),
        ):
            binding = bound_setting(workspace, name, getattr(analysis, name))
            number_input(name.capitalize(), lowest, highest, help=help, **binding)
    if setup is None:
        return
    if workspace.dataset().study.by_batch:
        st.caption("Each fold tests on one batch, whatever the number of folds. Change that on Data.")
    if order := workspace.dataset().roles.order:
        st.caption(literal(f"Each fold tests on rows with a later {quoted(order)}. Change that on Data."))
    if (subjects := workspace.dataset().subjects) is not None:
        st.caption(literal(f"{counted(len(set(subjects)), 'subject')}: each one's rows stay in one fold."))
    elif not order:
        st.caption("Several rows from one patient? Name the subject column on the Data page.")
