"""The words that only a numeric label needs."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from spsvm_core.tasks.regression import COVERAGE, Margins, NumericEvaluation, in_units
from spsvm_core.wording import quoted

if TYPE_CHECKING:
    from spsvm_core.analysis.features import Feature, Features

MEANINGS = {
    "rmse": "Root mean squared error: the typical miss in the label's units, where large misses count most.",
    "mae": "Mean absolute error: the average miss, in the label's units.",
    "r2": "How much of the label's variance the model explains: 1 is all, and predicting the mean gives 0.",
}
CARDS = (
    "The label against each feature, and what that feature adds to the prediction with the others held "
    "fixed. Its r is its correlation with the label. These rows also chose the features, which flatters r."
)
HEAT_MAP = (
    "Each stripe is one row of the table, from the lowest label to the highest. Red is above the feature's "
    "mean and blue below it; a category is coloured by its effect."
)
WRONG = (
    "A model that had not seen these rows missed them by the most. Check their values: such rows often hold "
    "a slip, or a cause that no column records."
)
INTERVAL = f"{COVERAGE:.0%} prediction interval"


def label_name(label: str) -> str:
    """For the middle of a sentence."""
    return "the label" if label == "label" else quoted(label, 24)


def value_text(value: float) -> str:
    """A label or a prediction, which may need more digits than an error does."""
    return (f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}").replace("-", "−")


def label_summary(y: np.ndarray) -> str:
    low, high, mean = map(value_text, (y.min(), y.max(), y.mean()))
    return f"from {low} to {high}, mean {mean}, standard deviation {in_units(y.std())}"


def interval_sentence(margins: Margins, is_logged: bool) -> str:
    if is_logged:
        reach = f"{2**margins.low:.3g} to {2**margins.high:.3g} times the prediction"
    else:
        reach = f"{in_units(-margins.low)} below the prediction to {in_units(margins.high)} above it"
    return f"A {INTERVAL} runs from {reach}. It comes from the misses on rows that the model had not seen."


def explained_sentence(predictions: NumericEvaluation) -> str:
    """For a model that is not clearly better than the mean."""
    if (found := predictions.r_squared()) is None:
        return ""
    reading = "it explains none of the label's variance" if found.value <= 0 else "it explains little"
    return f"Its R² is {found.value:.2f}, so {reading}. ".replace("-", "−")


def own_link(feature: "Feature", actual: np.ndarray) -> list[str]:
    """The correlation; for a category, that of its levels' means."""
    values = pd.Series(feature.values)
    if feature.is_category:
        values = pd.Series(actual).groupby(values).transform("mean")
    elif feature.is_logged:
        values = pd.Series(np.log2(feature.values))
    known = values.notna().to_numpy()
    if values.nunique() < 2 or not np.ptp(actual[known]):
        return []
    return [f"r = {np.corrcoef(values[known], actual[known])[0, 1]:.2f}".replace("-", "−")]


def largest_misses(features: "Features", most: int) -> tuple[np.ndarray, dict[str, list[str]]]:
    """Their rows, and a table of them column by column."""
    assert features.actual is not None
    actual, predicted = features.actual, features.scores[:, 0]
    rows = np.argsort(-np.abs(predicted - actual), kind="stable")[:most]
    misses = (predicted - actual)[rows]
    return rows, {
        "Actual": list(map(value_text, actual[rows])),
        "Predicted": list(map(value_text, predicted[rows])),
        "Miss": ["+−"[int(miss < 0)] + in_units(abs(miss)) for miss in misses],
    }
