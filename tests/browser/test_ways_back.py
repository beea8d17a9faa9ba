"""Back, links and restarts lose no work, and a link shows everyone the same."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.dashboard import go_to, upload, wait_until_idle

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"


def test_back_and_links_leave_a_way_to_an_upload(page, server):
    heading = page.locator(".page-heading")
    page.goto(server.url)
    expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
    wait_until_idle(page)
    page.get_by_test_id("nu-slider").press("End")
    expect(page).to_have_url(re.compile("keep=30"))
    upload(page, INPUTS / "leaky_column.csv")
    page.get_by_role("button", name="Ignore it").click()
    expect(page.locator(".data-heading")).to_contain_text("× 8 features")

    page.go_back()
    expect(heading).to_contain_text("leaky_column.csv48 rows × 8 features")
    expect(page).to_have_url(f"{server.url}/")
    page.go_forward()
    expect(page.locator(".data-heading")).to_contain_text("leaky_column.csv48 samples × 8 features")

    page.goto(f"{server.url}/groups?example=wdbc")
    page.get_by_role("button", name="Recent").click()
    page.get_by_role("button", name="leaky_column.csv").click()
    expect(page.get_by_test_id("columns-listed")).to_contain_text("8 columns")


def test_a_link_is_not_laid_over_the_visitors_settings(page, server):
    link, error = f"{server.url}/?example=wdbc&keep=5", page.get_by_test_id("cv-error")

    def solved():
        expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
        wait_until_idle(page)
        return error.inner_text(), page.get_by_test_id("radius").inner_text()

    page.goto(f"{link}&norm=1&scaling=robust&groups=Ten measurements")
    own = solved()
    expect(page).to_have_url(re.compile("scaling=robust"))
    page.goto(link)
    assert solved() != own and page.url == link
    page.get_by_test_id("view-method").click()
    expect(page.get_by_role("radio", name="2-norm")).to_be_checked()

    go_to(page, "Groups")
    page.get_by_label("Search columns").fill("worst*")
    expect(page.get_by_test_id("columns-listed")).to_have_text("10 of 30 columns")
    page.get_by_role("button", name="Make group", exact=True).click()
    expect(page.get_by_text("Link omits your groups").first).to_be_visible()
    expect(page).to_have_url(re.compile("omits=groups"))
    page.reload()
    expect(page.get_by_test_id("group-row")).to_have_count(1)

    page.goto(link)
    expect(page.locator(".live-label")).to_contain_text("5 of 30 features")
    page.context.clear_cookies()  # as after a restart, only the disk has the group
    page.goto(server.url)
    page.get_by_role("button", name="Restore saved work").click()
    page.get_by_role("button", name="Saved on").first.click()
    expect(page.locator(".live-label")).to_contain_text("of 21 groups")
