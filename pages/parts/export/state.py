"""What the Export page keeps. Its uploads outlive a page switch, which Streamlit's own do not."""

from dataclasses import dataclass, field
from typing import Any

from pages.parts.workspace.files import Upload
from pages.parts.workspace.state import PageState
from spsvm_core.files.project import Project


@dataclass(eq=False)
class ExportState(PageState):
    outlives_table = True

    tab: str | None = None
    table: str = "selected"
    figures: int = 0  # which view
    predict_with: str = "current"
    model_file: Upload | None = None
    horizon: float | None = None  # for `model_file`, if it was moved
    new_rows: Upload | None = None
    reading_options: dict[str, Any] = field(default_factory=dict)  # the user's answers about `new_rows`
    include_data: bool = True
    waiting_project: Project | None = None  # one that came without its table
    project_message: tuple[bool, str] | None = None  # whether it opened, and the words
