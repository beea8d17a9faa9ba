"""A label that holds numbers: whether it is predicted as one, its logarithm, and how it is spread."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts.data.state import DataState
from pages.parts.widgets.controls import bound, number_input, one_of
from spsvm_core.errors import InputError
from spsvm_core.tables import Table
from spsvm_core.tables.classes import is_too_varied, ordered_answers
from spsvm_core.tables.numeric_label import is_amount
from spsvm_core.tables.roles import ABOUT_THE_LABEL, Roles
from spsvm_core.wording import value_text

BARS = 24
WAYS = {"number": "A number", "values": "Each value", "cut": "Low or high"}


def has_scale(table: Table, label: str) -> bool:
    """Whether it holds more than two numbers or ordered answers."""
    if table.kinds[label] in ("number", "quantity"):
        return bool(table.column(label).nunique() > 2)
    return bool(ordered_answers(table, label))


def show_task(state: DataState, label: str) -> None:
    try:
        values, roles = pd.Series(state.table.as_number(label, [])), state.roles
    except InputError:  # which the page shows already
        return
    is_number, is_varied = not state.has_classes, is_too_varied(values)
    way = "number" if is_number else "values" if roles.threshold is None else "cut"
    # Where most rows have the lowest value, the median would leave nothing below it.
    middle = float(max(values.median(), values[values > values.min()].min()))
    changes: dict[str, dict[str, Any]] = {
        "number": {"task": "auto" if is_varied else "regression"},
        "values": {"task": "classification" if is_amount(state.table, Roles(label)) else "auto"},
        "cut": {"threshold": middle},
    }

    def choose(**settings: object) -> None:
        state.change_roles(label=label, **ABOUT_THE_LABEL | settings)

    one_of(
        "Predict",
        {key: title for key, title in WAYS.items() if key != "values" or not is_varied or key == way},
        help="A number: regression, with errors in the label's units. Low or high: which side of a threshold "
        "a row is on, starting at the median." + " Each value: which one it is." * (not is_varied),
        **bound("data-task", way, lambda chosen: choose(**changes[chosen])),
    )
    if way == "cut":
        number_input(
            "Threshold",
            format="%g",
            help=f"The values run from {values.min():g} to {values.max():g}.",
            **bound("data-threshold", roles.threshold, lambda threshold: choose(threshold=threshold)),
        )
    if roles.log_label or (is_number and values.min() > 0):
        st.toggle(
            "Fit its logarithm",
            help="For a skewed label such as a price, whose errors grow with its size. The errors are then "
            "in doublings, and new rows are still predicted in the label's own units.",
            **bound("data-log-label", roles.log_label, lambda on: state.change_roles(log_label=on)),
        )


def histogram(values: Any) -> str:
    counts, edges = np.histogram(values, BARS)
    bars = "".join(f'<i style="height:{count / counts.max():.0%}"></i>' for count in counts)
    low, high = map(value_text, edges[[0, -1]])
    return (
        f'<div class="data-spread" role="img" aria-label="How the label is spread">{bars}</div>'
        f'<div class="data-spread-ends"><span>{low}</span><span>mean {value_text(values.mean())}</span>'
        f"<span>{high}</span></div>"
    )
