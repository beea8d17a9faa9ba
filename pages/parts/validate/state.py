"""What the Validate page keeps beside the analysis."""

from dataclasses import dataclass

from pages.parts.workspace.state import PageState
from spsvm_core.analysis.settings import Analysis, Search


@dataclass
class ValidateState(PageState):
    draft: Search | None = None  # what the controls stand at
    # A search enters the analysis only with its winner, so that the other pages never show half of one.
    started: tuple[str, Search] | None = None  # with the table's fingerprint
    started_from: Analysis | None = None
