"""Which plans an analysis needs, and in what order. `run`, the command and the pages all go by this."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from spsvm_core.analysis.assessment import needs_nesting
from spsvm_core.analysis.checks.learning_curve import plan_learning_curve
from spsvm_core.analysis.checks.nested import plan_nested
from spsvm_core.analysis.checks.permutations import plan_permutations
from spsvm_core.analysis.checks.stability import plan_stability
from spsvm_core.analysis.exploration import Exploration, plan_exploration
from spsvm_core.analysis.kept_alone import plan_kept_alone
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup, set_up
from spsvm_core.analysis.tuning import Tuning, awaits_search, plan_tuning
from spsvm_core.runtime.plan import Plan
from spsvm_core.tables import Dataset

# Each under its name in a `Result`: whether an analysis asks for it, and its plan.
CHECKS: dict[
    str, tuple[Callable[[Setup, Analysis], object], Callable[[Dataset, Setup, Analysis], Plan[Any]]]
] = {
    "nested": (
        lambda setup, analysis: analysis.checks.nested and needs_nesting(setup, analysis),
        plan_nested,
    ),
    "kept_alone": (
        lambda setup, analysis: analysis.checks.nested and setup.shape.always_kept,
        plan_kept_alone,
    ),
    "permutation_test": (lambda _, analysis: analysis.checks.permutations, plan_permutations),
    "stability": (lambda _, analysis: analysis.checks.resamples, plan_stability),
    "learning_curve": (lambda _, analysis: analysis.checks.learning_curve, plan_learning_curve),
}


@dataclass(frozen=True, eq=False)
class Planner:
    dataset: Dataset
    setup: Setup
    analysis: Analysis

    def exploration(self, whole: bool = True) -> Plan[Exploration]:
        """Unless `whole`, only what the chosen model needs: no later step, and no radius."""
        path = (self.setup.including if whole else self.setup.up_to)(self.analysis.choice)
        return plan_exploration(self.dataset, path, radii=whole)

    def tuning(self) -> Plan[Tuning]:
        return plan_tuning(self.dataset, self.setup, self.analysis)

    def check(self, name: str) -> Plan[Any] | None:
        is_asked, plan = CHECKS[name]
        return plan(self.dataset, self.setup, self.analysis) if is_asked(self.setup, self.analysis) else None

    def __len__(self) -> int:
        asked = sum(bool(is_asked(self.setup, self.analysis)) for is_asked, _ in CHECKS.values())
        return awaits_search(self.analysis) + 1 + asked

    def results(self, finish: Callable[[str, Plan[Any]], Any], whole: bool = True) -> dict[str, Any] | None:
        """A `Result`'s keywords, bar its table. `finish` gives a plan's result, or None if it must wait."""
        if awaits_search(self.analysis):
            if (tuning := finish("tuning", self.tuning())) is None:
                return None
            tuned = tuning.applied_to(self.analysis)
            return replace(self, setup=set_up(self.dataset, tuned), analysis=tuned).results(finish, whole)
        if (exploration := finish("exploration", self.exploration(whole))) is None:
            return None
        checks = {name: finish(name, plan) for name in CHECKS if (plan := self.check(name))}
        if any(result is None for result in checks.values()):
            return None
        return {"analysis": self.analysis, "dataset": self.dataset, "exploration": exploration, **checks}
