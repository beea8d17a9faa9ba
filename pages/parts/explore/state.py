"""What the Explore page keeps beside the analysis."""

from dataclasses import dataclass

from pages.parts.workspace.links import among
from pages.parts.workspace.state import PageState

VIEWS = ("answer", "method")


@dataclass
class ExploreState(PageState):
    link_parsers = {"view": among(VIEWS)}  # noqa: RUF012

    view: str = VIEWS[0]
