import time
import weakref

import numpy as np
import pandas as pd

from pages.parts.workspace import session as module
from pages.parts.workspace.session import Shelf
from pages.parts.workspace.state import Workspace
from spsvm_core.tables import Table


def workspace(example=None):
    return Workspace(Table.from_frame(pd.DataFrame(np.eye(10))), example=example)


def test_work_goes_back_once_and_only_to_its_own_browser():
    shelf, mine = Shelf(), workspace()
    shelf.put("me", mine)
    assert [shelf.take(browser) for browser in ("you", "me", "me")] == [None, mine, None]


def test_tabs_that_refresh_together_get_their_own_work():
    shelf, upload, example = Shelf(), workspace(), workspace("wdbc")
    for wanted, order in (("wdbc", [example, upload]), (None, [upload, example])):
        for held in order:
            shelf.put("me", held)
        assert [shelf.take("me", wanted), shelf.take("me", wanted)] == order


def test_work_expires_although_nobody_comes(monkeypatch):
    monkeypatch.setattr(module, "SHELF_SECONDS", 0.05)
    shelf, mine = Shelf(), workspace()
    table = weakref.ref(mine.table)
    shelf.put("me", mine)
    deadline = time.monotonic() + 30
    while table() is not None and time.monotonic() < deadline:
        time.sleep(0.02)
    assert table() is None


def test_the_shelf_drops_the_oldest_when_full_and_all_in_time(monkeypatch):
    monkeypatch.setattr(module, "SHELF_BYTES", 2 * workspace().size())
    shelf = Shelf()
    for browser in "abc":
        shelf.put(browser, workspace())
    assert shelf.take("a") is None and shelf.take("b") is not None
    monkeypatch.setattr(module, "SHELF_SECONDS", -1)
    assert shelf.take("c") is None
