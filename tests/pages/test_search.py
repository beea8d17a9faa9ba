from types import SimpleNamespace

import pytest

from pages.parts.validate import tune
from pages.parts.workspace.state import Workspace
from spsvm_core import Analysis, load_example
from spsvm_core.analysis.settings import Search


@pytest.mark.parametrize(
    ("since", "kept"), [({}, (9, 9.0)), ({"keep": 4}, (4, 2.0)), ({"C": 3.0}, (None, 3.0))]
)
def test_a_finished_search_overwrites_nothing_that_was_set_since(monkeypatch, since, kept):
    finished = SimpleNamespace(applied_to=lambda analysis: analysis.replace(keep=9, C=9.0, tuned=True))
    monkeypatch.setattr(tune, "jobs", SimpleNamespace(abandon=lambda slot: None, peek=lambda *_: finished))
    workspace = Workspace(load_example("wdbc"), Analysis(C=2.0))
    tune._start(workspace, Search("quick"))
    workspace.update(**since)
    tune.apply_finished_search(workspace)
    assert (workspace.analysis.choice.keep, workspace.analysis.model.C) == kept
    assert [work.analysis for work in workspace.recent] == ([] if since else [Analysis(C=2.0)])
