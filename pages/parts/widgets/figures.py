"""The figures of some predictions with their intervals, and how true the probabilities are."""

from collections.abc import Mapping, Sequence
from html import escape

import streamlit as st

from pages.parts.widgets.charts import chart
from pages.parts.widgets.text import literal
from spsvm_core.render.probabilities import probability_figures
from spsvm_core.summary.decision import DECISION_CURVE, calibration_sentence
from spsvm_core.summary.estimates import figure_title, interval_text, value_text
from spsvm_core.summary.numeric import MEANINGS
from spsvm_core.tasks.calibration import Reliability
from spsvm_core.tasks.evaluation import Estimate


def show_figures(
    figures: Mapping[str, Estimate], classes: Sequence[str], prevalence: float | None = None
) -> None:
    negative, positive = (classes[0], classes[-1]) if classes else ("", "")
    mix = "at this mix of classes" if prevalence is None else f"at a prevalence of {100 * prevalence:g}%"
    meanings = {
        **MEANINGS,
        "cost": "What the mistakes cost, on average over all the unseen rows.",
        "error": "The share of unseen rows that the model gets wrong.",
        "balanced_error": "The error within each class, averaged over the classes.",
        "auc": "How often a row of the class outscores a row from outside it. Guessing gives 0.5.",
        "sensitivity": f"The share of “{positive}” rows that are found.",
        "specificity": f"The share of “{negative}” rows that raise no false alarm.",
        "precision": f"The share of the rows called “{positive}” that are so, {mix}.",
        "npv": f"Negative predictive value: the share of the rows called “{negative}” that are so, {mix}.",
    }
    at = dict.fromkeys(("precision", "npv"), f" at {100 * prevalence:g}%") if prevalence else {}
    cards = "".join(
        f'<div title="{escape(meanings[name])} Below it is its 95% interval." data-testid="figure-{name}">'
        f"<small>{escape(figure_title(name, classes))}{at.get(name, '')}</small>"
        f"<b>{value_text(estimate, name)}</b>"
        f"<small>{interval_text(estimate, name)}</small></div>"
        for name, estimate in figures.items()
    )
    st.html(f'<div class="figures">{cards}</div>')


def show_reliability(reliability: Reliability, classes: Sequence[str], costs: Sequence[float] = ()) -> None:
    st.markdown(literal(calibration_sentence(reliability)))
    figures = probability_figures(reliability, classes, costs)
    for place, figure, key in zip(st.columns(2), figures, ("calibration", "decision-curve"), strict=False):
        with place:
            chart(figure, key)
    if len(figures) > 1:
        st.caption(DECISION_CURVE)
