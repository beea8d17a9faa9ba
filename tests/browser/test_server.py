from playwright.sync_api import expect

from pages.parts.server.middleware import COOKIE
from tests.support.dashboard import running_server


def test_a_returning_browser_keeps_its_work_over_a_refresh(server, page):
    page.goto(server.url)
    page.goto(f"{server.url}/_stcore/health")
    page.context.clear_cookies()  # as when it is closed: the cache stays
    page.goto(server.url)
    expect(page.get_by_test_id("cv-error")).to_be_visible()
    assert COOKIE in [cookie["name"] for cookie in page.context.cookies()]


def test_charts_are_drawn_under_a_sub_path_or_say_why_not(page, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "tools/spsvm")
    with running_server("--allow-host", "https://Proxy.test/tools") as server:
        with page.expect_response("**/tools/spsvm/spsvm/plotly-*"):
            page.goto(f"{server.url}/tools/spsvm/learn")
        expect(page.locator(".live-chart[data-drawn]")).to_have_count(3)
        assert "--server.corsAllowedOrigins=https://proxy.test" in server.process.cmdline()

        with page.route("**/plotly-*", lambda route: route.abort()):
            page.reload()
            expect(page.locator(".live-failure").first).to_contain_text("did not load")
        expect(page.get_by_test_id("margin")).to_have_text("4.35")
        page.goto("about:blank")
