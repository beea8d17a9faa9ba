"""A model rounded to whole points for ranges and levels, to be added up by hand."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from spsvm_core.files.model import SavedModel
from spsvm_core.files.model_record import Column
from spsvm_core.files.workbook.formulas import feature_scores, level_scores

MOST_POINTS = 20  # of the strongest feature
MOST_FEATURES = 30
_CUTS = np.array([0.05, 0.2, 0.4, 0.6, 0.8, 0.95])
_FEW_VALUES = 7


@dataclass(frozen=True, eq=False)
class Item:
    """One feature's lines on the card."""

    name: str
    lines: list[str]
    scores: np.ndarray  # (lines, scores)
    rows: np.ndarray  # the line of each training row


@dataclass(frozen=True, eq=False)
class Card:
    items: list[Item]
    points: list[np.ndarray]  # like each item's scores
    base: np.ndarray  # the scores at no points
    unit: float  # the score that a point is worth

    def totals(self) -> np.ndarray:
        """Of the training rows."""
        return np.sum(
            [points[item.rows] for item, points in zip(self.items, self.points, strict=True)], axis=0
        )

    def scores(self, totals: np.ndarray) -> np.ndarray:
        return self.base + self.unit * totals


def no_card_reason(model: SavedModel) -> str | None:
    if model.record.preprocessing["products"]["names"]:
        return (
            "The model multiplies columns, which points cannot. For a card, switch off squares and products."
        )
    if not 0 < model.n_features_in_ <= MOST_FEATURES:
        return f"A card holds 1 to {MOST_FEATURES} columns, not {model.n_features_in_:,}. Change the budget."
    return None


def points_card(model: SavedModel, training: pd.DataFrame) -> Card:
    """`training` holds the raw columns of the training rows, which place the ranges."""
    scores = feature_scores(model, training)
    items = [
        _number_item(model, column.name, training[column.name].to_numpy(float), scores[column.name])
        if column.type == "number"
        else _category_item(model, column, training[column.name])
        for column in model.record.columns
    ]
    items.sort(key=lambda item: -np.ptp(item.scores, axis=0).max())
    unit = float(np.ptp(items[0].scores, axis=0).max()) / MOST_POINTS or 1.0
    points = [np.rint((item.scores - item.scores.min(axis=0)) / unit).astype(int) for item in items]
    card = Card(items, points, np.zeros(1), unit)
    # Rounding must not shift the scores as a whole.
    base = (model.scores(training) - card.scores(card.totals())).mean(axis=0)
    return Card(items, points, base.min() + unit * np.rint((base - base.min()) / unit), unit)


def _category_item(model: SavedModel, column: Column, values: pd.Series) -> Item:
    levels, order = column.levels or [], np.roll(np.arange(len(column.levels or []) + 2), -2)
    places = pd.Index(levels).get_indexer(values.astype(object))
    return Item(
        column.name,
        [*levels, "(blank)", "(any other)"],
        level_scores(model, column)[order],
        np.where(places < 0, len(levels), places),
    )


def _number_item(model: SavedModel, name: str, values: np.ndarray, scores: np.ndarray) -> Item:
    known = values[~np.isnan(values)]
    cuts = _cuts(known)
    rows = np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values, side="right"))
    blank = feature_scores(model, pd.DataFrame({name: [np.nan]}))[name][0]
    # The median, so that one far value does not set a whole range's points.
    bands = [
        np.median(scores[rows == band], axis=0) if len(known) else blank for band in range(len(cuts) + 1)
    ]
    texts = [f"{cut:,.12g}" for cut in cuts]
    lines = ["any value"]
    if texts:
        lines = [
            f"under {texts[0]}",
            *(f"{low} to under {high}" for low, high in pairwise(texts)),
            f"{texts[-1]} or more",
        ]
    if set(known.tolist()) == {0, 1}:
        lines = ["0 (no)", "1 (yes)"]
    return Item(name, [*lines, "(blank)"], np.array([*bands, blank]), rows)


def _cuts(values: np.ndarray) -> np.ndarray:
    """Round numbers near some quantiles, with rows between every two."""
    distinct = np.unique(values)
    if len(distinct) <= _FEW_VALUES:
        return distinct[1:]
    cuts = np.unique(np.quantile(values, _CUTS, method="lower"))
    if len(cuts) < 4:  # most rows share one value
        cuts = np.union1d(
            cuts, np.quantile(values[values != np.median(values)], [0, 1 / 3, 2 / 3], method="lower")
        )
    gaps = np.minimum(np.diff(cuts, prepend=-np.inf), np.diff(cuts, append=np.inf))
    cuts = np.unique(
        [round(cut, int(np.ceil(-np.log10(gap / 2)))) for cut, gap in zip(cuts.tolist(), gaps, strict=True)]
    )
    places, first = np.unique(np.searchsorted(distinct, cuts), return_index=True)
    return cuts[first[(places > 0) & (places < len(distinct))]]
