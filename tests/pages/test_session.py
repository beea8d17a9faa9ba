import weakref
from unittest.mock import Mock

import numpy as np
import pandas as pd

from pages.parts.workspace import session as module
from pages.parts.workspace.session import RetainedWorkspaces
from pages.parts.workspace.state import Workspace
from spsvm_core.tables import Table


def workspace(example=None):
    return Workspace(Table.from_frame(pd.DataFrame(np.eye(10))), example=example)


def test_work_goes_back_once_and_only_to_its_own_browser():
    retained, mine = RetainedWorkspaces(), workspace()
    retained.put("me", mine)
    assert [retained.take(browser) for browser in ("you", "me", "me")] == [None, mine, None]


def test_tabs_that_refresh_together_get_their_own_work():
    retained, upload, example = RetainedWorkspaces(), workspace(), workspace("wdbc")
    for wanted, order in (("wdbc", [example, upload]), (None, [upload, example])):
        for held in order:
            retained.put("me", held)
        assert [retained.take("me", wanted), retained.take("me", wanted)] == order


def test_work_expires_although_nobody_comes(monkeypatch):
    monkeypatch.setattr(module.threading, "Timer", timer := Mock())
    clock, mine = Mock(return_value=0), workspace()
    table = weakref.ref(mine.table)
    RetainedWorkspaces(clock).put("me", mine)
    clock.return_value, wake = timer.call_args.args
    assert table() is not None
    wake()
    assert table() is None


def test_the_oldest_is_dropped_when_there_is_no_room_and_all_in_time(monkeypatch):
    monkeypatch.setattr(module, "RETAINED_BYTES", 2 * workspace().size())
    retained = RetainedWorkspaces(clock := Mock(return_value=0))
    for browser in "abc":
        retained.put(browser, workspace())
    assert retained.take("a") is None and retained.take("b") is not None
    clock.return_value = module.RETAINED_SECONDS
    assert retained.take("c") is None
