"""What is decided about an analysis before anything is solved."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spsvm_core.analysis.settings import Analysis, Choice
from spsvm_core.errors import InputError
from spsvm_core.evaluation.curve import Measure
from spsvm_core.evaluation.folds import Split, make_splits
from spsvm_core.evaluation.recipe import Recipe, encode, settle
from spsvm_core.groups.layout import Layout
from spsvm_core.methods.method import Method, ModelSettings
from spsvm_core.methods.registry import method_named
from spsvm_core.preprocessing import Preprocessor
from spsvm_core.tables import Dataset
from spsvm_core.wording import counted


@dataclass(frozen=True, eq=False)
class Setup:
    """Small enough to cache: it holds the labels, but not the table."""

    recipe: Recipe  # its model is settled
    preprocessor: Preprocessor  # fitted on all the training rows
    layout: Layout
    n_features: int  # table columns that take part
    classes: tuple[str, ...]
    y: np.ndarray  # of every row of the dataset, as the row numbers below are
    train: np.ndarray
    held_out: np.ndarray
    splits: list[Split]
    repeats: int
    grid: np.ndarray  # the knob's value at each step
    by_class: bool  # whether the budget counts (class, group) pairs
    notes: tuple[str, ...]

    @property
    def model(self) -> ModelSettings:
        return self.recipe.model

    @property
    def method(self) -> Method:
        return method_named(self.model.method)

    @cached_property
    def group_names(self) -> list[str]:
        return list(self.layout.groups)

    @cached_property
    def column_names(self) -> np.ndarray:
        """Of the encoded columns."""
        return self.preprocessor.get_feature_names_out()

    @property
    def n_units(self) -> int:
        """What ν is a fraction of."""
        return len(self.layout.groups) * (len(self.classes) if self.by_class else 1)

    @cached_property
    def is_grouped(self) -> bool:
        """Whether any unit is more than one feature under its own name."""
        sources = self.preprocessor.sources_
        return any(sources[i] != name for name, members in self.layout.groups.items() for i in members)

    @property
    def noun(self) -> str:
        return "group" if self.is_grouped else "feature"

    def inputs_of(self, encoded: Iterable[int]) -> list[str]:
        """The table columns behind some encoded columns, once each."""
        sources = dict.fromkeys(self.preprocessor.sources_[list(encoded)])
        return list(dict.fromkeys(name for source in sources for name in self.preprocessor.inputs_of(source)))

    def measure(self, choice: Choice) -> Measure:
        if choice.measure != "auto":
            return choice.measure
        return "balanced" if self.model.class_weight == "balanced" else "error"

    def position_of(self, choice: Choice) -> float | None:
        """The knob's value that `choice` asks for, if it asks for one."""
        if self.method.knob != "budget":
            return choice.at
        if choice.nu is None:
            return None if choice.keep is None else min(choice.keep, self.n_units)
        k = choice.nu * self.n_units
        if whole_budget(k) < 1:
            raise InputError(
                f"ν = {choice.nu:g} allows none of the {counted(self.n_units, self.noun)}. "
                f"Use at least 1/{self.n_units}."
            )
        return whole_budget(k) if k - whole_budget(k) < 1e-9 else k

    def steps_allowed(self, choice: Choice) -> int:
        """How many steps of the grid the rule may pick from."""
        if choice.at_most is None or self.method.knob != "budget":
            return len(self.grid)
        return max(1, int(np.count_nonzero(self.grid <= choice.at_most)))

    def extra_step(self, choice: Choice) -> float | None:
        """The position that `choice` asks for, if the grid lacks it."""
        position = self.position_of(choice)
        return (
            None if position is None or np.isclose(self.grid, position, rtol=1e-9, atol=0).any() else position
        )

    def including(self, choice: Choice) -> "Setup":
        if (position := self.extra_step(choice)) is None:
            return self
        descending = self.grid[0] > self.grid[-1]
        return replace(self, grid=np.sort(np.append(self.grid, position))[:: -1 if descending else 1])


def whole_budget(k: float) -> int:
    return math.floor(k + 1e-9)


def set_up(dataset: Dataset, analysis: Analysis) -> Setup:
    """Takes no notice of the analysis's choice; `Setup.including` does."""
    method = method_named(analysis.model.method)
    train, held_out = np.flatnonzero(~dataset.is_test), np.flatnonzero(dataset.is_test)
    splits = make_splits(
        dataset.y[train],
        dataset.classes,
        folds=analysis.folds,
        seed=analysis.seed,
        repeats=analysis.repeats,
        subjects=None if dataset.subjects is None else dataset.subjects[train],
    )
    encoded = encode(dataset, train, Recipe(analysis.preprocessing, analysis.groups, analysis.model))
    model = settle(analysis.model, encoded.design)
    by_class = model.multiclass == "per_class" and len(dataset.classes) > 2 and method.knob == "budget"

    notes = list(encoded.layout.notes)
    if len(held_out):
        notes.append(
            f"The {counted(len(held_out), 'test row')} are held out: the model and its cross-validation "
            f"use the other {len(train):,}."
        )
    if len(splits) < analysis.folds * analysis.repeats:
        notes.append(f"There are rows for only {len(splits) // analysis.repeats} folds.")
    if analysis.model.class_weight == "auto" and model.class_weight == "balanced":
        share = np.bincount(dataset.y[train]).min() / len(train)
        notes.append(
            f"The smaller class is {share:.1%} of the rows, so by default the classes are weighted equally "
            "and models are judged by balanced error."
        )
    return Setup(
        recipe=Recipe(analysis.preprocessing, analysis.groups, model),
        preprocessor=encoded.preprocessor,
        layout=encoded.layout,
        n_features=len(encoded.columns),
        classes=dataset.classes,
        y=dataset.y,
        train=train,
        held_out=held_out,
        splits=[Split(train[split.train], train[split.test]) for split in splits],
        repeats=analysis.repeats,
        grid=method.grid(model, encoded.design),
        by_class=by_class,
        notes=tuple(notes),
    )
