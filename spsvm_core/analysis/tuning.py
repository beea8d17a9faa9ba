"""An analysis's search: what it tries, what it finds, and the analysis with the winner in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from spsvm_core.analysis.fitting import FitSettings, score_fold
from spsvm_core.analysis.settings import Analysis, Search
from spsvm_core.analysis.setup import Setup
from spsvm_core.errors import InputError
from spsvm_core.groups.editing import mark_groups
from spsvm_core.runtime.plan import Plan
from spsvm_core.selection.axis import Axis
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.registry import method_of
from spsvm_core.tables import Dataset
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.curve import Curve, PickRule
from spsvm_core.validation.folds import Split
from spsvm_core.validation.grid_search import Pick, Surface
from spsvm_core.validation.scoring import Detail, Scored


@dataclass(frozen=True)
class SearchSpace:
    """All that is chosen from the data, and so all that an outer fold must repeat."""

    fit_settings: FitSettings  # with the first of the models
    models: tuple[ModelSettings, ...]
    grid: tuple[float, ...]
    measure: Measure
    fixed: bool  # the position was given: it is the grid's last value, and the others only lead up to it

    @property
    def n_fits(self) -> int:
        """On one split."""
        return len(self.models) * len(self.grid)

    def score(self, dataset: Dataset, split: Split, detail: Detail = None) -> Iterator[Scored]:
        return score_fold(dataset, self.fit_settings, self.grid, split, self.models, detail)

    def surface(self, curve: Curve) -> Surface:
        return Surface(curve, len(self.grid), self.measure)

    def point(self, curve: Curve, rule: PickRule) -> int:
        return self.surface(curve).point(None if self.fixed else rule)

    def fit_at(self, fits: Sequence[Scored], curve: Curve, rule: PickRule) -> tuple[float, Scored]:
        """The position that a rule picks from `curve`, and the one of `fits` that stands at that pick."""
        point = self.point(curve, rule)
        return self.grid[point % len(self.grid)], fits[point]

    def pick(self, curve: Curve, rule: PickRule) -> Pick:
        return Pick(*divmod(self.point(curve, rule), len(self.grid)))


@dataclass(frozen=True, eq=False)
class Tuning:
    space: SearchSpace
    axis: Axis
    curve: Curve
    retrained: Curve | None  # beside it, where the pruned models are the ones judged

    @property
    def surface(self) -> Surface | None:
        """While the work runs, of the settings that are finished, if any."""
        return self.space.surface(self.curve) if len(self.curve) >= len(self.space.grid) else None

    def pick(self, rule: PickRule) -> Pick:
        return self.space.pick(self.curve, rule)

    def fold_picks(self, rule: PickRule) -> list[tuple[float, Scored]]:
        """For each split, the position that the other folds pick, and its own fit at their pick."""
        pairs = zip(self.curve.by_split, self.curve.without_each_fold(), strict=True)
        return [self.space.fit_at(fits, others, rule) for fits, others in pairs]

    def applied_to(self, analysis: Analysis) -> Analysis:
        pick, norms = self.pick(analysis.choice.rule), _norms(analysis)
        # Class weights that were left to the data stay so.
        model = replace(self.space.models[pick.model], class_weight=analysis.model.class_weight)
        analysis = analysis.replace(model=model, norms=norms, tuned=True, changed_since=False)
        if self.space.fixed:
            return analysis
        return analysis.replace(**self.axis.settings_at(self.space.grid[pick.step]), chosen_by="rule")


def is_searched(analysis: Analysis) -> bool:
    """Whether it asks for tuning, and its method has anything to tune."""
    return analysis.search.tune != "off" and method_of(analysis.model).search is not None


def needs_search(setup: Setup, analysis: Analysis) -> bool:
    """Whether more was chosen than a step of the model's own path, so that its own folds cannot be fair."""
    return is_searched(analysis) or setup.hindsight(analysis.choice) is not None


def needs_nesting(setup: Setup, analysis: Analysis) -> bool:
    """Whether inner folds would have anything to pick. The evidence picks a length without them."""
    if needs_search(setup, analysis):
        return True
    choice = analysis.choice
    is_by_evidence = choice.rule == "auto" and setup.evidence_rule and setup.position_of(choice) is None
    return not (is_planned(analysis) or is_by_evidence)


def awaits_search(analysis: Analysis) -> bool:
    """Whether the analysis asks for a search whose winner is not yet in its model."""
    if analysis.search.tune == "off" or analysis.search.tuned:
        return False
    if analysis.model.panel:
        raise InputError(
            "Tuning is for selecting, and a panel is fitted as it is. Leave out one or the other."
        )
    if not is_searched(analysis):
        raise InputError(
            f"Tuning searches the norm, C and C′ of ν-SP-SVM, which {analysis.model.method} lacks. "
            "Turn tuning off, or choose ν-SP-SVM."
        )
    return True


def is_planned(analysis: Analysis) -> bool:
    """Whether the position was fixed before any error was seen."""
    choice = analysis.choice
    is_placed = any(value is not None for value in choice.position)
    return bool(analysis.model.panel) or (choice.chosen_by == "plan" and is_placed)


def untuned(analysis: Analysis) -> Analysis:
    """With the defaults back in the place of all that a search chooses."""
    changes = {"norm": None, "C": None, "C_prime": None, "top_up": None}
    changes |= {} if is_planned(analysis) else {"keep": None}
    if analysis.search.tune == "paper":
        changes |= {"fill": ModelSettings().fill, "refit": ModelSettings().refit}  # type: ignore[dict-item]
    return analysis.replace(search=Search(), **changes)


def edited(analysis: Analysis, **settings: Any) -> Analysis:
    """As a person changes it with the errors in view, which the methods paragraph must then own to."""

    def basis(own: Analysis) -> tuple[Any, ...]:
        return own.of_path(), own.choice.measure, own.choice.rule, own.choice.at_most

    changed = analysis.replace(**settings)
    marks: dict[str, Any] = {}
    if changed.choice.position != analysis.choice.position:
        marks["chosen_by"] = "eye"
    if changed.model.method != analysis.model.method:
        marks["picked_from"] = 0
    if analysis.search.tuned and changed.search.tuned and basis(changed) != basis(analysis):
        marks["changed_since"] = True
    marks = {name: value for name, value in marks.items() if name not in settings}
    return changed.replace(**marks) if marks else changed


def _norms(analysis: Analysis) -> tuple[int, ...]:
    """A norm that the user gave is not searched."""
    given = None if analysis.search.tuned else analysis.model.norm
    return tuple(sorted(set(analysis.search.norms))) if given is None else (given,)


def search_space(setup: Setup, analysis: Analysis) -> SearchSpace:
    """The same before and after the winner is applied, and wherever the slider has been moved to."""
    choice, models = analysis.choice, [setup.model]
    if (search := setup.method.search) and is_searched(analysis):
        models = search(setup.model, setup.shape, analysis.search.tune, _norms(analysis))
    fixed = is_planned(analysis) and setup.position_of(choice) is not None
    grid = setup.up_to(choice).grid if fixed else setup.grid[: setup.steps_allowed(choice)]
    fit_settings = replace(setup.fit_settings, model=models[0])
    return SearchSpace(fit_settings, tuple(models), tuple(grid.tolist()), setup.measure(choice), fixed)


def judged_space(setup: Setup, analysis: Analysis) -> SearchSpace:
    """What nesting and shuffling repeat. Where a person picked columns from this table, the method picks."""
    if setup.hindsight(analysis.choice) is None:
        return search_space(setup, analysis)
    groups, model = analysis.of_path().groups, replace(setup.model, panel=())
    groups = mark_groups(groups, [group.name for group in groups.groups if group.mark == "keep"], "free")
    groups = replace(groups, always_keep=(), use_prices=False)
    freed = len(setup.inputs_of(setup.layout.always_keep))
    shape = setup.shape._replace(groups=setup.shape.groups + freed, always_kept=0, prices=())
    fit_settings, grid = (
        replace(setup.fit_settings, groups=groups, model=model),
        method_of(model).grid(model, shape),
    )
    search = Search() if setup.model.panel else analysis.search
    unaided = analysis.replace(panel=(), keep=None, at_most=None, search=search)
    return search_space(replace(setup, fit_settings=fit_settings, shape=shape, grid=grid), unaided)


def plan_tuning(dataset: Dataset, setup: Setup, analysis: Analysis, space: SearchSpace) -> Plan[Tuning]:
    """Every point of `space` on the setup's folds."""
    fitted = space
    if shows_both := analysis.search.tune == "paper" and not (analysis.model.refine or analysis.goal):
        fitted = replace(space, models=tuple(replace(model, refit=True) for model in space.models))

    def combine(by_split: list[list[Scored]]) -> Tuning:
        curve = Curve(by_split, setup.repeats)
        return Tuning(space, setup.axis, *((curve.pruned, curve) if shows_both else (curve, None)))

    detail: Detail = "both scores" if shows_both else "scores"
    tasks = [partial(fitted.score, dataset, split, detail) for split in setup.splits]
    return Plan(tasks, combine, space.n_fits * len(tasks), setup.fits_side_by_side, "Searching")
