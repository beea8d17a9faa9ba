"""What is decided about an analysis before anything is solved."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from typing import Any

import numpy as np
from scipy import sparse

from spsvm_core.analysis.fitting import FitSettings, encode, settle, splits_within
from spsvm_core.analysis.pitfalls import Hindsight, Pitfalls, find_pitfalls, kept_look_picked
from spsvm_core.analysis.settings import Analysis, Choice
from spsvm_core.errors import InputError
from spsvm_core.groups.layout import Layout, with_panel
from spsvm_core.groups.money import total_price
from spsvm_core.groups.panel import spelt
from spsvm_core.preprocessing.preprocessor import Preprocessor
from spsvm_core.selection.axis import Axis
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.method import Method
from spsvm_core.selection.model import ModelSettings, Shape
from spsvm_core.selection.registry import METHODS, method_of, require_task
from spsvm_core.tables import Dataset, Table
from spsvm_core.tables.label import task_for
from spsvm_core.tables.study_design import StudyDesign
from spsvm_core.tasks import TASKS, Task
from spsvm_core.tasks.evaluation import Evaluation, Measure
from spsvm_core.validation.folds import Split
from spsvm_core.validation.length import EvidenceRule
from spsvm_core.wording import counted, listed

# Folds advance side by side, so that each point of the curve is final when it shows, if memory allows:
# together they take about 200 bytes a cell.
MAX_CELLS_TOGETHER = 3_500_000


@dataclass(frozen=True, eq=False)
class Setup:
    """Small enough to cache: it holds the labels, but not the table."""

    fit_settings: FitSettings  # its model is settled
    preprocessor: Preprocessor  # fitted on all the training rows
    layout: Layout
    n_features: int  # table columns that take part
    shape: Shape
    task: Task
    y: np.ndarray  # of every row of the dataset, as the row numbers below are
    study: StudyDesign  # of every row too
    train: np.ndarray
    held_out: np.ndarray
    splits: list[Split]
    repeats: int
    grid: np.ndarray  # the axis's value at each step
    cells: int  # stored, of the encoded training rows
    by_class: bool  # whether the budget counts (class, group) pairs
    pitfalls: Pitfalls
    kept_look_picked: bool  # from this table
    yes_no: frozenset[str]  # as the dataset has it
    notes: tuple[str, ...]
    evidence_rule: EvidenceRule | None  # what the rule "auto" is, unless it goes by the cross-validated error
    is_cut: bool = False  # whether the grid ends at a given position, so that no other length can be judged

    @property
    def model(self) -> ModelSettings:
        return self.fit_settings.model

    @property
    def method(self) -> Method:
        return method_of(self.model)

    @property
    def classes(self) -> tuple[str, ...]:
        """Empty for a numeric label."""
        return tuple(self.task.classes)

    @property
    def predictions(self) -> type[Evaluation]:
        return self.task.evaluation

    @cached_property
    def tested(self) -> np.ndarray:
        """The training rows that have out-of-fold scores. In time order, the earliest have none."""
        return np.unique(np.concatenate([split.test for split in self.splits]))

    @cached_property
    def units(self) -> np.ndarray | None:
        """For every row, the unit that intervals take as independent. None if each row is one."""
        if self.study.times is None:
            return self.study.units
        units = np.zeros(len(self.y), int)
        for rows in filter(len, (self.tested, self.held_out)):  # each set is cut into blocks of its own
            units[rows] = self.study.take(rows).units
        return units

    @cached_property
    def axis(self) -> Axis:
        unit = f"class–{self.noun} pair" if self.by_class else self.noun
        return self.method.axis.over(self.n_units, unit, self.shape.prices)

    @property
    def fits_side_by_side(self) -> bool:
        return self.cells <= MAX_CELLS_TOGETHER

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

    def columns_of(self, members: Sequence[int], predictor: FittedModel) -> list[int]:
        """Some encoded columns, and those marks of their blanks that `predictor` uses."""
        marks = [mark for column in members if (mark := self.preprocessor.blanks_.get(column)) is not None]
        return [*members, *(np.intersect1d(marks, predictor.columns).tolist() if marks else ())]

    def training_rows(self, dataset: Dataset) -> Any:
        """Encoded, as the model on all the training rows sees them."""
        X = dataset.take(self.train).X
        if sparse.issparse(X) and self.n_features < len(dataset.columns):
            used = set(self.preprocessor.inputs_)
            X = X[:, [position for position, name in enumerate(dataset.columns) if name in used]]
        return self.preprocessor.transform(X)

    def price_of(self, groups: Iterable[int]) -> float | None:
        """What they cost together, if each has a price."""
        prices, names = self.layout.prices, [self.group_names[group] for group in groups]
        if prices is None or not all(name in prices for name in names):
            return None
        return total_price(prices[name] for name in names)

    def hindsight(self, choice: Choice) -> Hindsight | None:
        """What a person picked with this table in view, as far as can be told."""
        if choice.prespecified or not (self.model.panel or self.shape.always_kept):
            return None
        if self.model.panel:
            return "panel"
        return "kept" if choice.prespecified is False else "suspected" if self.kept_look_picked else None

    def measure(self, choice: Choice) -> Measure:
        usual = "balanced" if self.model.class_weight == "balanced" else "error"
        return self.task.measure(usual if choice.measure == "auto" else choice.measure)

    @property
    def may_stop_early(self) -> bool:
        """Whether the first steps of the path can settle the length."""
        return self.evidence_rule is not None and not self.evidence_rule.is_priced

    def steps_allowed(self, choice: Choice) -> int:
        """How many of the first steps a rule may pick from."""
        return self.axis.steps_within(self.grid, choice.at_most)

    def baseline(self, measure: Measure) -> float:
        return measure.baseline(self.y[self.tested])

    def position_of(self, choice: Choice) -> float | None:
        return self.axis.position(choice)

    def step_at(self, position: float) -> int:
        return int(np.argmin(np.abs(self.grid - position)))

    def including(self, choice: Choice) -> "Setup":
        """With the position that `choice` asks for, if the grid lacks it."""
        position = self.position_of(choice)
        if position is None or np.isclose(self.grid, position, rtol=1e-9, atol=0).any():
            return self
        descending = self.grid[0] > self.grid[-1]
        return replace(self, grid=np.sort(np.append(self.grid, position))[:: -1 if descending else 1])

    def up_to(self, choice: Choice) -> "Setup":
        """The path to the position, and not one cold fit: where optima tie, the route decides among them."""
        whole, position = self.including(choice), self.position_of(choice)
        return whole if position is None else replace(whole.first(whole.step_at(position) + 1), is_cut=True)

    def first(self, steps: int) -> "Setup":
        return replace(self, grid=self.grid[:steps])


def set_up(dataset: Dataset, analysis: Analysis, splits: list[Split] | None = None) -> Setup:
    """Takes no notice of the analysis's choice; `Setup.including` does. `splits` replace its folds."""
    method = method_of(analysis.model)
    if method.compared_only:
        raise InputError(
            f"{method.title} serves comparisons alone, as it cannot be saved. Choose another method."
        )
    train, held_out = np.flatnonzero(~dataset.is_test), np.flatnonzero(dataset.is_test)
    repeats = 1 if dataset.study.has_fixed_folds else analysis.repeats
    splits = splits or splits_within(dataset, train, analysis.folds, analysis.seed, repeats)
    dataset.task.as_chosen(analysis.choice, dataset.y[train])  # to refuse a choice before any work
    dataset.task.check_folds(dataset.y, splits)
    fit_settings = FitSettings(
        analysis.preprocessing, analysis.of_path().groups, analysis.model, analysis.goal
    )
    if analysis.model.panel:
        panel = spelt(analysis.model.panel, fit_settings.groups, dataset.columns)
        groups = with_panel(fit_settings.groups, panel, dataset.columns)
        fit_settings = replace(fit_settings, groups=groups, model=replace(fit_settings.model, panel=panel))
    (task := dataset.task.with_goal(analysis.goal)).check_goal(dataset.y[train])
    require_task(method, task)
    encoded = encode(dataset, train, fit_settings)
    model, shape = settle(fit_settings.model, encoded.design), encoded.design.shape

    # Only the folds can tell whether a feature holds in a later period or another batch. No seed moves those.
    has_evidence = method.refines(model) and not model.panel and not dataset.study.has_fixed_folds
    setup = Setup(
        fit_settings=replace(fit_settings, model=model),
        preprocessor=encoded.preprocessor,
        layout=encoded.layout,
        n_features=len(encoded.columns),
        shape=shape,
        task=task,
        y=dataset.y,
        study=dataset.study,
        train=train,
        held_out=held_out,
        splits=splits,
        repeats=repeats,
        grid=method.grid(model, shape),
        cells=getattr(dataset.X, "nnz", shape.rows * shape.columns),
        by_class=model.multiclass == "per_class" and shape.classes > 2 and "multiclass" in method.reads,
        pitfalls=find_pitfalls(dataset, train, encoded),
        kept_look_picked=kept_look_picked(encoded),
        yes_no=dataset.yes_no,
        notes=(),
        evidence_rule=EvidenceRule.of(encoded.design) if has_evidence else None,
    )
    notes = (
        *encoded.layout.notes,
        *_fold_notes(setup, analysis),
        *_model_notes(setup, analysis, dataset.columns),
    )
    return replace(setup, notes=notes)


def _fold_notes(setup: Setup, asked: Analysis) -> Iterator[str]:
    if len(setup.held_out):
        yield (
            f"The {counted(len(setup.held_out), 'test row')} are held out: the model and its "
            f"cross-validation use the other {len(setup.train):,}."
        )
    if len(setup.splits) < asked.folds * setup.repeats and not setup.study.by_batch:
        yield f"There are rows for only {len(setup.splits) // setup.repeats} folds."
    if setup.repeats < asked.repeats:
        yield "The study's design fixes the folds, so they are not repeated."


def _model_notes(setup: Setup, asked: Analysis, columns: Sequence[str]) -> Iterator[str]:
    """Where the model is not quite the one that was asked for."""
    model, method, shape = setup.model, setup.method, setup.shape
    if asked.model.class_weight == "auto" and model.class_weight == "balanced":
        share = np.bincount(setup.y[setup.train]).min() / len(setup.train)
        yield (
            f"The smaller class is {share:.1%} of the rows, so by default the classes are weighted equally"
            + ("." if asked.goal else " and models are judged by balanced error.")
        )
    if model.multiclass != asked.model.multiclass and shape.classes > 2:
        if method.refines(model):
            yield "A refined model selects for all the classes at once. Turn refining off to select by class."
        elif shape.prices:
            yield "A price is paid once for all the classes, so they share one selection."
    if shape.prices and (strangers := sorted(dict(asked.groups.prices).keys() - set(columns))):
        yield f"There is a price for what is neither a group nor a feature: {listed(strangers)}."
    if ignored := method.ignored(asked.model, shape):
        yield f"{method.title} takes no notice of {listed(ignored)}. Choose a method that does, or drop it."


def suited_to(analysis: Analysis, table: Table) -> Analysis:
    """Without the settings that mean nothing for its kind of label in this table."""
    task, defaults = task_for(table, analysis.roles_in(table)), signature(Analysis).parameters
    foreign = {name for other in TASKS.values() for name in other.own_settings} - set(task.own_settings)
    changes: dict[str, Any] = {name: defaults[name].default for name in foreign}
    if analysis.choice.measure not in task.measures:
        changes["measure"] = "auto"
    if (method := METHODS.get(analysis.model.method)) and not method.suits(task):
        changes |= {"model": ModelSettings(), "at": None, "picked_from": 0}
    return analysis.replace(**changes)
