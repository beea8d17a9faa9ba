"""The selected features in the table's own units, with what each one, and each pair, adds to the score."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from spsvm_core.analysis.exploration import Point
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.setup import Setup
from spsvm_core.frames import dense
from spsvm_core.preprocessing.categorical import MISSING
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.summary.task import TaskSummary, summary_of
from spsvm_core.tables import Dataset
from spsvm_core.tasks.task import Strata
from spsvm_core.validation.importance import part_of

MOST_FEATURES = 50
MOST_ROWS = 20_000
MOST_LEVELS = 8
LEAST_MEMBERS = 3  # of each selected group, however many groups there are
_PAIR_STEPS = 30


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    holder: str | None  # the group that brought it in, unless that is just itself
    values: np.ndarray  # (rows,): numbers, with NaN for a blank, or the names of levels
    effects: np.ndarray  # (rows, scores): what it adds to each row's, outside any pair
    is_logged: bool = False
    is_curved: bool = False

    @property
    def is_category(self) -> bool:
        return self.values.dtype == object

    @property
    def on_its_scale(self) -> np.ndarray:
        """A number's values as the model takes them."""
        return np.log2(self.values) if self.is_logged else self.values

    def examples(self, most: int) -> np.ndarray:
        """A row for each of the commonest levels, or for up to `most` values in rising order."""
        if self.is_category:
            codes = pd.factorize(self.values)[0]
            firsts = np.unique(codes, return_index=True)[1]
            return firsts[np.argsort(-np.bincount(codes), kind="stable")[: min(most, MOST_LEVELS)]]
        known = np.flatnonzero(~np.isnan(self.values))
        firsts = np.unique(self.values[known], return_index=True)[1]
        return known[firsts[np.linspace(0, len(firsts) - 1, min(most, len(firsts))).astype(int)]]


@dataclass(frozen=True, eq=False)
class Interaction:
    """What the two features of a pair add to one score together, over a grid of their values."""

    first: Feature  # the one with more values
    second: Feature
    first_values: np.ndarray  # (m,)
    second_values: np.ndarray  # (n,)
    effects: np.ndarray  # (m, n)
    score: int  # the one that the pair moves most


@dataclass(frozen=True, eq=False)
class Features:
    """Of one step, on the rows that have out-of-fold scores or a sample of them."""

    shown: list[Feature]  # the most needed first
    pairs: list[Interaction]
    total: int  # how many the model uses
    n_rows: int  # before any sampling
    y: np.ndarray
    strata: Strata
    ids: np.ndarray
    scores: np.ndarray  # out of fold
    words: TaskSummary


def features_of(result: Result) -> Features:
    """With their effects on the scale of the printed equation. A kernel model has none to show."""
    dataset, exploration, index = result.dataset, result.exploration, result.index
    setup, point = exploration.setup, exploration.points[index]
    places = setup.task.sample(setup.y[setup.tested], MOST_ROWS)
    rows, model, sources = setup.tested[places], result.model, setup.preprocessor.sources_
    holders = {} if model.feature_map is not None else _holders(setup, point)
    shown: dict[str, Feature] = {}
    pairs = []
    if holders:
        columns = np.flatnonzero(pd.Index(sources).isin(holders))
        preprocessor = setup.preprocessor.restricted(columns).set_output(transform="default")
        raw = raw_columns(dataset, rows, list(preprocessor.inputs_))
        encoded = dense(preprocessor.transform(raw))
        for name, holder in holders.items():
            own = np.flatnonzero(sources[columns] == name)
            effects = _added(replace(part_of(model, columns[own]), pairs=()), columns, encoded)
            feature = Feature(name, holder, encoded[:, own[0]], effects)
            shown[name] = _decoded(feature, setup, model, columns[own[0]], raw, sparse.issparse(dataset.X))
        for pair in model.pairs:
            names = [sources[factor.columns[0]] for factor in (pair.first, pair.second)]
            if pair.values.any() and all(name in shown for name in names):
                both = replace(part_of(model, columns[np.isin(sources[columns], names)]), pairs=(pair,))
                pairs.append(_interaction([shown[name] for name in names], both, sources, columns, encoded))
    return Features(
        shown=list(shown.values()),
        pairs=pairs,
        total=len(set(sources[model.columns])) if holders else 0,
        n_rows=len(setup.tested),
        y=setup.y[rows],
        strata=setup.task.strata(setup.y[rows]),
        ids=dataset.ids[rows],
        scores=exploration.out_of_fold(index)[places],
        words=summary_of(setup.task),
    )


def _added(part: FittedModel, columns: np.ndarray, encoded: np.ndarray) -> np.ndarray:
    """The scores of part of a model, from rows that hold only some `columns` of the design."""
    return part.alone().scores(encoded[:, np.searchsorted(columns, part.columns)])


def _decoded(
    feature: Feature, setup: Setup, model: FittedModel, column: int, raw: pd.DataFrame, is_sparse: bool
) -> Feature:
    """With the table's own values in the place of its first encoded `column`."""
    name = feature.name
    if setup.column_names[column] != name:
        levels = raw[name].astype(object).where(raw[name].notna(), MISSING)
        return replace(feature, values=levels.map(str).to_numpy(object))
    # Decoded, and not read from the table, so that a product of two columns has values too.
    scale, offset = setup.preprocessor.scale_[column], setup.preprocessor.offset_[column]
    values = np.round(feature.values * scale + offset, 9 - int(np.floor(np.log10(scale))))
    log = setup.fit_settings.preprocessing.log
    is_logged = name in raw and (log == "all" or name in log)
    if is_logged:
        values = np.exp2(values) - is_sparse
    if name in raw:
        values[raw[name].isna().to_numpy()] = np.nan
    known = ~np.isnan(values)
    if np.isin(values[known], (0, 1)).all():
        answers = np.array([*(("no", "yes") if name in setup.yes_no else "01"), MISSING], object)
        return replace(feature, values=answers[np.where(known, values, 2).astype(int)])
    # Sparse columns take the logarithm of 1 + the value, which no axis straightens.
    is_curved = any(curve.column == column for curve in model.curves) or (is_logged and is_sparse)
    return replace(feature, values=values, is_logged=is_logged and not is_sparse, is_curved=is_curved)


def _interaction(
    features: list[Feature], both: FittedModel, sources: np.ndarray, columns: np.ndarray, encoded: np.ndarray
) -> Interaction:
    first, second = sorted(features, key=lambda f: (f.is_category, -len(f.examples(_PAIR_STEPS))))
    across, up = first.examples(_PAIR_STEPS), second.examples(_PAIR_STEPS)
    grid = np.where(sources[columns] == first.name, encoded[across, None], encoded[None, up])
    effects = _added(both, columns, grid.reshape(-1, len(columns))).reshape(len(across), len(up), -1)
    score = int(np.ptp(both.pairs[0].values, axis=(1, 2)).argmax())
    return Interaction(first, second, first.values[across], second.values[up], effects[..., score], score)


def _holders(setup: Setup, point: Point) -> dict[str, str | None]:
    """The features to show, in order, each with its group. A large group shows those that count most."""
    sources, sizes = setup.preprocessor.sources_, point.step.predictor.sizes(len(setup.column_names))
    ranked = point.step.selected[:MOST_FEATURES] if point.importance is None else point.importance.groups
    groups = [(setup.group_names[g], setup.layout.groups[setup.group_names[g]]) for g in ranked]
    if setup.layout.always_keep:
        groups.append(("always kept", setup.layout.always_keep))
    holders: dict[str, str | None] = {}
    for group, members in groups:
        by_size = pd.Series(sizes[members]).groupby(sources[members]).sum().sort_values(ascending=False)
        for name in by_size.index[: max(LEAST_MEMBERS, MOST_FEATURES // len(groups))]:
            holders.setdefault(name, None if name == group else group)
    return dict(list(holders.items())[:MOST_FEATURES])


def raw_columns(dataset: Dataset, rows: Any, names: list[str]) -> pd.DataFrame:
    """Some rows of some features, before any preprocessing."""
    if isinstance(dataset.X, pd.DataFrame):
        return dataset.X[names].iloc[rows].reset_index(drop=True)
    positions = pd.Index(dataset.columns).get_indexer(names)
    return pd.DataFrame(dataset.X[:, positions][rows].toarray(), columns=names)
