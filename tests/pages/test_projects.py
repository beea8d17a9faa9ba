import pytest

from pages.parts.data.intake import intake_of
from pages.parts.export.projects import open_project
from pages.parts.radius.settings import Settings, settings_of
from pages.parts.workspace.state import Workspace
from spsvm_core import Analysis, InputError, load_example
from spsvm_core.analysis.comparison import Comparison
from spsvm_core.export.project import project_bytes


def test_a_project_replaces_every_page_and_can_be_undone():
    workspace = Workspace(load_example("orange"), Analysis(keep=4), state={"comparison": Comparison(keep=3)})
    radius = Settings(view="trade", x="mean area", two_columns=True, cost=10.0, kernel="rbf", at=0.5)
    data = project_bytes(load_example("wdbc"), Analysis(seed=2), pages={"radius": radius})
    with pytest.raises(InputError, match="damaged"):
        open_project(workspace, data[:-50])
    assert (workspace.analysis, list(workspace.state)) == (Analysis(keep=4), ["comparison"])

    open_project(workspace, data)
    assert (workspace.example, workspace.analysis, settings_of(workspace)) == (
        "wdbc",
        Analysis(seed=2),
        radius,
    )
    assert "comparison" not in workspace.state
    intake_of(workspace).go_back()
    assert (workspace.table, workspace.analysis) == (load_example("orange"), Analysis(keep=4))
