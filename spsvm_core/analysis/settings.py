"""The one value that, with a table, defines a result."""

import json
import math
from dataclasses import dataclass, fields, replace
from functools import cache
from inspect import Parameter, Signature
from typing import Any, Literal, Unpack

import numpy as np
from pydantic import TypeAdapter, ValidationError

from spsvm_core.analysis.keywords import Keywords
from spsvm_core.documents import SETTINGS
from spsvm_core.errors import InputError
from spsvm_core.groups import GroupSet
from spsvm_core.preprocessing.settings import Preprocessing
from spsvm_core.selection.model import COST_RANGE, ModelSettings
from spsvm_core.tables import Dataset, Roles, Table, make_dataset
from spsvm_core.tables.follow_up import may_be_follow_up
from spsvm_core.tables.guesses import batch_like
from spsvm_core.tasks import TASKS, Task
from spsvm_core.tasks.goal import Goal
from spsvm_core.tasks.survival import Survival
from spsvm_core.validation.curve import PickRule
from spsvm_core.wording import unknown

MAX_FOLDS = 50
MAX_REPEATS = 50
MAX_PERMUTATIONS = 9999
MAX_RESAMPLES = 1000
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Choice:
    """Where on the path to stand. With nothing given, `rule` picks."""

    keep: int | None = None  # the budget
    nu: float | None = None  # the budget as a fraction
    at: float | None = None  # λ or C, for a method that has no budget
    spend: float | None = None  # the budget in money, where there are prices
    rule: PickRule = "auto"
    measure: str = "auto"  # one of the task's; a goal brings its own
    at_most: int | None = None  # the largest budget that the rule may pick
    # How the position came about: fixed in advance, picked from the curve by a person, or by a search.
    chosen_by: Literal["plan", "eye", "rule"] = "plan"
    # Whether the panel and the always-kept columns were fixed before this table was seen. None: not said.
    prespecified: bool | None = None
    picked_from: int = 0  # how many methods were compared before this one was picked; 0 if none were
    # Of two classes, a score above this is the positive one. It moves neither the curve nor the choice.
    score_threshold: float = 0.0
    prevalence: float | None = None  # of the positive class, to restate the predictive values at
    horizon: float | None = None  # of a time to an event: the risk is stated by then, in the label's units

    @property
    def budget(self) -> float | None:
        """As a count or in money, whichever was given."""
        return self.spend if self.keep is None else self.keep

    @property
    def simplest_rule(self) -> PickRule:
        """What places the mark for the simplest model."""
        return "auto" if self.rule == "min" else self.rule

    @property
    def position(self) -> tuple[float | None, ...]:
        return self.keep, self.nu, self.at, self.spend


@dataclass(frozen=True)
class Search:
    """Whether the norm, C and C′ are chosen by cross-validation too."""

    tune: Literal["off", "quick", "wide", "paper"] = "off"
    norms: tuple[Literal[1, 2], ...] = (1, 2)
    tuned: bool = False  # the winner is already in the model; nested folds still repeat the search
    changed_since: bool = False  # the winner, or something that the search rested on, was changed after it


@dataclass(frozen=True)
class Checks:
    """The costly figures, which are computed only when asked for."""

    nested: bool = False
    permutations: int = 0
    resamples: int = 0
    learning_curve: bool = False


PARTS: dict[str, type] = {
    "roles": Roles,
    "preprocessing": Preprocessing,
    "model": ModelSettings,
    "goal": Goal,
    "choice": Choice,
    "search": Search,
    "checks": Checks,
}
POSITIONS = ("keep", "nu", "at", "spend")


@dataclass(frozen=True, init=False)
class Analysis:
    """Column roles, preprocessing, groups, method, folds and seed.

    Give any setting by its own name, as in ``Analysis(label="diagnosis", keep=5, norm=1)``, or a whole part.
    """

    roles: Roles = Roles()  # noqa: RUF009
    preprocessing: Preprocessing = Preprocessing()  # noqa: RUF009
    groups: GroupSet = GroupSet()  # noqa: RUF009
    model: ModelSettings = ModelSettings()  # noqa: RUF009
    goal: Goal = Goal()  # noqa: RUF009
    choice: Choice = Choice()
    search: Search = Search()
    checks: Checks = Checks()
    folds: int = 5
    repeats: int = 1
    seed: int = 0

    def __init__(self, /, **keywords: Unpack[Keywords]) -> None:
        settings: dict[str, Any] = dict(keywords)
        values = {field.name: settings.pop(field.name, field.default) for field in fields(self)}
        if "prices" in settings:
            values["groups"] = validated(GroupSet, values["groups"], "groups").with_prices(
                settings.pop("prices")
            )
        if "always_keep" in settings:
            kept = settings.pop("always_keep")
            kept = validated(tuple[str, ...], [kept] if isinstance(kept, str) else kept, "always_keep")
            values["groups"] = replace(validated(GroupSet, values["groups"], "groups"), always_keep=kept)
        if _leaves_refining_open(validated(ModelSettings, values["model"], "model"), settings):
            settings.setdefault("refine", None)
        if any(name in settings for name in POSITIONS):
            settings = dict.fromkeys(POSITIONS) | settings  # a new position replaces the old one
            if tuple(settings[name] for name in POSITIONS) != getattr(values["choice"], "position", None):
                settings.setdefault("chosen_by", "plan")
        for name, kind in PARTS.items():
            changes = {f.name: settings.pop(f.name) for f in fields(kind) if f.name in settings}
            if changes:
                part = validated(kind, values[name], name)
                values[name] = {f.name: getattr(part, f.name) for f in fields(kind)} | changes
        if settings:
            raise InputError(f"There is no setting called {next(iter(settings))!r}. Check its spelling.")
        kinds = PARTS | {"groups": GroupSet}
        for name, value in values.items():
            object.__setattr__(self, name, validated(kinds.get(name, int), value, name))
        self.__post_init__()

    def __post_init__(self) -> None:
        choice, model = self.choice, self.model
        _require_within("The number of folds", self.folds, 2, MAX_FOLDS)
        _require_within("The number of repeats", self.repeats, 1, MAX_REPEATS)
        _require_within("The seed", self.seed, 0, MAX_SEED)
        _require_within("C", model.C, *COST_RANGE)
        _require_within("C′", model.C_prime, 0, COST_RANGE[1])
        _require_within("The number to keep", choice.keep, 1, math.inf)
        _require_within("λ or C", choice.at, 0, COST_RANGE[1])
        _require_within("The largest budget", choice.at_most, 1, math.inf)
        _require_within("The number of methods compared", choice.picked_from, 0, math.inf)
        _require_within("The threshold", choice.score_threshold, -COST_RANGE[1], COST_RANGE[1])
        _require_within("The number of permutations", self.checks.permutations, 0, MAX_PERMUTATIONS)
        _require_within("The number of resamples", self.checks.resamples, 0, MAX_RESAMPLES)
        if choice.horizon is not None and not 0 < choice.horizon < math.inf:
            raise InputError(f"The horizon must be a time above 0, not {choice.horizon:g}.")
        if choice.measure not in (measures := ["auto", *(key for t in TASKS.values() for key in t.measures)]):
            raise unknown("measure", choice.measure, measures)
        if not self.search.norms:
            raise InputError("A search needs a norm to try. Give 1, 2 or both.")
        if choice.nu is not None and not 0 < choice.nu <= 1:
            raise InputError(f"ν must be above 0 and at most 1, not {choice.nu}.")
        if choice.prevalence is not None and not 0 < choice.prevalence < 1:
            raise InputError(
                f"The prevalence must be a share above 0 and below 1, not {choice.prevalence:g}."
            )
        if sum(getattr(choice, name) is not None for name in POSITIONS) > 1:
            raise InputError("Give only one of keep, nu, at and spend.")
        if choice.spend is not None and not 0 <= choice.spend < math.inf:
            raise InputError(f"The amount to spend must be a number, 0 or more, not {choice.spend:g}.")
        if model.panel and any(value is not None for value in choice.position):
            raise InputError("A panel is fitted as it is, so it takes no budget. Leave out one or the other.")
        if choice.keep is not None and self.groups.is_priced:
            raise InputError("With prices the budget is money. Give spend or nu in the place of keep.")
        if choice.spend is not None and not self.groups.is_priced:
            raise InputError("An amount to spend needs prices. Give each group or column one, or use keep.")

    def replace(self, /, **settings: Any) -> "Analysis":
        """A copy with some settings changed, and without those that the change leaves meaningless."""
        settings = self._outdated_by(settings) | settings
        return Analysis(**({field.name: getattr(self, field.name) for field in fields(self)} | settings))

    def roles_in(self, table: Table) -> Roles:
        """The roles, with what the other settings say of them.

        A column that is always kept stays a feature, and a setting for another task rules out survival.
        """
        roles, kept = self.roles, {name for name in self.groups.always_keep if name in table.kinds}
        if kept and (guessed := {*kept.intersection(batch_like(table)), *filter(may_be_follow_up, kept)}):
            roles = replace(roles, features=(*roles.features, *sorted(guessed)))
        model, choice = self.model, self.choice
        is_for_another = (
            self.goal
            or choice.score_threshold
            or choice.prevalence
            or model.class_weight == "balanced"
            or choice.measure not in ("auto", *Survival.measures)
            or (model.method != ModelSettings.method and not _method_suits(model.method, Survival))
        )
        return replace(roles, event=False) if is_for_another and roles.event is None else roles

    def dataset(self, table: Table) -> Dataset:
        return make_dataset(table, self.roles_in(table))

    def _outdated_by(self, settings: dict[str, Any]) -> dict[str, Any]:
        resets: dict[str, Any] = {}
        is_placed = any(settings.get(name) is not None for name in POSITIONS)
        if (is_placed or "method" in settings) and self.model.panel and "model" not in settings:
            resets["panel"] = ()
        if "choice" in settings:
            return resets
        groups, choice = self.groups, self.choice
        changes: Any = {n: settings[n] for n in ("groups", "prices", "always_keep") if n in settings}
        if changes:
            groups = Analysis(**{"groups": groups, **changes}).groups
        if groups.is_priced != self.groups.is_priced:  # a count is no amount of money
            resets |= {"at_most": None} | (
                {"keep": None} if (choice.keep, choice.spend) != (None, None) else {}
            )
        panel = (resets | settings).get("panel", self.model.panel)
        if panel is not self.model.panel and np.size(panel):
            resets["keep"] = None
        if panel is not self.model.panel or groups.marked_kept != self.groups.marked_kept:
            is_still_picked = choice.prespecified is False and bool(groups.marked_kept)
            resets["prespecified"] = False if is_still_picked else None
        return resets

    def of_path(self) -> "Analysis":
        """Only the settings that a path and its cross-validation depend on."""
        groups = replace(self.groups, groups=tuple(replace(group, note="") for group in self.groups.groups))
        return self.replace(groups=groups, choice=Choice(), search=Search(), checks=Checks())

    def to_json(self) -> str:
        content = _adapter(Analysis).dump_python(self, mode="json")
        return json.dumps(SETTINGS.header | content, indent=2, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Analysis":
        """Settings that the text leaves out take their defaults."""
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The settings are not valid JSON ({error}). Mend the file.") from None
        if not isinstance(content, dict) or content.get("format", SETTINGS.name) != SETTINGS.name:
            raise InputError("This is not a settings file. Give an analysis saved as JSON.")
        return cls(**SETTINGS.upgraded(SETTINGS.header | content))


def _leaves_refining_open(model: ModelSettings, changes: dict[str, Any]) -> bool:
    """Whether the changes call for another kind of model, so that refining goes by the default again."""
    if changes.get("method", model.method) != model.method:
        return model.refine == model.refines_by_default  # anything else was asked for
    return changes.get("refit") is False or changes.get("multiclass") == "per_class"


def _signature() -> Signature:
    """For `help`, with each setting's default. Of two parts that share a name, the first takes it."""
    defaults = {f.name: f.default for kind in (*reversed(PARTS.values()), Analysis) for f in fields(kind)}
    defaults |= {"prices": None, "always_keep": ()}
    return Signature(
        [Parameter(name, Parameter.KEYWORD_ONLY, default=defaults[name]) for name in Keywords.__annotations__]
    )


Analysis.__signature__ = _signature()  # type: ignore[attr-defined]


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def validated(kind: Any, value: Any, name: str) -> Any:
    """`value` as a `kind`, from its JSON-plain form if need be. `name` says where it stands."""
    try:
        return _adapter(kind).validate_python(value, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            raise cause from None
        where = ".".join(map(str, (name, *first["loc"])))
        raise InputError(f"The setting {where} cannot be used: {first['msg']}.") from None


def _require_within(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        limits = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:.10g}"
        raise InputError(f"{name} must be {limits}, not {value}.")


def _method_suits(name: str, task: type[Task]) -> bool:
    from spsvm_core.selection.registry import METHODS  # it loads the solvers, which predicting does without

    return name not in METHODS or METHODS[name].suits(task)
