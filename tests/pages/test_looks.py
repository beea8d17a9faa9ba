from pages.parts.workspace.looks import Looks
from pages.parts.workspace.saved import SavedAnalyses
from pages.parts.workspace.state import Workspace
from spsvm_core import Analysis
from spsvm_core.tables import Table
from tests.support.samples import noise


def test_looks_are_remembered_after_a_restart_and_by_earlier_work(tmp_path):
    table, store = Table.from_frame(noise(0, 20, 2)), SavedAnalyses(tmp_path)
    workspace = Workspace(table, Analysis(keep=1), store=store)
    Looks.of(workspace).add(["first"])
    workspace.remember()
    workspace.update(keep=2)
    Looks.of(workspace).add(["second"])
    workspace.open(workspace.recent[0])
    for later in (workspace, Workspace(table, store=store)):
        assert set(Looks.of(later).models) == {"first", "second"}
    assert not Looks.of(Workspace(Table.from_frame(noise(1, 20, 2)), store=store)).models
