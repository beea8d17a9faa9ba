import re

from playwright.sync_api import expect

from tests.support.dashboard import wait_until_idle


def test_the_dashboard_starts_refined_and_an_older_link_does_not(page, server):
    page.goto(server.url)
    expect(page).to_have_url(re.compile("refine=true"))
    expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
    wait_until_idle(page)
    refined = page.get_by_test_id("cv-error").inner_text()

    page.goto(f"{server.url}/?example=wdbc")
    expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
    expect(page.get_by_test_id("cv-error")).not_to_have_text(refined)
    expect(page.get_by_text("May curve")).to_have_count(0)
    wait_until_idle(page)
    page.get_by_test_id("stSidebar").get_by_text("Settings", exact=True).click()
    page.get_by_text("Refine the list").click()
    expect(page.get_by_test_id("cv-error")).to_have_text(refined)
    expect(page.get_by_text("May curve")).to_be_visible()
