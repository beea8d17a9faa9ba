"""The settings of a comparison, and the work that it takes: every method on the same folds."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from spsvm_core.analysis.settings import Analysis, Choice
from spsvm_core.analysis.setup import Setup
from spsvm_core.errors import InputError
from spsvm_core.evaluation.comparison import Outcome, Paths, TestName, path_outcomes
from spsvm_core.evaluation.folds import Split, make_splits
from spsvm_core.evaluation.recipe import encode, settle
from spsvm_core.execution.plan import Plan
from spsvm_core.groups import GroupSet
from spsvm_core.methods.method import Design, ModelSettings
from spsvm_core.methods.nu_sp import NU_SP_SVM
from spsvm_core.methods.registry import METHODS
from spsvm_core.preprocessing import Preprocessing
from spsvm_core.tables import Dataset
from spsvm_core.wording import unknown

OURS: dict[str, Literal[1, 2]] = {f"{NU_SP_SVM.name}-2": 2, f"{NU_SP_SVM.name}-1": 1}
# In order of running: those with a budget are the quicker, and the closer rivals.
TITLES = {name: f"{NU_SP_SVM.title} ({norm}-norm)" for name, norm in OURS.items()} | {
    method.name: method.title
    for method in sorted(METHODS.values(), key=lambda method: method.knob != "budget")
    if method is not NU_SP_SVM
}
BUDGETS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 3000, 10_000)
INNER_FOLDS = 3
# Rows times wrong classes. Above this, a path of linear programs on every fold takes many minutes.
MAX_LP_MARGINS = 10_000
_LINEAR_PROGRAMS = (f"{NU_SP_SVM.name}-1", "l1-svm")


@dataclass(frozen=True)
class Pin:
    """A setting that is kept for comparing. The rows, the label and the folds stay the current ones."""

    preprocessing: Preprocessing = Preprocessing()  # noqa: RUF009
    groups: GroupSet = GroupSet()  # noqa: RUF009
    model: ModelSettings = ModelSettings()  # noqa: RUF009
    choice: Choice = Choice()  # noqa: RUF009

    @classmethod
    def of(cls, analysis: Analysis) -> "Pin":
        return cls(analysis.preprocessing, analysis.groups, analysis.model, analysis.choice)

    def applied_to(self, analysis: Analysis) -> Analysis:
        return analysis.replace(**vars(self))


@dataclass(frozen=True)
class Comparison:
    methods: tuple[str, ...] | None = None  # keys of TITLES; None for all
    keep: int | None = None  # judge at this budget, and not at each method's lowest error
    nested: bool = False  # pick each method's point inside each fold's training rows
    test: TestName = "corrected-t"
    pins: tuple[Pin | None, Pin | None] = (None, None)

    def __post_init__(self) -> None:
        for name in self.methods or ():
            if name not in TITLES:
                raise unknown("method", name, list(TITLES))
        if self.keep is not None and self.keep < 1:
            raise InputError(f"The number to keep must be at least 1, not {self.keep}.")

    @property
    def names(self) -> list[str]:
        return [name for name in TITLES if self.methods is None or name in self.methods]

    def work(self) -> Hashable:
        """All that the fits depend on. The rest only changes how they are read."""
        return self.methods, self.nested, None if self.keep in BUDGETS else self.keep


@dataclass(frozen=True)
class Contender:
    name: str
    model: ModelSettings  # settled
    grid: tuple[float, ...]

    @property
    def title(self) -> str:
        return TITLES[self.name]

    @property
    def knob(self) -> str:
        return METHODS[self.model.method].knob


# A contender, and where it is fitted: () for all the training rows, (fold,) or (fold, inner fold).
Place = tuple[Contender, tuple[int, ...]]


@dataclass(frozen=True, eq=False)
class Run:
    """All of one contender's fits."""

    contender: Contender
    whole: list[Outcome]  # on all the training rows, as the held-out rows saw it
    folds: Paths
    inner: list[Paths]  # for each fold; empty unless nested


@dataclass(frozen=True, eq=False)
class ComparisonFits:
    """A comparison's fits, as far as they have got."""

    setup: Setup
    places: list[Place]
    refused: dict[str, str]
    items: dict[Place, list[Outcome | str]]

    @cached_property
    def finished(self) -> dict[Place, list[Outcome]]:
        fitted = {place: [x for x in items if isinstance(x, Outcome)] for place, items in self.items.items()}
        return {place: path for place, path in fitted.items() if len(path) == len(place[0].grid)}

    @cached_property
    def skipped(self) -> dict[str, str]:
        """For each method that cannot run on these data, why not."""
        stopped = {c.name: x[-1] for (c, _), x in self.items.items() if x and isinstance(x[-1], str)}
        return self.refused | stopped

    @cached_property
    def waiting(self) -> list[str]:
        unfinished = (place[0].name for place in self.places if place not in self.finished)
        return [name for name in dict.fromkeys(unfinished) if name not in self.skipped]

    @cached_property
    def runs(self) -> list[Run]:
        contenders = dict.fromkeys(contender for contender, _ in self.places)
        return [self._run(c) for c in contenders if c.name not in (*self.waiting, *self.skipped)]

    def _run(self, contender: Contender) -> Run:
        def below(*outer: int) -> list[list[Outcome]]:
            wheres = (at for c, at in self.places if c == contender and at and at[:-1] == outer)
            return [self.finished[contender, at] for at in wheres]

        inner = [Paths(paths) for fold in range(len(self.setup.splits)) if (paths := below(fold))]
        return Run(contender, self.finished[contender, ()], Paths(below(), self.setup.repeats), inner)


def common_analysis(analysis: Analysis) -> Analysis:
    """What all the methods share, with the settings of ν-SP-SVM, whichever method is the current one."""
    model = analysis.model
    if model.method != NU_SP_SVM.name:
        model = ModelSettings(class_weight=model.class_weight)
    return analysis.of_path().replace(model=replace(model, multiclass="joint"))


def model_named(name: str, ours: ModelSettings, norm: int | None) -> ModelSettings:
    """A method's settings, given those of ν-SP-SVM and the norm that they come to."""
    if name not in OURS:
        return ModelSettings(name, refit=ours.refit, class_weight=ours.class_weight)
    if OURS[name] == norm:
        return ours
    # Costs that suit one norm do not suit the other.
    return replace(ours, norm=OURS[name], C=None, C_prime=None)


def budgets(total: int, keep: int | None = None) -> tuple[int, ...]:
    return tuple(sorted({min(budget, total) for budget in (*BUDGETS, keep or 1, total)}))


def plan_comparison(
    dataset: Dataset,
    setup: Setup,
    comparison: Comparison,
    seed: int,
    known: Mapping[Place, list[Outcome]] | None = None,
) -> Plan[ComparisonFits]:
    """`setup` is that of the common analysis. `known` holds fits that earlier races on it finished."""
    design = encode(dataset, setup.train, setup.recipe).design
    contenders, refused = [], {}
    for name in comparison.names:
        try:
            contenders.append(_contender(name, setup.model, design, comparison.keep))
        except InputError as error:
            refused[name] = str(error)
    splits: dict[tuple[int, ...], Split] = {(): Split(setup.train, setup.held_out)}
    splits |= {(fold,): split for fold, split in enumerate(setup.splits)}
    if comparison.nested:
        splits |= _inner_splits(dataset, setup, seed)

    places = [(contender, where) for contender in contenders for where in splits]
    reused: dict[Place, list[Outcome | str]]
    reused = {place: list(known[place]) for place in places if known and place in known}
    to_do = [place for place in places if place not in reused]
    tasks = [
        partial(path_outcomes, dataset, splits[where], replace(setup.recipe, model=c.model), np.array(c.grid))
        for c, where in to_do
    ]
    return Plan(
        tasks=tasks,
        combine=lambda items: ComparisonFits(
            setup, places, refused, {**reused, **dict(zip(to_do, items, strict=True))}
        ),
        total=sum(len(contender.grid) for contender, _ in to_do),
    )


def _contender(name: str, ours: ModelSettings, design: Design, keep: int | None) -> Contender:
    if name in _LINEAR_PROGRAMS and len(design.y) * design.y.max() > MAX_LP_MARGINS:
        raise InputError(
            f"Its linear programs are too slow for {len(design.y):,} rows of {design.y.max() + 1} classes. "
            f"Compare on at most {MAX_LP_MARGINS // design.y.max():,} rows."
        )
    model = settle(model_named(name, ours, ours.norm), design)
    method = METHODS[model.method]
    grid = method.grid(model, design)  # where a method says that it cannot run
    return Contender(
        name, model, budgets(len(design.groups), keep) if method.knob == "budget" else tuple(grid)
    )


def _inner_splits(dataset: Dataset, setup: Setup, seed: int) -> dict[tuple[int, ...], Split]:
    splits: dict[tuple[int, ...], Split] = {}
    for fold, (rows, _) in enumerate(setup.splits):
        subjects = None if dataset.subjects is None else dataset.subjects[rows]
        try:
            inner = make_splits(
                dataset.y[rows], dataset.classes, folds=INNER_FOLDS, seed=seed, subjects=subjects
            )
        except InputError:
            raise InputError(
                "The smallest class is too small for folds within folds. Compare without nesting."
            ) from None
        splits |= {(fold, i): Split(rows[train], rows[test]) for i, (train, test) in enumerate(inner)}
    return splits
