"""How the features become numbers for the model."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from pages.parts.data.columns import FINDING_HELP, find_columns
from pages.parts.data.state import DataState
from pages.parts.widgets.controls import bound, bound_setting, number_input, selectbox, titled
from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Workspace
from spsvm_core.errors import InputError
from spsvm_core.tables.normalising import WAYS
from spsvm_core.wording import counted, listed

# Each setting's label, choices and help.
SETTINGS: dict[str, tuple[str, Mapping[Any, str], str]] = {
    "impute": (
        "Fill missing numbers with",
        {"median": "the median", "mean": "the mean", "zero": "zero"},
        "Of the column's training rows. Sparse data always takes zero.",
    ),
    "scaling": (
        "Scaling",
        {"standard": "standard", "robust": "robust", "none": "none"},
        "Standard uses the mean and standard deviation. Robust uses the median and quartiles, for data with "
        "outliers. With none, a column's units decide how readily it is selected.",
    ),
    "encoding": (
        "Categories",
        {"onehot": "one column a level", "binary": "binary code"},
        "One-hot columns are scaled together, so that a variable with many levels has no advantage. "
        "The binary code is the one that Gómez-Verdejo et al. used.",
    ),
    "missing_level": (
        "A missing category is",
        {True: "a level of its own", False: "the commonest level"},
        "That an answer is missing can itself say something about the label.",
    ),
    "degree": (
        "Squares and products",
        {1: "no", 2: "add them"},
        "Offers a² and a × b for all numeric columns, so that the boundary can curve. "
        "For a few dozen columns.",
    ),
}
_LOGS = {"none": "none", "all": "of all numeric columns", "some": "of chosen columns"}


def show_preprocessing(workspace: Workspace) -> None:
    settings = workspace.analysis.preprocessing
    cells = [cell for _ in range(2) for cell in st.columns(3)]

    for cell, (name, (label, choices, help)) in zip(cells, SETTINGS.items(), strict=False):
        with cell:
            selectbox(
                label,
                **titled(choices),
                help=help,
                **bound_setting(workspace, name, getattr(settings, name)),
            )
    with cells[-1]:
        number_input(
            "Pool levels rarer than",
            0,
            help="Levels with fewer training rows than this become one.",
            **bound_setting(workspace, "rare_below", settings.rare_below),
        )
    _show_normalisation(workspace)
    _show_logarithm(workspace)
    try:
        encoded = len(workspace.setup(workspace.analysis).preprocessor.sources_)
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
    else:
        st.caption(
            f"The model sees {counted(encoded, 'numeric column')}. "
            "Whatever is learnt from the data is learnt again inside each fold, from its training rows alone."
        )


def _show_normalisation(workspace: Workspace) -> None:
    roles, table = workspace.analysis.roles, workspace.table

    def change(**settings: Any) -> None:
        workspace.analysis.replace(**settings).dataset(table)  # a refusal leaves the setting as it was
        workspace.update(**settings)

    def choose(query: str) -> None:
        numeric = [name for name in table.columns if table.kinds[name] == "number"]
        names, notes = find_columns(query, numeric) if query.strip() else ([], [])
        if query.strip() and not names:
            raise InputError(" ".join(notes) or "No numeric column matches that. Try a part of a name.")
        change(normalised=tuple(names))
        DataState.of(workspace).normalise_query = query

    left, right = st.columns([1, 2.06])
    with left:
        selectbox(
            "Normalise each sample to",
            **titled({"none": "nothing", **WAYS}),
            help="For counts or intensities whose totals depend on sequencing depth or loading. It comes "
            "before the logarithm. To predict, a new table then needs every normalised column.",
            **bound("data-normalise", roles.normalise, lambda how: change(normalise=how)),
        )
    if roles.normalise != "none":
        query = (DataState.of(workspace).normalise_query or ", ".join(roles.normalised)) * bool(
            roles.normalised
        )
        right.text_input(
            "Over the columns",
            placeholder="All the table's measurements",
            help=FINDING_HELP,
            **bound("data-normalise-over", query, choose),
        )


def _show_logarithm(workspace: Workspace) -> None:
    log, state = workspace.analysis.preprocessing.log, DataState.of(workspace)
    mode = "all" if log == "all" else "some" if log or state.choosing_log else "none"

    def set_mode(new: str) -> None:
        state.choosing_log = new == "some"
        workspace.update(log="all" if new == "all" else ())

    def choose(query: str) -> None:
        numeric = [name for name in workspace.table.columns if workspace.table.kinds[name] == "number"]
        names, notes = find_columns(query, numeric) if query.strip() else ([], [])
        workspace.update(log=tuple(names))
        state.log_query = query, tuple(names), notes

    left, right = st.columns([1, 2.06])
    with left:
        selectbox(
            "Logarithm",
            **titled(_LOGS),
            help="Base 2, for skewed amounts such as counts and concentrations. Zero counts as half the "
            "column's lowest positive training value; sparse data takes log₂(1 + x).",
            **bound("data-log", mode, set_mode),
        )
    if mode == "some":
        query, names, notes = state.log_query
        if names != log:
            query, notes = ", ".join(log), []
        right.text_input("Of the columns", help=FINDING_HELP, **bound("data-log-of", query, choose))
        right.caption(literal(" ".join([f"Chosen: {listed(log) or 'none yet'}.", *notes])))
