"""Which plans an analysis needs, and in what order. `run`, the command and the pages all go by this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from spsvm_core.analysis.checks.learning_curve import plan_learning_curve
from spsvm_core.analysis.checks.nested import plan_nested
from spsvm_core.analysis.checks.permutations import plan_permutations
from spsvm_core.analysis.checks.stability import plan_stability
from spsvm_core.analysis.exploration import Exploration, plan_answer_first, plan_exploration, plan_points
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup, set_up
from spsvm_core.analysis.tuning import (
    Tuning,
    awaits_search,
    is_planned,
    judged_space,
    needs_nesting,
    needs_search,
    plan_tuning,
    search_space,
)
from spsvm_core.runtime.plan import Plan
from spsvm_core.tables import Dataset

Finish = Callable[[str, Plan[Any]], Any]  # from a name and a plan to its result, or to None if it must wait
# Each under its name in a `Result`: whether an analysis asks for it, and its plan.
CHECKS: dict[
    str, tuple[Callable[[Setup, Analysis], object], Callable[[Dataset, Setup, Analysis], Plan[Any]]]
] = {
    "nested": (
        lambda setup, analysis: analysis.checks.nested and needs_nesting(setup, analysis),
        plan_nested,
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

    def exploration(self) -> Plan[Exploration]:
        """The whole path, with its radii."""
        return plan_exploration(self.dataset, self.setup.including(self.analysis.choice))

    def exploration_to_watch(self) -> Plan[Exploration]:
        """The same, in the order that gives the answer soonest."""
        return plan_answer_first(self.dataset, self.setup.including(self.analysis.choice))

    def tuning(self) -> Plan[Tuning]:
        return plan_tuning(self.dataset, self.setup, self.analysis, search_space(self.setup, self.analysis))

    def search(self) -> Plan[Tuning] | None:
        """What the figure to report needs besides the exploration, if anything: the tuning again, or an
        automatic selection to stand in for a person who picked columns from this table.
        """
        if not needs_search(self.setup, self.analysis):
            return None
        return plan_tuning(self.dataset, self.setup, self.analysis, judged_space(self.setup, self.analysis))

    @property
    def stops_early(self) -> bool:
        """Whether the evidence picks the step, and so tells how far the folds need go."""
        choice = self.analysis.choice
        has_evidence = choice.rule == "auto" and self.setup.evidence_rule is not None
        return has_evidence and self.setup.position_of(choice) is None

    def answer(self, finish: Finish) -> Exploration | None:
        """Only the steps that the chosen model and its figures need, and no radius."""
        dataset, setup, choice = self.dataset, self.setup, self.analysis.choice
        if self.stops_early:
            if (points := finish("points", plan_points(dataset, setup, choice))) is None:
                return None
            plan = plan_exploration(dataset, setup.first(len(points)), points=points)
        elif setup.position_of(choice) is None:
            plan = plan_exploration(dataset, setup.first(setup.steps_allowed(choice)), radii=False)
        elif is_planned(self.analysis) or needs_search(setup, self.analysis):
            plan = plan_exploration(dataset, setup.up_to(choice), radii=False)
        else:  # a person slid there, and the figure allows for a pick among all the steps
            plan = plan_exploration(dataset, setup.including(choice), radii=False)
        return finish("answer", plan)

    def check(self, name: str) -> Plan[Any] | None:
        is_asked, plan = CHECKS[name]
        return plan(self.dataset, self.setup, self.analysis) if is_asked(self.setup, self.analysis) else None

    def __len__(self) -> int:
        """How many plans `results` finishes, unless it is asked for the whole path."""
        asked = sum(bool(is_asked(self.setup, self.analysis)) for is_asked, _ in CHECKS.values())
        if awaits_search(self.analysis):
            return 2 + bool(self.setup.hindsight(self.analysis.choice)) + asked
        return self.stops_early + 1 + needs_search(self.setup, self.analysis) + asked

    def results(
        self, finish: Finish, whole: bool = True, search: Tuning | None = None
    ) -> dict[str, Any] | None:
        """A `Result`'s keywords, bar its table, or None while a plan is not finished."""
        if awaits_search(self.analysis):
            if (tuning := finish("tuning", self.tuning())) is None:
                return None
            tuned = tuning.applied_to(self.analysis)
            planner = Planner(self.dataset, set_up(self.dataset, tuned), tuned)
            return planner.results(finish, whole, None if self.setup.hindsight(tuned.choice) else tuning)
        exploration = finish("exploration", self.exploration()) if whole else self.answer(finish)
        if exploration is None:
            return None
        plans = {"search": None if search else self.search()} | {name: self.check(name) for name in CHECKS}
        finished = {name: finish(name, plan) for name, plan in plans.items() if plan}
        if any(result is None for result in finished.values()):
            return None
        known = {
            "analysis": self.analysis,
            "dataset": self.dataset,
            "exploration": exploration,
            "search": search,
        }
        return known | finished
