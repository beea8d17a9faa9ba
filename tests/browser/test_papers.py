from tests.support.dashboard import wait_until_idle


def test_a_figure_downloads_as_svg(page, server):
    page.goto(f"{server.url}/papers")
    page.get_by_role("tab", name="Figure").click()
    wait_until_idle(page)
    page.locator(".js-plotly-plot").first.hover()
    with page.expect_download() as saved:
        page.locator(".modebar-btn[data-title^=Download]").first.click()
    assert "Published error" in saved.value.path().read_text(encoding="utf-8")
