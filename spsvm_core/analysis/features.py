"""The selected features in the table's own units, with what each adds to the score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.preprocessing.categorical import MISSING
from spsvm_core.tables import Dataset
from spsvm_core.validation.importance import part_of

MOST_FEATURES = 50
MOST_ROWS = 20_000
LEAST_MEMBERS = 3  # of each selected group, however many groups there are


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    holder: str | None  # the group that brought it in, unless that is just itself
    values: np.ndarray  # numbers, with NaN for a blank, or the names of levels
    effects: np.ndarray  # (rows, scores): what it adds to each row's
    is_logged: bool = False
    is_curved: bool = False

    @property
    def is_category(self) -> bool:
        return self.values.dtype == object


@dataclass(frozen=True, eq=False)
class Features:
    """Of one step, on the training rows or a sample of them."""

    shown: list[Feature]  # the most needed first
    total: int  # how many the model uses
    classes: tuple[str, ...]
    n_rows: int  # of training, before any sampling
    y: np.ndarray
    ids: np.ndarray
    scores: np.ndarray  # out of fold
    # A numeric label and its name. `y` and `classes` are then its bands.
    actual: np.ndarray | None = None
    label: str = ""


def features_at(dataset: Dataset, exploration: Exploration, index: int) -> Features:
    """Needs a whole exploration. A kernel model has no features to show."""
    setup, point = exploration.setup, exploration.points[index]
    places = setup.task.sample(setup.y[setup.tested], MOST_ROWS)
    rows, model, sources = setup.tested[places], point.step.predictor, setup.preprocessor.sources_
    holders = _holders(exploration, index)
    columns = np.flatnonzero(pd.Index(sources).isin(holders))
    shown = []
    if holders:
        preprocessor = setup.preprocessor.restricted(columns).set_output(transform="default")
        raw = raw_columns(dataset, rows, list(preprocessor.inputs_))
        encoded = preprocessor.transform(raw)
        encoded = encoded.toarray() if hasattr(encoded, "toarray") else encoded
    for name, holder in holders.items():
        own = np.flatnonzero(sources[columns] == name)
        part = part_of(model, columns[own])
        effects = part.alone().scores(encoded[:, np.searchsorted(columns, part.columns)])
        if setup.column_names[columns[own[0]]] != name:
            levels = raw[name].astype(object).where(raw[name].notna(), MISSING)
            shown.append(Feature(name, holder, levels.map(str).to_numpy(object), effects))
            continue
        # Decoded, and not read from the table, so that a product of two columns has values too.
        scale, offset = preprocessor.scale_[own[0]], preprocessor.offset_[own[0]]
        values = np.round(encoded[:, own[0]] * scale + offset, 9 - int(np.floor(np.log10(scale))))
        log, is_dense = setup.fit_settings.preprocessing.log, isinstance(dataset.X, pd.DataFrame)
        if is_logged := name in raw and (log == "all" or name in log):
            values = np.exp2(values) - (not is_dense)
        # Sparse columns take the logarithm of 1 + the value, which no axis straightens.
        is_curved = bool(part.curves) or (is_logged and not is_dense)
        if name in raw:
            values[raw[name].isna().to_numpy()] = np.nan
        known = ~np.isnan(values)
        if np.isin(values[known], (0, 1)).all():
            levels = np.array([*(("no", "yes") if name in dataset.yes_no else "01"), MISSING], object)
            shown.append(Feature(name, holder, levels[np.where(known, values, 2).astype(int)], effects))
            continue
        shown.append(Feature(name, holder, values, effects, is_logged and is_dense, is_curved))
    total = len(set(sources[model.columns])) if holders else 0
    scores = exploration.out_of_fold(index)[places]
    actual = None if setup.classes else setup.y[rows]
    y, classes = setup.task.strata(setup.y[rows])
    return Features(
        shown, total, classes, len(setup.tested), y, dataset.ids[rows], scores, actual, dataset.title
    )


def _holders(exploration: Exploration, index: int) -> dict[str, str | None]:
    """The features to show, in order, each with its group. A large group shows those that count most."""
    setup, point = exploration.setup, exploration.points[index]
    if point.importance is None:
        return {}
    sources, sizes = setup.preprocessor.sources_, point.step.predictor.sizes(len(setup.column_names))
    groups = [(name := setup.group_names[g], setup.layout.groups[name]) for g in point.importance.groups]
    groups += [("always kept", setup.layout.always_keep)] * bool(setup.layout.always_keep)
    holders: dict[str, str | None] = {}
    for group, members in groups:
        by_size = pd.Series(sizes[members]).groupby(sources[members]).sum().sort_values(ascending=False)
        for name in by_size.index[: max(LEAST_MEMBERS, MOST_FEATURES // len(groups))]:
            holders.setdefault(name, None if name == group else group)
    return dict(list(holders.items())[:MOST_FEATURES])


def raw_columns(dataset: Dataset, rows: Any, names: list[str]) -> pd.DataFrame:
    if isinstance(dataset.X, pd.DataFrame):
        return dataset.X[names].iloc[rows].reset_index(drop=True)
    positions = pd.Index(dataset.columns).get_indexer(names)
    return pd.DataFrame(dataset.X[:, positions][rows].toarray(), columns=names)
