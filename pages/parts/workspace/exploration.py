"""The workspace's exploration, which every page that shows the current model shares."""

from collections.abc import Hashable
from typing import Any
from weakref import WeakKeyDictionary

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.evaluation.task import Measure
from spsvm_core.plots.explore_view import explore_view

SLOT = "exploration"  # pages that use this slot for the workspace's own analysis share one job
_VIEWS: WeakKeyDictionary[Exploration, dict[Hashable, dict[str, Any]]] = WeakKeyDictionary()


def explore_content(
    exploration: Exploration, measure: Measure, true_features: frozenset[str] | None
) -> dict[str, Any]:
    """The live view, built once for each result, however many tabs and reruns show it."""
    views = _VIEWS.setdefault(exploration, {})
    if (measure, true_features) not in views:
        views[measure, true_features] = explore_view(exploration, measure, true_features).to_plain()
    return views[measure, true_features]
