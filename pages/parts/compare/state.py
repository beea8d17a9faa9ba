"""What the Compare page is set to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from pages.parts.workspace.links import among, within
from pages.parts.workspace.state import PageState, Workspace
from spsvm_core.analysis.comparison import Comparison, titles
from spsvm_core.evaluation.significance import TEST_TITLES


@dataclass
class CompareState(PageState):
    link_parsers: ClassVar = {
        "view": among(("Errors", "Selections", "Significance", "Two settings")),
        "budget": within(int, 1, 1e9),
        "methods": lambda text: tuple(map(among(titles()), filter(None, text.split(",")))),
        "nested": among((True, False)),
        "test": among(TEST_TITLES),
    }

    comparison: Comparison = field(default_factory=Comparison)
    view: str = "Errors"
    adopted: str | None = None  # the method just made current, until that is announced

    @classmethod
    def initial(cls, workspace: Workspace) -> Self:
        return cls(workspace.project_pages.get("comparison", Comparison()))

    def link_values(self) -> dict[str, Any]:
        own = self.comparison
        methods = None if own.methods is None else ",".join(own.methods)
        return {
            "view": self.view,
            "budget": own.keep,
            "methods": methods,
            "nested": own.nested,
            "test": own.test,
        }

    def follow_link(self, values: Mapping[str, Any]) -> None:
        own = dict(values)
        self.view = own.pop("view")
        self.comparison = replace(self.comparison, keep=own.pop("budget"), **own)


def comparison_of(workspace: Workspace) -> Comparison:
    return CompareState.of(workspace).comparison


def change(workspace: Workspace, **settings: Any) -> None:
    CompareState.of(workspace).comparison = replace(comparison_of(workspace), **settings)
