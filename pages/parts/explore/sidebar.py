"""The Explore page's sidebar. The method's own settings show only beside its view."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.parts.explore.state import ExploreState
from pages.parts.widgets.controls import bound_setting, number_input, one_of, radio, titled
from pages.parts.workspace.address import settings_of
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.settings import COST_RANGE, MAX_FOLDS, MAX_SEED
from spsvm_core.analysis.setup import Setup
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.selection.registry import method_named

Binder = Callable[..., dict[str, Any]]


def show_settings(workspace: Workspace, setup: Setup | None) -> None:
    """`setup` tells what the automatic settings came to; it is None where the data cannot be used."""
    given = settings_of(workspace.analysis)
    settled = given if setup is None else given | vars(setup.model)
    is_method = ExploreState.of(workspace).view == "method" or setup is None

    def setting(name: str, shown: dict[str, Any] = given) -> dict[str, Any]:
        return bound_setting(workspace, name, shown[name])

    method = method_named(workspace.analysis.model.method)
    is_method = is_method and method is NU_SP_SVM
    if is_method:
        _show_refining(setting)
        _show_method(setting, settled)
    with st.expander("More settings" if is_method else "Settings", expanded=setup is None):
        if not is_method and method.is_finished:
            _show_refining(setting)
        if method.refines(workspace.analysis.model):
            one_of(
                "Effects",
                {"auto": "Curves and pairs", "curved": "Curves", "straight": "Straight"},
                help="Where that clearly improves the fit, a feature's effect may bend (a curve) or depend "
                "on a second feature (a pair). Straight: one plain weight for each feature.",
                **setting("effects"),
            )
        if settled["class_weight"] != "auto" and (setup is None or "class_weight" in setup.task.own_settings):
            one_of(
                "Class weights",
                {"none": "None", "balanced": "Balanced"},
                help="None: every row counts the same. Balanced: every class does, in the error too.",
                **setting("class_weight", settled),
            )
        number_input(
            "Folds",
            2,
            MAX_FOLDS,
            help="How many parts cross-validation cuts the rows into.",
            **setting("folds"),
        )
        number_input("Seed", 0, MAX_SEED, help="Shuffles the rows into other folds.", **setting("seed"))
        if is_method and not given["refine"]:
            _show_unrefined(setting, setup)


def _show_refining(setting: Binder) -> None:
    st.toggle(
        "Refine the list",
        help="On: the method proposes a list, swaps improve it, and a ridge-penalised regression predicts. "
        "Off: the method alone.",
        **setting("refine"),
    )


def _show_method(setting: Binder, settled: dict[str, Any]) -> None:
    def cost(name: str, label: str, lowest: float, help: str) -> None:
        automatic = "auto" if settled[name] is None else f"{settled[name]:.3g}"
        number_input(
            label,
            lowest,
            COST_RANGE[1],
            step=1.0,
            format="%g",
            optional=True,
            placeholder=automatic,
            help=f"{help} Leave it empty for the default.",
            **setting(name),
        )

    one_of(
        "Penalty on the weights",
        {1: "1-norm", 2: "2-norm"},
        help="The 1-norm leans on a few strong columns, and is the default when columns outnumber rows, "
        "and with 1,000 to 10,000 rows when the label is a number or has two values. "
        "The 2-norm spreads the weight over related ones.",
        **setting("norm", settled),
    )
    radio(
        "Features tied at the cut-off",
        **titled({True: "Fill the budget", False: "Paper's rule: drop them"}),
        help="Many weights come to rest exactly on the cut-off ε. The paper selects only those above it, "
        "which can be none. Filling takes tied ones too, until the budget is spent.",
        **setting("fill"),
    )
    cost(
        "C",
        "Error penalty C",
        COST_RANGE[0],
        "The cost of a training error. A larger C fits the rows more closely.",
    )
    cost(
        "C_prime",
        "Sparsity penalty C′",
        0.0,
        "The cost of weight above the cut-off ε. With a larger C′, the budget reshapes the weights more.",
    )


def _show_unrefined(setting: Binder, setup: Setup | None) -> None:
    if setup is None or len(setup.classes) > 2:
        radio(
            "Select features for",
            **titled({"joint": "All classes at once", "per_class": "Each class"}),
            help="All at once: a feature enters for every class together. Each class: it has its own "
            "features, and the budget counts class–feature pairs.",
            **setting("multiclass"),
        )
    st.toggle(
        "Retrain on the selection",
        help="On: a standard support vector model is fitted to the selection. "
        "Off: the paper's pruned model predicts.",
        **setting("refit"),
    )
