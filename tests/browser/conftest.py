import re

import pytest

from benchmarks import dashboard

# A pattern: a function would have every request wait for Python.
OTHER_HOSTS = re.compile(r"^https?://(?!127\.0\.0\.1:)")


@pytest.fixture(scope="session")
def server():
    with dashboard.running_server() as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with dashboard.chromium() as running:
        yield running


@pytest.fixture
def new_page(browser, server):
    """Opens tabs in separate profiles. None may throw, show a traceback or ask another host for anything."""
    pages, faults = [], []

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    def open_page(theme="light"):
        page = dashboard.new_page(browser, theme)
        page.context.route(OTHER_HOSTS, refuse)
        page.on("pageerror", lambda error: faults.append(str(error)))
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        if not page.is_closed():
            faults += page.get_by_test_id("stException").all_inner_texts()
        page.context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
