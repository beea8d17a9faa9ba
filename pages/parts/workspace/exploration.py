"""The workspace's exploration, which every page that shows the current model shares."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.exploration import Exploration, plan_exploration
from spsvm_core.analysis.settings import Analysis
from spsvm_core.evaluation.curve import Measure
from spsvm_core.execution.plan import Plan
from spsvm_core.plots.explore_view import explore_view

SLOT = "exploration"  # pages that use this slot for the workspace's own analysis share one job
_VIEWS: WeakKeyDictionary[Exploration, dict[Hashable, dict[str, Any]]] = WeakKeyDictionary()


def exploration_request(
    workspace: Workspace, analysis: Analysis | None = None
) -> tuple[Hashable, Callable[[], Plan[Exploration]]]:
    """The key and the plan that `jobs.follow` takes, for `analysis` or else the workspace's own."""
    analysis = analysis or workspace.analysis
    dataset, setup, choice = workspace.dataset(), workspace.setup(analysis), analysis.choice
    key = "exploration", workspace.key(analysis), setup.extra_step(choice)
    return key, lambda: plan_exploration(dataset, setup.including(choice))


def explore_content(
    exploration: Exploration, measure: Measure, true_features: frozenset[str] | None
) -> dict[str, Any]:
    """The live view, built once for each result, however many tabs and reruns show it."""
    views = _VIEWS.setdefault(exploration, {})
    if (measure, true_features) not in views:
        views[measure, true_features] = explore_view(exploration, measure, true_features).to_plain()
    return views[measure, true_features]
