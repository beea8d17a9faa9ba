import pytest

from pages.parts.compare.state import change, comparison_of
from pages.parts.export.projects import open_project
from pages.parts.radius.state import RadiusState
from pages.parts.workspace.state import Workspace
from spsvm_core import Analysis, InputError, load_example
from spsvm_core.analysis.comparison import Comparison
from spsvm_core.files.project import project_bytes


def test_a_project_replaces_every_page_and_can_be_undone():
    workspace = Workspace(load_example("orange"), Analysis(keep=4))
    change(workspace, keep=3)
    radius = RadiusState(view="trade", x="mean area", two_columns=True, cost=10.0, kernel="rbf", at=0.5)
    data = project_bytes(load_example("wdbc"), Analysis(seed=2), pages={"radius": radius})
    with pytest.raises(InputError, match="damaged"):
        open_project(workspace, data[:-50])
    assert (workspace.analysis, comparison_of(workspace).keep) == (Analysis(keep=4), 3)

    open_project(workspace, data)
    assert (workspace.example, workspace.analysis, RadiusState.of(workspace)) == (
        "wdbc",
        Analysis(seed=2),
        radius,
    )
    assert comparison_of(workspace) == Comparison()
    workspace.open(workspace.recent[0])
    assert comparison_of(workspace).keep == 3
    assert (workspace.table, workspace.analysis) == (load_example("orange"), Analysis(keep=4))
