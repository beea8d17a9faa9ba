import numpy as np

from pages.parts.validate.held_out import as_revealed
from pages.parts.workspace.looks import Looks, model_digest
from pages.parts.workspace.saved import SavedAnalyses
from pages.parts.workspace.state import Workspace
from spsvm_core import Analysis
from spsvm_core.analysis.assessment import assess
from spsvm_core.runtime.plan import execute
from spsvm_core.tables import Table
from tests.support.samples import noise


def test_test_rows_are_hidden_for_each_model_until_asked_for_and_models_are_counted_once():
    frame = noise(0, 60, 3).assign(part=np.repeat(["train", "test"], [40, 20]))
    workspace = Workspace(Table.from_frame(frame), Analysis(label="label", split="part", folds=2, keep=1))
    exploration, looks = execute(workspace.planner().exploration()), Looks.of(workspace)

    def basis(ask=False, **settings):
        workspace.update(**settings)
        looks.add([model_digest(workspace.analysis, exploration)] * ask)
        assessment = assess(workspace.analysis, exploration)
        return as_revealed(workspace, assessment, exploration).basis

    assert [basis(), basis(ask=True), basis(permutations=9)] == ["planned", "held-out", "held-out"]
    assert [basis(keep=2), basis(ask=True), basis(ask=True, keep=1)] == ["corrected", "held-out", "held-out"]
    assert len(looks.models) == 2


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
