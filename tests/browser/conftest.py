import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from tests.support import dashboard


@pytest.fixture(scope="session")
def data_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="session")
def server(data_folder):
    with dashboard.running_server(data_folder=str(data_folder)) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    # No page uses WebGL, and a machine without a GPU would emulate one.
    with dashboard.chromium("--disable-gpu", "--disable-software-rasterizer") as running:
        yield running


@pytest.fixture(scope="session")
def shared_tab(browser):
    """A used tab has the scripts compiled, which halves the cost of a test."""
    return dashboard.new_page(browser)


@contextmanager
def watched(tab):
    """The tab may not throw, show a traceback or ask another host for anything."""
    faults = []

    def check_host(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname != "127.0.0.1":
            faults.append(f"asked for {request.url}")

    def note_error(error):
        faults.append(str(error))

    def note_blocked(message):  # the policy stops a request before it is seen
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    tab.on("request", check_host)
    tab.on("console", note_blocked)
    tab.on("pageerror", note_error)
    yield tab
    tab.remove_listener("request", check_host)
    tab.remove_listener("console", note_blocked)
    tab.remove_listener("pageerror", note_error)
    assert not faults + tab.get_by_test_id("stException").all_inner_texts()


@pytest.fixture
def page(shared_tab, server, data_folder):
    """The shared tab, left as one that the server has not met."""
    shutil.rmtree(data_folder / "analyses", ignore_errors=True)
    try:
        with watched(shared_tab):
            yield shared_tab
    finally:
        shared_tab.context.set_offline(False)
        shared_tab.goto(f"{server.url}/_stcore/health")
        shared_tab.evaluate("sessionStorage.clear(), localStorage.clear()")
        shared_tab.context.clear_cookies()
        shared_tab.set_viewport_size(dashboard.VIEWPORT)


@pytest.fixture
def stranger(browser, server):
    """A tab in someone else's browser."""
    tab = dashboard.new_page(browser)
    with tab.context, watched(tab):
        yield tab


@pytest.fixture(scope="session")
def shared_phone(browser):
    return dashboard.new_page(browser, **dashboard.PHONE)


@pytest.fixture
def phone(shared_phone, server):
    with watched(shared_phone):
        yield shared_phone
