"""The settings of a comparison, and the work that it takes: every method on the same folds."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

from spsvm_core.analysis.checks.nested import inner_splits
from spsvm_core.analysis.fitting import score_fold
from spsvm_core.analysis.settings import Analysis, Choice, validated
from spsvm_core.analysis.setup import Setup
from spsvm_core.errors import InputError
from spsvm_core.groups import GroupSet
from spsvm_core.preprocessing.settings import Preprocessing
from spsvm_core.runtime.plan import Plan
from spsvm_core.selection.axis import Axis
from spsvm_core.selection.method import Variant
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.nu_sp import NU_SP_SVM, REFINED
from spsvm_core.selection.registry import METHODS, require_task
from spsvm_core.tables import Dataset
from spsvm_core.tasks import Task
from spsvm_core.validation.curve import Curve
from spsvm_core.validation.folds import Split
from spsvm_core.validation.nested_cv import OuterFold, nest
from spsvm_core.validation.scoring import Scored
from spsvm_core.validation.significance import TEST_TITLES, TestName
from spsvm_core.wording import unknown

OURS = NU_SP_SVM.variants
INNER_FOLDS = 3


def entrants(task: Task | None = None) -> dict[str, Variant]:
    """All that can be compared, in order of running: those that select first, as the closer rivals."""
    return {
        name: variant._replace(settings={"method": method.name, **variant.settings})
        for method in sorted(METHODS.values(), key=lambda method: method.axis.limit(1) is None)
        if task is None or method.suits(task)
        for name, variant in (
            method.variants or {method.name: Variant(method.title, method.summary, {})}
        ).items()
    }


def is_adoptable(name: str) -> bool:
    """Whether an entrant can be an analysis's own model."""
    return not METHODS[entrants()[name].settings["method"]].compared_only


def titles(task: Task | None = None) -> dict[str, str]:
    """The title of each method that can be compared, by its name; with `task`, of those that suit it."""
    return {name: variant.title for name, variant in entrants(task).items()}


def tests_for(task: Task) -> list[TestName]:
    """McNemar's test counts the rows that are right or wrong."""
    return [test for test in TEST_TITLES if task.has_wrong_rows or test != "mcnemar"]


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
    methods: tuple[str, ...] | None = None  # of the entrants; None for all
    keep: int | float | None = None  # judge at this budget, which with prices is money, and not at the best
    nested: bool = False  # pick each method's point inside each fold's training rows
    test: TestName = "corrected-t"
    pins: tuple[Pin | None, Pin | None] = (None, None)
    in_report: bool = False  # of a project: its report holds this comparison

    def __post_init__(self) -> None:
        for name in self.methods or ():
            if name not in entrants():
                raise unknown("method", name, list(entrants()))
        least = 1 if isinstance(self.keep, int) else 0  # a count, or an amount of money
        if self.keep is not None and not self.keep >= least:
            raise InputError(f"The number to keep must be at least 1, not {self.keep}.")

    @classmethod
    def of(
        cls, analysis: Analysis, task: Task, methods: Iterable[str] | None, test: str, norm: int | None = None
    ) -> Self:
        """A method's own name stands for its variants, bar those that `norm` or `refine=False` rules out."""
        names: list[str] = []
        usual = [name for name, method in METHODS.items() if method.suits(task)]
        for name in usual if methods is None else [methods] if isinstance(methods, str) else methods:
            variants = METHODS[name].variants if name in METHODS else {}
            own = [n for n, v in variants.items() if v.settings.get("norm", norm) == norm or norm is None]
            names += [n for n in own if analysis.model.refine or n != REFINED] or [name]
        return cls(
            tuple(names), analysis.choice.budget, analysis.checks.nested, validated(TestName, test, "test")
        )

    def names(self, task: Task) -> list[str]:
        return list(entrants(task)) if self.methods is None else [n for n in entrants() if n in self.methods]

    def suited_to(self, task: Task) -> "Comparison":
        """Without what was chosen for another kind of label."""
        is_stale = not set(self.methods or ()) <= set(entrants(task))
        test = self.test if self.test in tests_for(task) else Comparison().test
        if is_stale:
            return replace(self, test=test, methods=None, in_report=False)
        return replace(self, test=test)


@dataclass(frozen=True)
class Contender:
    name: str
    model: ModelSettings  # settled
    grid: tuple[float, ...]
    axis: Axis = field(compare=False)

    @property
    def title(self) -> str:
        return titles()[self.name]


# A contender; the fold, or None for all the training rows; and whether it has folds within.
Place = tuple[Contender, int | None, bool]


@dataclass(frozen=True, eq=False)
class Run:
    """All of one contender's fits."""

    contender: Contender
    whole: list[Scored]  # on all the training rows, as the held-out rows saw it
    folds: Curve
    inner: list[Curve]  # for each fold; empty unless nested


@dataclass(frozen=True, eq=False)
class ComparisonFits:
    """As far as they have got."""

    setup: Setup
    notes: tuple[str, ...]  # on the table and the setup
    refused: dict[str, str]
    outcomes: dict[Place, OuterFold | str | None]  # the fits, why they stopped, or None until they end

    @cached_property
    def finished(self) -> dict[Place, OuterFold]:
        return {place: fits for place, fits in self.outcomes.items() if isinstance(fits, OuterFold)}

    @cached_property
    def skipped(self) -> dict[str, str]:
        """For each method that cannot run on these data, why not."""
        return self.refused | {c.name: why for (c, *_), why in self.outcomes.items() if isinstance(why, str)}

    @cached_property
    def waiting(self) -> list[str]:
        unfinished = (place[0].name for place in self.outcomes if place not in self.finished)
        return [name for name in dict.fromkeys(unfinished) if name not in self.skipped]

    @cached_property
    def runs(self) -> list[Run]:
        contenders = dict.fromkeys(contender for contender, *_ in self.outcomes)
        return [self._run(c) for c in contenders if c.name not in (*self.waiting, *self.skipped)]

    def _run(self, contender: Contender) -> Run:
        whole, *folds = (fits for place, fits in self.finished.items() if place[0] == contender)
        curve = Curve([fold.outer for fold in folds], self.setup.repeats)
        return Run(contender, whole.outer, curve, [fold.inner for fold in folds if fold.inner.by_split])


def common_analysis(analysis: Analysis) -> Analysis:
    """What all the methods share, with the settings of ν-SP-SVM, whichever method is the current one."""
    model = analysis.model
    if model.method != NU_SP_SVM.name:
        model = ModelSettings(class_weight=model.class_weight)
    return analysis.of_path().replace(model=replace(model, multiclass="joint", refine=False, panel=()))


def model_named(name: str, ours: ModelSettings, norm: int | None) -> ModelSettings:
    """An entrant's settings, given those of ν-SP-SVM and the norm that they come to."""
    own = entrants()[name].settings
    if name not in OURS:
        refit = {"refit": ours.refit} if METHODS[own["method"]].is_finished else {}
        return ModelSettings(class_weight=ours.class_weight, **{**refit, **own})
    if name == REFINED:
        return replace(ours, refine=True)
    # Costs that suit one norm do not suit the other.
    return ours if own["norm"] == norm else replace(ours, C=None, C_prime=None, top_up=None, **own)


def plan_comparison(
    dataset: Dataset,
    setup: Setup,
    comparison: Comparison,
    seed: int,
    known: Mapping[Place, OuterFold] | None = None,
) -> Plan[ComparisonFits]:
    """`setup` is that of the common analysis. `known` holds fits that earlier comparisons on it finished."""
    if comparison.test not in tests_for(setup.task):
        raise InputError("McNemar's test needs rows that are right or wrong. Use a t-test for this label.")
    contenders, refused = [], {}
    for name in comparison.names(setup.task):
        try:
            contenders.append(_contender(name, setup, comparison.keep))
        except InputError as error:
            refused[name] = str(error)
    inner = inner_splits(dataset, setup, INNER_FOLDS, seed) if comparison.nested else [[]] * len(setup.splits)
    folds: dict[int | None, tuple[Split, list[Split]]] = {None: (Split(setup.train, setup.held_out), [])}
    folds |= dict(enumerate(zip(setup.splits, inner, strict=True)))
    outcomes: dict[Place, Any] = {
        (place := (contender, fold, bool(within))): (known or {}).get(place)
        for contender in contenders
        for fold, (_, within) in folds.items()
    }
    notes = (*dataset.notes, *setup.notes)
    to_do = [place for place, outcome in outcomes.items() if outcome is None]

    def combine(items: list[list[Any]]) -> ComparisonFits:
        arrived = {place: task[-1] for place, task in zip(to_do, items, strict=True) if task}
        return ComparisonFits(setup, notes, refused, outcomes | arrived)

    def scorer(contender: Contender) -> Any:
        fit_settings = replace(setup.fit_settings, model=contender.model)
        return partial(score_fold, dataset, fit_settings, contender.grid, detail="losses")

    return Plan(
        [partial(_fits, scorer(contender), *folds[fold]) for contender, fold, _ in to_do],
        combine,
        sum(len(contender.grid) * (1 + len(folds[fold][1])) + 1 for contender, fold, _ in to_do),
        doing="Comparing",
        inputs=(dataset, setup.fit_settings, folds, contenders, refused, notes),
    )


def _contender(name: str, setup: Setup, keep: float | None) -> Contender:
    model = model_named(name, setup.model, setup.model.norm)
    method = METHODS[model.method]
    require_task(method, setup.task)
    model = method.settle(model, setup.shape)
    if reason := method.too_slow(model, setup.shape):
        raise InputError(reason)
    axis = method.axis.over(setup.n_units, setup.noun, setup.shape.prices)
    return Contender(name, model, axis.compared(method.grid(model, setup.shape), keep)[0], axis)


def _fits(score: Any, outer: Split, inner: list[Split]) -> Iterator[OuterFold | str | None]:
    """A method that cannot go on ends with the reason, and spares the others."""
    try:
        yield from nest(score, outer, inner)
    except InputError as error:
        yield str(error)
    except MemoryError:
        yield "It needs more memory than is free."
