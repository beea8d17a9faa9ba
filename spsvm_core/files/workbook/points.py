"""A model rounded to whole points for ranges and levels, to be added up by hand."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from spsvm_core.analysis.raw_model import OTHER_LEVELS
from spsvm_core.files.model_record import Column
from spsvm_core.files.saved_model import SavedModel
from spsvm_core.selection.fitted_model import Factor, Pair

MOST_POINTS = 20  # of the strongest feature
MOST_FEATURES = 30
MOST_RANGES = 12
MOST_PAIR_RANGES = 6
MOST_PAIR_LINES = 30
_FEW_VALUES = 7  # each of so few gets a line of its own


class Lines(NamedTuple):
    """A column's ranges or levels."""

    texts: list[str]
    rows: np.ndarray  # the line of each training row
    encoded: Any  # (lines, encoded columns): a typical row for each line


@dataclass(frozen=True, eq=False)
class Item:
    """One feature's part of the card, or a pair's table."""

    name: str
    lines: list[str]
    across: list[str]  # of a pair: the second feature's lines
    scores: np.ndarray  # (lines, scores), or a pair's (lines × across, scores)
    rows: np.ndarray  # each training row's place in `scores`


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
    raw, levels = model.raw, {column.name: column.levels or [] for column in model.record.columns}
    if raw.encoding.products.names:
        return (
            "The model multiplies columns, which points cannot. For a card, switch off squares and products."
        )
    if not 0 < model.n_features_in_ <= MOST_FEATURES:
        return f"A card holds 1 to {MOST_FEATURES} columns, not {model.n_features_in_:,}. Change the budget."
    paired = [raw.feature_of(factor) for pair in raw.model.pairs for factor in (pair.first, pair.second)]
    if paired and (len(raw.model.coef) > 1 or max(len(levels[name]) for name in paired) > MOST_PAIR_LINES):
        return (
            "The model has pairs of columns whose tables would be too large for a card. For one, set the "
            "effects to curved (--effects curved)."
        )
    return None


def points_card(model: SavedModel, training: pd.DataFrame) -> Card:
    """`training` holds the raw columns of the training rows, which place the ranges."""
    raw, columns, items = model.raw, {column.name: column for column in model.record.columns}, []
    encoded = raw.encode(training)
    parts = {name: raw.part(name, encoded) for name in columns}
    spans = {name: float(np.ptp(part, axis=0).max()) for name, part in parts.items()}
    for name, column in columns.items():
        # A weak feature needs no more ranges than it has points to give.
        most = 2 + int(MOST_POINTS * spans[name] / (max(spans.values()) or 1.0))
        lines = _lines(model, column, training[name], parts[name], min(most, MOST_RANGES))
        items.append(Item(name, lines.texts, [], raw.part(name, lines.encoded), lines.rows))
    items.sort(key=lambda item: -np.ptp(item.scores, axis=0).max())

    def side(factor: Factor, effects: np.ndarray) -> Lines:
        name = raw.feature_of(factor)
        return _lines(model, columns[name], training[name], factor.terms(encoded) @ effects, MOST_PAIR_RANGES)

    for pair in raw.model.pairs:
        down, across = side(pair.first, pair.values[0]), side(pair.second, pair.values[0].T)
        items.append(_pair_item(raw.pair_name(pair), pair, down, across))

    unit = max(float(np.ptp(item.scores, axis=0).max()) for item in items) / MOST_POINTS or 1.0
    points = [np.rint((item.scores - item.scores.min(axis=0)) / unit).astype(int) for item in items]
    card = Card(items, points, np.zeros(1), unit)
    # Rounding must not shift the scores as a whole.
    exact = replace(raw.model, limits=(-np.inf, np.inf)).scores(encoded)
    base = (exact - card.scores(card.totals())).mean(axis=0)
    return replace(card, base=base.min() + unit * np.rint((base - base.min()) / unit))


def _pair_item(name: str, pair: Pair, down: Lines, across: Lines) -> Item:
    table = pair.first.terms(down.encoded) @ pair.values[0] @ pair.second.terms(across.encoded).T
    return Item(
        name, down.texts, across.texts, table.reshape(-1, 1), down.rows * len(across.texts) + across.rows
    )


def _lines(model: SavedModel, column: Column, values: pd.Series, effects: np.ndarray, most: int) -> Lines:
    """`effects` (N, any) is what the training rows' values do, which a number's ranges follow."""
    if (levels := column.levels) is not None:
        places = pd.Index(levels).get_indexer(values.astype(object))
        rows = np.where(places < 0, len(levels), places)
        return Lines([*levels, *OTHER_LEVELS], rows, model.raw.level_rows(column.name, levels))
    numbers = values.to_numpy(float)
    known = ~np.isnan(numbers)
    cuts = _cuts(numbers[known], effects[known], most)
    rows = np.where(known, np.searchsorted(cuts, numbers, side="right"), len(cuts) + 1)
    # The median, so that one far value does not set a whole range's points.
    typical = pd.Series(numbers).groupby(rows).median().reindex(range(len(cuts) + 2)).to_numpy()
    texts = ["0 (no)", "1 (yes)"] if set(numbers[known].tolist()) == {0, 1} else _range_texts(cuts)
    return Lines([*texts, "(blank)"], rows, model.raw.rows(column.name, typical))


def _range_texts(cuts: np.ndarray) -> list[str]:
    if not len(cuts):
        return ["any value"]
    ends = [f"{cut:,.12g}" for cut in cuts]
    between = [f"{low} to under {high}" for low, high in pairwise(ends)]
    return [f"under {ends[0]}", *between, f"{ends[-1]} or more"]


def _cuts(values: np.ndarray, effects: np.ndarray, most: int) -> np.ndarray:
    """Round numbers that part the values where their effect changes most, with rows between every two."""
    distinct, ranks = np.unique(values, return_inverse=True)
    if len(distinct) <= _FEW_VALUES:
        return distinct[1:]
    tree = DecisionTreeRegressor(max_leaf_nodes=most, min_samples_leaf=0.01, random_state=0)
    nodes = tree.fit(ranks[:, None], effects / (np.ptp(effects) or 1.0)).tree_
    cuts = np.sort(distinct[np.ceil(nodes.threshold[nodes.feature == 0]).astype(int)])
    gaps = np.diff(cuts, prepend=distinct[0])
    gaps = np.minimum(gaps, np.append(gaps[1:], np.inf))
    # Downwards, so that the first value of a range stays in it.
    steps = 10.0 ** np.floor(np.log10(gaps / 4))
    cuts = np.array([float(f"{cut:.12g}") for cut in np.floor(cuts / steps + 1e-9) * steps])
    places, first = np.unique(np.searchsorted(distinct, cuts), return_index=True)
    return cuts[first[(places > 0) & (places < len(distinct))]]
