"""The Explore page's sidebar."""

from typing import Any

import streamlit as st

from pages.parts.widgets.controls import bound_setting, one_of, titled
from pages.parts.workspace.address import settings_of
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.settings import COST_RANGE, MAX_FOLDS, MAX_SEED
from spsvm_core.analysis.setup import Setup

_MULTICLASS = {"joint": "All at once", "per_class": "By class"}
_CLASS_WEIGHTS = {"none": "By row", "balanced": "Equal"}


def show_model_controls(workspace: Workspace, setup: Setup | None) -> None:
    """`setup` tells what the automatic settings came to; it is None where the data cannot be used."""
    given = settings_of(workspace.analysis)
    settled = given if setup is None else given | vars(setup.model)

    def setting(name: str, shown: dict[str, Any] = given) -> dict[str, Any]:
        return bound_setting(workspace, name, shown[name], typed=name in ("C", "C_prime", "folds", "seed"))

    def cost(name: str, label: str, lowest: float, help: str) -> None:
        automatic = "auto" if settled[name] is None else f"{settled[name]:.3g}"
        st.number_input(
            label,
            lowest,
            COST_RANGE[1],
            None,
            1.0,
            "%g",
            placeholder=automatic,
            help=f"{help} Leave it empty for the default.",
            **setting(name),
        )

    st.toggle(
        "Refine the list",
        help="On: ν-SP-SVM proposes a list, swaps improve it, and a logistic regression predicts. "
        "Off: the paper's method alone.",
        **setting("refine"),
    )
    if given["refine"]:
        one_of(
            "Effects",
            {"auto": "May curve", "straight": "Straight"},
            help="May curve: a feature's effect bends where that clearly improves the fit, as when both low "
            "and high values are a risk. Straight: one plain weight for each feature.",
            **setting("effects"),
        )
    one_of(
        "Weights",
        {1: "1-norm", 2: "2-norm"},
        help="The 1-norm leans on a few strong columns, and is the default when columns outnumber rows, "
        "and for two classes with 1,000 to 10,000 rows. "
        "The 2-norm spreads the weight over related ones.",
        **setting("norm", settled),
    )
    st.radio(
        "Features tied at the cut-off",
        **titled({True: "Fill the budget", False: "Paper's rule: drop them"}),
        help="Many weights come to rest exactly on the cut-off ε. The paper selects only those above it, "
        "which can be none. Filling takes tied ones too, until the budget is spent.",
        **setting("fill"),
    )
    left, right = st.columns(2)
    with left:
        cost(
            "C",
            "Fit C",
            COST_RANGE[0],
            "The cost of a training error. A larger C fits the rows more closely.",
        )
    with right:
        cost(
            "C_prime",
            "Press C′",
            0.0,
            "The pressure on the largest weights. A larger C′ lets ν reshape the model more.",
        )
    with st.expander("Advanced"):
        st.number_input(
            "Folds",
            2,
            MAX_FOLDS,
            help="How many parts cross-validation cuts the rows into.",
            **setting("folds"),
        )
        st.number_input("Seed", 0, MAX_SEED, help="Shuffles the rows into other folds.", **setting("seed"))
        st.radio(
            "With over two classes, select",
            **titled(_MULTICLASS),
            disabled=given["refine"] or (setup is not None and len(setup.classes) == 2),
            help="All at once: a feature enters for every class together. By class: each class has its own "
            "features, and the budget counts class–feature pairs. A refined list is always for all at once.",
            **setting("multiclass", settled),
        )
        if settled["class_weight"] != "auto":
            one_of(
                "Class weights",
                _CLASS_WEIGHTS,
                help="By row: every row counts the same. Equal: every class does, in the error too.",
                **setting("class_weight", settled),
            )
        st.toggle(
            "Retrain on the selection",
            help="On: a standard SVM is fitted to the selection. Off: the paper's pruned model predicts. "
            "A refined model has a fit of its own.",
            disabled=given["refine"],
            **setting("refit"),
        )
