"""From a dataset's rows to folds, designs and scored paths, learning from the training rows alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.groups import GroupSet, resolve, used_columns
from spsvm_core.groups.layout import Layout
from spsvm_core.groups.panel import nameable, require_selectable
from spsvm_core.preprocessing.preprocessor import Preprocessor
from spsvm_core.preprocessing.settings import Preprocessing
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Step
from spsvm_core.selection.registry import method_of
from spsvm_core.tables import Dataset
from spsvm_core.tasks.goal import Goal
from spsvm_core.validation.folds import Split, make_splits
from spsvm_core.validation.scoring import Detail, Scored, score_path
from spsvm_core.wording import listed

Fit = Callable[[DesignMatrix], Iterable[Step]]
THRESHOLD_FOLDS = 3
# With this many rows of every class for each column, a model scores its own rows as it does new ones.
_ROWS_A_COLUMN = 10


@dataclass(frozen=True)
class FitSettings:
    """All that is repeated inside each fold."""

    preprocessing: Preprocessing
    groups: GroupSet
    model: ModelSettings
    goal: Goal = Goal()  # noqa: RUF009


@dataclass(frozen=True, eq=False)
class Encoded:
    preprocessor: Preprocessor
    layout: Layout
    design: DesignMatrix
    columns: list[str]  # the table columns that take part
    raw: Any  # those columns, for every row of the dataset

    def transform(self, rows: np.ndarray) -> Any:
        return self.preprocessor.transform(_rows_of(self.raw, rows)) if len(rows) else self.design.X[:0]


def _rows_of(X: Any, rows: np.ndarray) -> Any:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def encode(dataset: Dataset, rows: np.ndarray, fit_settings: FitSettings) -> Encoded:
    """Fit the preprocessing on `rows`, and lay the groups over its output."""
    columns = used_columns(fit_settings.groups, dataset.columns)
    if not columns:
        raise InputError("Every column is excluded. Free at least one on the Groups page.")
    raw = dataset.X
    if len(columns) < len(dataset.columns):
        positions = pd.Index(dataset.columns).get_indexer(columns)
        raw = raw.iloc[:, positions] if isinstance(raw, pd.DataFrame) else raw[:, positions]
    training = _rows_of(raw, rows)
    preprocessor = Preprocessor.for_analysis(
        training,
        fit_settings.preprocessing,
        columns,
        refining=method_of(fit_settings.model).refines(fit_settings.model),
        lows=dataset.lows,
        below_limit=dataset.below_limit,
    )
    X = preprocessor.transform(training)
    sources = preprocessor.sources_[: X.shape[1] - len(preprocessor.blanks_)]
    layout = resolve(fit_settings.groups, list(sources), preprocessor.inputs_of)
    if not layout.groups:
        raise InputError(
            "Every column is always kept or excluded, which leaves no choice. Free at least one."
        )
    prices = layout.prices
    if panel := fit_settings.model.panel:  # it has no budget, so it needs no prices
        require_selectable(panel, list(layout.groups), nameable(fit_settings.groups, dataset.columns))
        prices = None
    elif method_of(fit_settings.model).axis.limit(1) is None:
        prices = None
    elif prices is not None:
        _require_prices(prices, layout)
    study = dataset.study.take(rows)
    design = DesignMatrix(
        X,
        dataset.y[rows],
        layout.groups,
        layout.weights,
        layout.always_keep,
        blanks=preprocessor.blanks_,
        prices=prices,
        sources=sources.tolist(),
        units=study.units,
        times=study.times,
        series=study.series,
        frequencies=study.frequencies,
        task=dataset.task,
    )
    return Encoded(preprocessor, layout, design, columns, raw)


def _require_prices(prices: dict[str, float], layout: Layout) -> None:
    if unpriced := [name for name in layout.groups if name not in prices]:
        raise InputError(
            f"There is no price for {listed(unpriced)}. What does each cost? Give it a price, where 0 means "
            "free, or exclude it."
        )
    if not any(prices.values()):
        raise InputError("Every price is 0, so there is nothing to save. Raise some, or do without prices.")


def splits_within(
    dataset: Dataset, rows: np.ndarray, folds: int, seed: int, repeats: int = 1, *, at_random: bool = False
) -> list[Split]:
    """Folds of some rows as the study's design has them, in row numbers of the whole dataset.

    With `at_random`, whole subjects or blocks of time are dealt at random: for subsets, not for testing.
    """
    study = dataset.study.take(rows)
    split = partial(
        make_splits, *dataset.task.fold_strata(dataset.y[rows]), folds=folds, seed=seed, repeats=repeats
    )
    try:
        splits = split(study=study.for_resampling() if at_random else study)
    except InputError:
        is_inner = len(rows) < np.count_nonzero(~dataset.is_test)
        if not (is_inner and study.has_fixed_folds):
            raise
        splits = split(study=study.for_resampling())  # inside a fold, too few batches or periods are left
    return [Split(rows[train], rows[test]) for train, test in splits]


def settle(model: ModelSettings, design: DesignMatrix) -> ModelSettings:
    """The model with every default decided from these training rows."""
    model = replace(model, class_weight=design.task.class_weight(design.y, model.class_weight))
    return method_of(model).settle(model, design.shape)


def fit_path(
    model: ModelSettings, design: DesignMatrix, grid: Sequence[float] | np.ndarray
) -> Iterator[Step]:
    """One finished step of the model's method for each position in `grid`, which rises."""
    return method_of(model).fit(model, design, np.asarray(grid))


def threshold_setter(
    dataset: Dataset,
    rows: np.ndarray,
    fit_settings: FitSettings,
    design: DesignMatrix,
    fit: Fit,
) -> Callable[[Step], np.ndarray] | None:
    """Under a goal, what gives the threshold for each step of `fit(design)` in turn, from `rows` alone."""
    if not fit_settings.goal:
        return None
    task, inner = dataset.task.with_goal(fit_settings.goal), []
    if fit_settings.model.kernel or np.bincount(design.y).min() < _ROWS_A_COLUMN * design.shape.columns:
        with suppress(InputError):  # a class too small to split leaves only the model's own rows
            inner = splits_within(dataset, rows, THRESHOLD_FOLDS, seed=0, at_random=dataset.study.by_batch)
    if not inner:
        return lambda step: task.threshold(design.y, step.predictor.scores(design.X))

    def unseen_scores(split: Split) -> Iterator[np.ndarray]:
        encoded = encode(dataset, split.train, fit_settings)
        X = encoded.transform(split.test)
        return (step.predictor.scores(X) for step in fit(encoded.design))

    y, paths = dataset.y[np.concatenate([split.test for split in inner])], list(map(unseen_scores, inner))
    return lambda _: task.threshold(y, np.concatenate([next(path) for path in paths]))


def score_fold(
    dataset: Dataset,
    fit_settings: FitSettings,
    grid: Sequence[float] | np.ndarray,
    split: Split,
    models: Sequence[ModelSettings] = (),
    detail: Detail = None,
) -> Iterator[Scored]:
    """The path on one fold, of the settings' model or of each of `models` in turn. They must be settled."""
    fold = EncodedFold(dataset, fit_settings, split, detail)
    for model in models or [fit_settings.model]:
        yield from fold.score(partial(fit_path, model, grid=grid))


class EncodedFold:
    """One fold, encoded once for all that is fitted to it."""

    def __init__(self, dataset: Dataset, fit_settings: FitSettings, split: Split, detail: Detail) -> None:
        encoded = encode(dataset, split.train, fit_settings)
        self.design = encoded.design
        self._test_rows = encoded.transform(split.test), dataset.y[split.test]
        self._task, self._detail = dataset.task.with_goal(fit_settings.goal), detail
        self._threshold_setter = partial(threshold_setter, dataset, split.train, fit_settings, self.design)

    def score(self, fit: Fit) -> Iterator[Scored]:
        """Each step that `fit` makes of the training rows, as the test rows see it."""
        threshold_of = self._threshold_setter(fit)
        return score_path(fit(self.design), *self._test_rows, self._task, self._detail, threshold_of)
