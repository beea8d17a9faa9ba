"""The jobs behind an analysis's checks. Pages that ask through here share them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st

from pages.parts.workspace import jobs
from pages.parts.workspace.exploration import SLOT, exploration_request
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.assessment import needs_nesting
from spsvm_core.analysis.baselines import KeptAlone, PermutationTest, plan_kept_alone, plan_permutations
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.nested_error import Nested, plan_nested
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.stability import Stability, plan_stability
from spsvm_core.analysis.tuning import Tuning, plan_tuning, procedure_of
from spsvm_core.execution.plan import Plan

T = TypeVar("T")


@dataclass(frozen=True)
class Request(Generic[T]):
    slot: str
    key: Hashable
    make_plan: Callable[[], Plan[T]]
    doing: str

    def peek(self) -> T | None:
        """Start the work, and give its result if that is complete."""
        job = jobs.request(self.slot, self.key, self.make_plan)
        return job.result() if job.state == "done" else None

    def wait(self, draw_partial: Callable[[T], None] = lambda _: None) -> T | None:
        """The complete result. Until there is one, show the progress; the page reruns at the end."""
        if (result := self.peek()) is not None:
            return result
        jobs.follow(
            self.slot,
            self.key,
            self.make_plan,
            lambda partial, finished: None if finished else draw_partial(partial),
            doing=self.doing,
        )
        if self.peek() is not None:
            st.rerun()  # it ended just now, perhaps before the polling began
        return None


def _of_procedure(
    workspace: Workspace,
    analysis: Analysis,
    slot: str,
    plan: Callable[..., Plan[T]],
    doing: str,
    extra: Any = None,
) -> Request[T]:
    """Keyed so that neither applying a search's winner nor moving the slider starts the work again."""
    dataset, setup = workspace.dataset(), workspace.setup(analysis)
    folds = analysis.folds, analysis.repeats, analysis.seed
    key = slot, workspace.table.fingerprint, analysis.roles, procedure_of(setup, analysis), folds, extra
    return Request(slot, key, lambda: plan(dataset, setup, analysis), doing)


def exploration(workspace: Workspace) -> Request[Exploration]:
    return Request(SLOT, *exploration_request(workspace), "Cross-validating")


def tuning(workspace: Workspace, analysis: Analysis) -> Request[Tuning]:
    return _of_procedure(workspace, analysis, "tuning", plan_tuning, "Searching")


def nested(workspace: Workspace) -> Request[Nested] | None:
    analysis = workspace.analysis
    if not (analysis.checks.nested and needs_nesting(analysis)):
        jobs.abandon("nested")
        return None
    return _of_procedure(workspace, analysis, "nested", plan_nested, "Repeating the choice in each fold")


def kept_alone(workspace: Workspace) -> Request[KeptAlone] | None:
    dataset, setup = workspace.dataset(), workspace.setup(workspace.analysis)
    if not setup.layout.always_keep:
        return None
    key = "kept", workspace.key(workspace.analysis)
    return Request(
        "kept", key, lambda: plan_kept_alone(dataset, setup), "Trying the always-kept columns alone"
    )


def permutation_test(workspace: Workspace) -> Request[PermutationTest] | None:
    if not (count := workspace.analysis.checks.permutations):
        jobs.abandon("permutations")
        return None
    return _of_procedure(workspace, workspace.analysis, "permutations", plan_permutations, "Shuffling", count)


def stability(workspace: Workspace) -> Request[Stability] | None:
    analysis = workspace.analysis
    if not analysis.checks.resamples:
        jobs.abandon("stability")
        return None
    dataset, setup = workspace.dataset(), workspace.setup(analysis)
    key = "stability", workspace.key(analysis), setup.extra_step(analysis.choice), analysis.checks.resamples
    return Request(
        "stability",
        key,
        lambda: plan_stability(dataset, setup.including(analysis.choice), analysis),
        "Resampling",
    )


def finished_checks(workspace: Workspace) -> dict[str, Any] | None:
    """What the analysis asks for, as keywords of a `Result`. While any of it runs, None and its progress."""
    requests: dict[str, Request[Any] | None] = {
        "nested": nested(workspace),
        "kept_alone": kept_alone(workspace) if workspace.analysis.checks.nested else None,
        "permutation_test": permutation_test(workspace),
        "stability": stability(workspace),
    }
    results = {name: request.wait() for name, request in requests.items() if request is not None}
    return None if any(result is None for result in results.values()) else results
