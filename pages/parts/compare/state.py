"""What the Compare page is set to."""

from dataclasses import dataclass, replace
from typing import Any, Self

from pages.parts.workspace.state import PageState, Workspace
from spsvm_core.analysis.comparison import Comparison


@dataclass
class CompareState(PageState):
    comparison: Comparison
    view: str = "Errors"
    adopted: str | None = None  # the method just made current, until that is announced

    @classmethod
    def initial(cls, workspace: Workspace) -> Self:
        return cls(workspace.project_pages.get("comparison", Comparison()))


def comparison_of(workspace: Workspace) -> Comparison:
    return CompareState.of(workspace).comparison


def change(workspace: Workspace, **settings: Any) -> None:
    CompareState.of(workspace).comparison = replace(comparison_of(workspace), **settings)
