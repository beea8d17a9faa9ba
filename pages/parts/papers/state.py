"""Which experiment the Papers page shows."""

from dataclasses import dataclass

from pages.parts.workspace.state import PageState


@dataclass
class PapersState(PageState):
    outlives_table = True

    experiment: str = "orange"
