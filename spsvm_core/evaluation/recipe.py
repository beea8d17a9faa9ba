"""From a dataset's rows to a method's design, learning from the training rows alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.evaluation.curve import confusion_matrix
from spsvm_core.evaluation.folds import Split
from spsvm_core.groups import GroupSet, resolve, used_columns
from spsvm_core.groups.layout import Layout
from spsvm_core.methods.method import Design, ModelSettings, Step, predicted_classes
from spsvm_core.methods.registry import method_named
from spsvm_core.preprocessing import Preprocessing, Preprocessor
from spsvm_core.tables import Dataset

UNBALANCED_BELOW = 0.2


@dataclass(frozen=True)
class Recipe:
    """All that is repeated inside each fold."""

    preprocessing: Preprocessing
    groups: GroupSet
    model: ModelSettings


@dataclass(frozen=True, eq=False)
class Encoded:
    preprocessor: Preprocessor
    layout: Layout
    design: Design
    columns: list[str]  # the table columns that take part
    raw: Any  # those columns, for every row of the dataset

    def transform(self, rows: np.ndarray) -> Any:
        return self.preprocessor.transform(_rows_of(self.raw, rows))


def _rows_of(X: Any, rows: np.ndarray) -> Any:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def encode(dataset: Dataset, rows: np.ndarray, recipe: Recipe) -> Encoded:
    """Fit the preprocessing on `rows`, and lay the groups over its output."""
    columns = used_columns(recipe.groups, dataset.columns)
    if not columns:
        raise InputError("Every column is excluded. Free at least one on the Groups page.")
    raw = dataset.X
    if len(columns) < len(dataset.columns):
        positions = pd.Index(dataset.columns).get_indexer(columns)
        raw = raw.iloc[:, positions] if isinstance(raw, pd.DataFrame) else raw[:, positions]
    preprocessor = recipe.preprocessing.build(columns)
    X = preprocessor.fit_transform(_rows_of(raw, rows))
    layout = resolve(recipe.groups, list(preprocessor.sources_), preprocessor.inputs_of)
    if not layout.groups:
        raise InputError(
            "Every column is always kept or excluded, which leaves no choice. Free at least one."
        )
    design = Design(X, dataset.y[rows], layout.groups, layout.weights, layout.always_keep)
    return Encoded(preprocessor, layout, design, columns, raw)


def is_unbalanced(y: np.ndarray) -> bool:
    counts = np.bincount(y)
    return len(counts) == 2 and bool(counts.min() < UNBALANCED_BELOW * len(y))


def settle(model: ModelSettings, design: Design) -> ModelSettings:
    """The model with every default decided from these training rows."""
    if model.class_weight == "auto":
        model = replace(model, class_weight="balanced" if is_unbalanced(design.y) else "none")
    return method_named(model.method).settle(model, design.shape)


def fit_path(model: ModelSettings, design: Design, grid: np.ndarray) -> Iterator[Step]:
    return method_named(model.method).path(model, design, grid)


@dataclass(frozen=True, eq=False)
class FoldStep:
    """One fit of one fold, as its test rows saw it."""

    scores: np.ndarray
    confusion: np.ndarray
    pruned_confusion: np.ndarray | None
    selected: np.ndarray  # indices into the groups, which all folds share
    gap: float | None


def fold_steps(
    dataset: Dataset, split: Split, recipe: Recipe, grid: np.ndarray, models: Sequence[ModelSettings] = ()
) -> Iterator[FoldStep]:
    """The path on one fold, of the recipe's model or of each of `models` in turn. They must be settled."""
    encoded = encode(dataset, split.train, recipe)
    X, y, design = encoded.transform(split.test), dataset.y[split.test], encoded.design

    def confusion(scores: np.ndarray) -> np.ndarray:
        return confusion_matrix(y, predicted_classes(scores), len(dataset.classes))

    for step in (step for model in models or [recipe.model] for step in fit_path(model, design, grid)):
        scores = step.predictor.scores(X)
        pruned = None if step.pruned is None else confusion(step.pruned.scores(X))
        yield FoldStep(scores.astype(np.float32), confusion(scores), pruned, step.selected, step.gap)
